"""How many evaluations the coordinator can pass on, and how busy it keeps many workers."""

import tempfile
import time
from pathlib import Path

import numpy as np
import ours
import psutil
from markdown_table import table

IDLE = str(Path(__file__).with_name("idle_workloads.py"))


class Watcher:
    """At each update: the time, the evaluations, the workers, and this process's costs."""

    def __init__(self):
        self.samples, self._own = [], psutil.Process()

    def note(self, message):
        pass

    def update(self, progress):
        costs = time.process_time(), self._own.memory_info().rss
        self.samples.append((time.time(), progress.evaluations, progress.workers, *costs))


def _run(workload, workers, **keys):
    written = {"datasets": "iris", "workloads": [workload], "default_model": False, **keys}
    watcher = Watcher()
    results, _ = ours.timed(written, backend="ray", workers=workers, observer=watcher)
    samples = np.array(watcher.samples)
    return results, samples[np.argmax(samples[:, 2] == workers) :]


def free_rate(optimizer, evaluations):
    """From the moment that the one worker is up. It has the second core."""
    budget = {"evaluations": evaluations}
    _, samples = _run({"name": f"{IDLE}:Free"}, 1, optimizers=[optimizer], budget=budget)
    seconds, count, _, processor, _ = samples[-1] - samples[0]
    tenth = samples[np.argmax(samples[:, 1] >= evaluations / 10)]
    return [count / seconds, processor / count, tenth[4] / 2**20, samples[-1, 4] / 2**20]


def busy_share(workers, keys):
    """The share of the workers' time spent in fits, from when all are up to the run's last fit."""
    with tempfile.TemporaryDirectory() as scratch:
        diary = Path(scratch, "diary")
        results, samples = _run({"name": f"{IDLE}:Sleeper", "diary": str(diary)}, workers, **keys)
        spans = np.loadtxt(diary)
    start, end = samples[0, 0], spans.max()
    # A slow search outlasts the others, and then has nothing to stall.
    others = results.searches.query("optimizer != 'tpe'")["evaluations"].sum()
    end = min(end, samples[np.argmax(samples[:, 1] >= others), 0])
    busy = np.ptp(spans.clip(start, end), axis=1).sum() / (workers * (end - start))
    _, count, _, processor, _ = samples[-1] - samples[0]
    return [busy, end - start, processor / count]


def coordinator(setup):
    count = setup.evaluation_counts[-1]
    cases = {
        "random": ({"name": "random", "in_flight": 512}, count),
        "ga": ({"name": "ga", "population": 512, "in_flight": 1024}, count // 5),
        "auto": ({"name": "auto", "in_flight": 512}, count // 5),
    }
    rates = setup.ledger.measure(free_rate, cases, cores=2)
    yield table(
        [
            {"optimizer": name, "evaluations": f"{cases[name][1]:,}", "a second": f"{rate:,.0f}"}
            | {"coordinator's processor time for each": f"{each * 1000:.2f} ms"}
            | {"its memory after a tenth": f"{early:.0f} MiB", "at the end": f"{late:.0f} MiB"}
            for name, (rate, each, early, late) in rates.items()
        ]
    )
    workers = setup.sleepers
    budget = {"evaluations": 100}
    slow = {"name": "tpe", "n_ei_candidates": 20_000, "n_startup_trials": 2}
    runs = {
        "many searches of `ga`": {
            "optimizers": "ga",
            "seeds": list(range(workers // 2)),
            "budget": budget,
        },
        f"one search of `ga`, population {16 * workers}": {
            "optimizers": [{"name": "ga", "population": 16 * workers}],
            "budget": {"evaluations": 64 * workers},
        },
        "`ga`, with a slow `tpe` in each seed": {
            "optimizers": [slow, *({"name": "ga", "label": f"ga{i}"} for i in range(workers // 4))],
            "seeds": [0, 1],
            "budget": budget,
        },
    }
    shares = setup.ledger.measure(
        busy_share, {name: (workers, own) for name, own in runs.items()}, cores=2
    )
    yield table(
        [
            {"run": name, "workers": workers, "busy": f"{share:.1%}", "over": f"{seconds:.0f} s"}
            | {"coordinator's processor time for each evaluation": f"{each * 1000:.1f} ms"}
            for name, (share, seconds, each) in shares.items()
        ]
    )
