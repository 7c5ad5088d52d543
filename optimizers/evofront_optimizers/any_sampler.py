"""Any Optuna sampler, by its import path."""

import inspect
from typing import Any, Self

from pydantic import Field, JsonValue, model_validator

from evofront.plugin import Code, Options
from evofront_optimizers.optuna_study import OptunaStudy


class SamplerOptions(Options):
    sampler: Code = Field(
        Code("optuna.samplers:TPESampler"), description="its class, as package.module:Class"
    )
    arguments: dict[str, JsonValue] = Field({}, description="for its constructor")

    @model_validator(mode="after")
    def _takes_the_arguments(self) -> Self:
        try:
            inspect.signature(self.sampler.load()).bind_partial(**self.arguments)
        except TypeError as error:
            raise ValueError(f"{self.sampler} cannot be made: {error}") from None
        return self


class AnySampler(OptunaStudy[SamplerOptions]):
    """Any Optuna sampler, by its import path."""

    options_type = SamplerOptions

    def sampler(self, seed: int) -> Any:
        kind = self.options.sampler.load()
        seeded = {"seed": seed} if "seed" in inspect.signature(kind).parameters else {}
        return kind(**seeded | self.options.arguments)
