"""Ordering a population from best to worst."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from evofront.plugin import Outcome


@dataclass(eq=False, slots=True)
class _Point:
    fitness: Any
    owner: int


@cache
def _fitness_type() -> Any:
    from deap.base import Fitness

    # A subclass, since DEAP's `creator` writes globals.
    return type("AccuracyAndSize", (Fitness,), {"weights": (1.0, -1.0)})


def pareto_order(outcomes: Sequence[Outcome]) -> list[int]:
    """NSGA-II's order, by front and then by crowding, with each curve at its best point.

    A point that several curves share counts for the latest alone. Otherwise the one-split tree,
    which most curves contain, would put them all first.
    """
    from deap.tools.emo import assignCrowdingDist, sortLogNondominated

    owners = {
        point: owner
        for owner, outcome in enumerate(outcomes)
        for point in zip(outcome.accuracy.round(12).tolist(), outcome.size.tolist(), strict=True)
    }
    points = [
        _Point(_fitness_type()((accuracy, math.log(max(size, 1)))), owner)
        for (accuracy, size), owner in owners.items()
    ]
    order: dict[int, None] = {}
    for front in sortLogNondominated(points, len(points)) if points else []:
        assignCrowdingDist(front)
        front.sort(key=lambda point: -point.fitness.crowding_dist)
        order |= dict.fromkeys(point.owner for point in front)
    return list(order | dict.fromkeys(scalar_order(outcomes)))


def scalar_order(outcomes: Sequence[Outcome]) -> list[int]:
    """By the thesis's fitness, accuracy in percent plus 1 / size. Failures come last."""
    fitness = [
        max((100 * outcome.accuracy + 1 / outcome.size.clip(1)).tolist(), default=-math.inf)
        for outcome in outcomes
    ]
    return sorted(range(len(outcomes)), key=lambda i: (-fitness[i], -i))
