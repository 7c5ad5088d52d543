from pathlib import Path

from tables import ROOT

WAITING = """
import time
from pathlib import Path
from evofront_optimizers.random_search import RandomSearch

class Waiting(RandomSearch):
    slow = True

    def ask(self):
        deadline = time.monotonic() + 100
        while not Path("told").exists():
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return super().ask()
"""


def test_a_slow_ask_holds_up_no_other_search(run):
    """One optimizer cannot answer until another, which starts after it, has been told something."""
    Path("waiting.py").write_text(WAITING)
    source = (ROOT / "examples/hill_climber/hill_climber.py").read_text()
    Path("quick.py").write_text(f"{source}        open('told', 'w').close()\n")
    results = run(backend="ray", workers=1, optimizers=["waiting.py", "quick.py"])
    assert results.searches["state"].tolist() == ["finished"] * 2
