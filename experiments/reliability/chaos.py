"""Inject faults into runs on a three-node cluster, and hold each to an undisturbed run."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from loopback_cluster import kill, loopback_cluster

import evofront

FAULTS = {
    "killed actor": 7,
    "killed node": 4,
    "joining node": 4,
    "killed driver": 3,
    "killed head": 2,
}
"""In each twenty."""
FAULTS_A_RUN = 10
SEARCH_EVALUATIONS = 25
"""For each fault of a run."""
OPTIMIZERS = ["auto", "ga", "fga", "gatc", "tpe", "random"]
STALL_SECONDS = 180


def experiment(seed, faults, **witness):
    return {
        "datasets": ["wine"],
        "workloads": [{"name": str(Path(__file__).with_name("witnessed.py")), **witness}],
        "optimizers": OPTIMIZERS,
        "budget": {"evaluations": SEARCH_EVALUATIONS * faults},
        "seeds": [seed],
    }


class Run:
    """One run under fire, with what it had recorded before each fault."""

    def __init__(self, cluster, folder, written):
        self.cluster, self.folder, self.sightings = cluster, folder / "run", []
        self.file, self.log = folder / "chaos.yaml", folder / "driver.log"
        self.file.write_text(json.dumps(written))
        self.start_driver()

    def start_driver(self):
        place = ["--out", self.folder, "--address", self.cluster.address]
        with self.log.open("a") as log:
            command = [sys.executable, "-m", "evofront", "run", self.file, *place]
            self.driver = subprocess.Popen(command, stdout=log, stderr=log)

    def stop_driver(self):
        self.driver.kill()
        self.driver.wait()

    def recorded(self):
        try:
            return int(evofront.load(self.folder).searches["evaluations"].sum())
        except evofront.InputError:
            return 0

    def reach(self, count):
        """Wait for so many evaluations. False if the run has ended instead."""
        deadline = time.monotonic() + STALL_SECONDS
        while self.driver.poll() is None and self.recorded() < count:
            if time.monotonic() > deadline:
                raise AssertionError(f"the run has stalled:\n{self.log.read_text()[-3000:]}")
            time.sleep(0.15)
        if self.driver.poll():
            raise AssertionError(f"the driver gave up:\n{self.log.read_text()[-3000:]}")
        return self.driver.poll() is None

    def inject(self, fault, rng):
        cluster = self.cluster
        if fault == "killed node" and not cluster.workers:
            cluster.add_node()
        if fault == "joining node" and len(cluster.workers) > 2:
            cluster.kill_node(cluster.workers[0])
        self.sightings.append((evofront.load(self.folder).trials, time.time()))
        actors = cluster.actors()
        if self.driver.poll() is not None or not actors:
            return False
        if fault == "killed actor":
            kill([rng.choice(actors)])
        elif fault == "killed node":
            cluster.kill_node(rng.choice(cluster.workers))
        elif fault == "joining node":
            cluster.add_node()
        else:
            if fault == "killed head":
                cluster.kill_all()  # a cluster does not outlive its head
                time.sleep(rng.random())
            self.stop_driver()
            self.sightings.append((evofront.load(self.folder).trials, time.time()))
            if fault == "killed head":
                cluster.start(2)
            self.start_driver()
        return True


def _judge(run, undisturbed, diary):
    """Counts of what went wrong."""
    final = evofront.load(run.folder)
    differs = any(
        not getattr(final, view)
        .drop(columns="seconds")
        .equals(getattr(undisturbed, view).drop(columns="seconds"))
        for view in ("trials", "front")
    )
    last_begun = {}
    for line in diary.read_text().splitlines():
        began, params = json.loads(line)
        last_begun[repr(params)] = max(began, last_begun.get(repr(params), 0))
    keys, lost, repeated = ["optimizer", "evaluation", "seconds"], 0, set()
    for trials, seen_at in run.sightings:
        lost += len(trials) - len(trials.merge(final.trials, on=keys))
        whole = map(repr, trials.query("status == 'ok'")["params"])
        repeated |= {own for own in whole if last_begun.get(own, 0) > seen_at}
    return {
        "runs": 1,
        "evaluations": len(final.trials),
        "runs that differ": int(differs),
        "recorded and lost": lost,
        "recorded and fitted again": len(repeated),
        "recorded as failed": int(final.trials["error"].count()),
    }


def campaign(faults, seed, report=lambda counts: None):
    """Inject these faults in a random order, over as many runs as that takes."""
    rng, counts, left = random.Random(seed), Counter(), list(faults)
    rng.shuffle(left)
    with loopback_cluster(2) as cluster:
        while left:
            with tempfile.TemporaryDirectory() as scratch:
                folder, share = Path(scratch), min(len(left), FAULTS_A_RUN)
                diary, run_seed = folder / "diary", rng.randrange(1000)
                calm = experiment(run_seed, share, pause=0)
                undisturbed = evofront.run(calm, folder / "calm", backend="local")
                run = Run(cluster, folder, experiment(run_seed, share, diary=str(diary)))
                try:
                    gap = SEARCH_EVALUATIONS * len(OPTIMIZERS)
                    while left and run.reach(run.recorded() + rng.randint(1, gap)):
                        if run.inject(left[-1], rng):
                            counts[left.pop()] += 1
                    while run.reach(run.recorded() + gap):
                        pass
                finally:
                    run.stop_driver()
                counts.update(_judge(run, undisturbed, diary))
                report(counts)
    return counts


def harm(counts):
    return sum(
        count for name, count in counts.items() if name.startswith(("recorded", "runs that"))
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    deck = list(Counter(FAULTS).elements())
    random.Random(asked.seed).shuffle(deck)
    faults = [deck[i % len(deck)] for i in range(asked.faults)]
    found = campaign(faults, asked.seed, lambda counts: print(dict(counts), file=sys.stderr))
    for name, count in found.items():
        print(f"| {name} | {count:,} |")
    sys.exit(bool(harm(found)))
