"""An evaluator's setup, packed for another process with the user's code that it needs."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace

import cloudpickle

from evofront.data.table import Table
from evofront.errors import InputError
from evofront.evaluation.evaluator import Evaluator, Setup
from evofront.plugin import Code
from evofront.plugin.code import Sources, adopt


@dataclass(frozen=True)
class Parcel:
    sources: Sources
    pickled: bytes
    """Not to be opened before the sources can be imported."""

    @classmethod
    def of(cls, setup: Setup, sources: Sources) -> "Parcel":
        scorers = setup.goal.scorers.items()
        portable = {
            name: own.by_module() if isinstance(own, Code) else own for name, own in scorers
        }
        try:
            setup = replace(setup, goal=replace(setup.goal, scorers=portable))
            return cls(sources, cloudpickle.dumps(setup))
        except Exception as error:
            raise InputError(f"a workload or scorer cannot be sent to workers: {error}") from None

    def evaluator(self, fetch: Callable[[str], Table]) -> Evaluator:
        adopt(self.sources)
        return Evaluator(pickle.loads(self.pickled), fetch)
