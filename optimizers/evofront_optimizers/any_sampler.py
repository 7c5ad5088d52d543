"""Any Optuna sampler, by its import path."""

import inspect
from typing import Any

from pydantic import Field, JsonValue

from evofront.plugin import Code, Options
from evofront_optimizers.optuna_study import OptunaStudy


class SamplerOptions(Options):
    sampler: Code = Field(
        Code("optuna.samplers:TPESampler"), description="its class, as package.module:Class"
    )
    arguments: dict[str, JsonValue] = Field({}, description="for its constructor")


class AnySampler(OptunaStudy[SamplerOptions]):
    """Any Optuna sampler, by its import path."""

    options_type = SamplerOptions

    def sampler(self, seed: int) -> Any:
        kind = self.options.sampler.load()
        seeded = {"seed": seed} if "seed" in inspect.signature(kind).parameters else {}
        return kind(**seeded | self.options.arguments)
