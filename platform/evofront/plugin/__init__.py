"""All that an optimizer or a workload needs from the platform."""

from evofront.plugin.bar import Bar
from evofront.plugin.front import Reference, nondominated
from evofront.plugin.optimizer import Candidate, Notes, Optimizer, Options, Outcome, Problem
from evofront.plugin.space import Choice, Domain, Floats, Ints, Params, Range, Space, Value
from evofront.plugin.workload import Axes, Fold, Shape, Sweep, Workload

__all__ = [
    "Axes",
    "Bar",
    "Candidate",
    "Choice",
    "Domain",
    "Floats",
    "Fold",
    "Ints",
    "Notes",
    "Optimizer",
    "Options",
    "Outcome",
    "Params",
    "Problem",
    "Range",
    "Reference",
    "Shape",
    "Space",
    "Sweep",
    "Value",
    "Workload",
    "nondominated",
]
