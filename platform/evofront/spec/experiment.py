"""The experiment: every key of the file, with its default and its rule."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, StrictInt, ValidationInfo, model_validator

from evofront.errors import InputError, unknown
from evofront.plugin import Options, Space
from evofront.spec import registry
from evofront.spec.catalogue import CATALOGUE, COMPRESSIONS, openml_id
from evofront.spec.domains import Misplaced, Section, WrittenSpace, listed, to_space

MOST_SEARCHES = 100_000


def _as_text(found: Any) -> Any:
    return str(found) if isinstance(found, int | float | Path) else found


Text = Annotated[str, Field(min_length=1), BeforeValidator(_as_text, str | float)]
_Seed = Annotated[StrictInt, Field(ge=0, lt=2**32)]
Texts = Annotated[
    list[Annotated[str, BeforeValidator(_as_text, str | float)]], BeforeValidator(listed)
]


def _plugin_name(kind: registry.Kind, found: Mapping[str, Any]) -> str:
    if "name" not in found:
        raise ValueError(f"this {kind} needs a name, as in {{name: NAME, ...}}")
    name = str(found["name"])
    name = name if name in registry.installed(kind) else name.lower()
    if name not in registry.installed(kind):
        raise Misplaced(unknown(kind, found["name"], registry.installed(kind)), "name")
    return name


class Budget(Section):
    """When each search stops: at whichever limit comes first."""

    evaluations: StrictInt | None = Field(default=None, ge=1)
    """Distinct candidates."""
    seconds: float | None = Field(default=None, gt=0)
    """The search's own time: asking, evaluating, storing and telling."""

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if self.evaluations is None and self.seconds is None:
            raise ValueError("give evaluations, seconds or both")
        return self

    def spent(self, evaluations: int, seconds: float) -> float:
        """The share of the budget that is used: 1 or more when the search is over."""
        return max(
            evaluations / self.evaluations if self.evaluations else 0,
            seconds / self.seconds if self.seconds else 0,
        )


class DatasetEntry(Section):
    """A named data set, or a CSV file."""

    name: Text
    """A named set or openml:ID. With `path`, what results call the table."""
    path: Text | None = None
    """A CSV file, compressed or not, relative to the experiment file."""
    target: Text | None = None
    """The column to predict. By default the last."""
    header: bool | None = None
    """Whether the file names its columns. Without a header they are called 1, 2, 3..."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where numbers such as 1,234 leave it open."""
    missing: Texts | None = None
    """What stands for a missing value, beside an empty cell."""
    text: Texts = []
    """Columns to read as text, even where they hold numbers."""
    ignore: Texts = []
    """Columns to leave out."""
    keep: Texts = []
    """Columns to use although they look like identifiers."""
    seeds: Annotated[list[_Seed], Field(min_length=1), BeforeValidator(listed)] | None = None
    """Replaces the experiment's seeds for this table."""
    budget: Budget | None = None
    """Replaces the experiment's budget for this table."""

    model_config = ConfigDict(json_schema_extra=lambda schema: schema.pop("required"))

    @model_validator(mode="before")
    @classmethod
    def _locate(cls, found: Any, info: ValidationInfo) -> Any:
        if not isinstance(found, Mapping):
            return found
        if not isinstance(found.get("path"), str | Path):
            return {**found, "name": str(found["name"]).lower()} if "name" in found else found
        path = (info.context or Path()) / Path(found["path"]).expanduser()
        bare = path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
        return {"name": bare.stem, **found, "path": str(path.absolute())}

    @model_validator(mode="after")
    def _exists(self) -> Self:
        if self.path is None and self.name not in CATALOGUE and openml_id(self.name) is None:
            raise Misplaced(unknown("data set", self.name, [*CATALOGUE, "openml:ID"]), "name")
        if self.path is not None and not Path(self.path).is_file():
            raise Misplaced(f"there is no file {self.path}", "path")
        if self.seeds and len(set(self.seeds)) < len(self.seeds):
            raise Misplaced("a seed is listed twice", "seeds")
        return self

    @property
    def label(self) -> str:
        return self.name


class WorkloadEntry(Section):
    """A model family and the space to search."""

    name: str
    label: Text = ""
    """What results call it. Needed to run one workload with two spaces."""
    space: WrittenSpace = {}
    """Replaces the workload's default space."""

    @model_validator(mode="before")
    @classmethod
    def _fill(cls, found: Any) -> Any:
        if not isinstance(found, Mapping):
            return found
        name = _plugin_name("workload", found)
        return {"label": name, "space": registry.workload(name).space, **found, "name": name}

    @model_validator(mode="after")
    def _fits_the_workload(self) -> Self:
        valid = registry.workload(self.name).defaults
        for name in self.space:
            if name not in valid:
                raise Misplaced(unknown(f"{self.name} parameter", name, valid), "space", name)
        self.to_space()
        return self

    def to_space(self) -> Space:
        return to_space(self.space)


class OptimizerEntry(Section):
    """An optimizer and its options. `evofront list NAME` shows them."""

    model_config = ConfigDict(extra="allow")

    name: str
    label: Text = ""
    """What results call it. Needed to run one optimizer with two settings."""

    @model_validator(mode="before")
    @classmethod
    def _fill(cls, found: Any) -> Any:
        if not isinstance(found, Mapping):
            return found
        name = _plugin_name("optimizer", found)
        given = {key: value for key, value in found.items() if key not in cls.model_fields}
        options_type = registry.optimizer(name).options_type
        for key in given:
            if key not in options_type.model_fields:
                valid = [*options_type.model_fields, "label"]
                raise Misplaced(unknown(f"{name} option", key, valid), key)
        options = options_type.model_validate(given).model_dump()
        return {"name": name, "label": found.get("label", name), **options}

    def to_options(self) -> Options:
        return registry.optimizer(self.name).options_type.model_validate(self.model_extra)


class Objective(Section):
    name: Literal["accuracy", "size"]
    bound: float | None = None
    """The worst value that adds to hypervolume. By default from the table and the space."""

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if self.bound is not None:
            if self.name == "accuracy" and not 0 <= self.bound < 1:
                raise Misplaced(f"must be from 0 to below 1, found {self.bound}", "bound")
            if self.name == "size" and self.bound <= 1:
                raise Misplaced(f"must be above 1, found {self.bound}", "bound")
        return self


class Validation(Section):
    """How the rows are split."""

    folds: int = Field(default=5, ge=2, le=1000)
    """Stratified folds of the training rows."""
    test: float = Field(default=0.25, ge=0, lt=1)
    """The share of rows that is held out from the whole search."""
    shuffle: bool = True
    """Whether the folds are shuffled."""


def _named(found: Any) -> Any:
    return {"name": found} if isinstance(found, str) else found


def _named_or_file(found: Any) -> Any:
    is_file = isinstance(found, Path) or (isinstance(found, str) and "." in found)
    return {"path": found} if is_file else _named(found)


_Dataset = Annotated[DatasetEntry, BeforeValidator(_named_or_file, str | DatasetEntry)]
_Workload = Annotated[WorkloadEntry, BeforeValidator(_named, str | WorkloadEntry)]
_Optimizer = Annotated[OptimizerEntry, BeforeValidator(_named, str | OptimizerEntry)]
_Objective = Annotated[Objective, BeforeValidator(_named, Literal["accuracy", "size"] | Objective)]


def _some(item: Any, *default: Any) -> Any:
    """A list that may not be empty, for which a single item may stand."""
    given = {"default": list(default), "validate_default": True} if default else {}
    return Field(min_length=1, **given), BeforeValidator(listed, list[item] | item)  # type: ignore[call-overload]


class Experiment(Section):
    """An evofront experiment: a search for each data set, workload, optimizer and seed."""

    name: Text = "experiment"
    """Names the default run folder. By default the file's name."""
    datasets: Annotated[list[_Dataset], *_some(_Dataset)]
    workloads: Annotated[list[_Workload], *_some(_Workload, "cart")]
    optimizers: Annotated[list[_Optimizer], *_some(_Optimizer, "auto")]
    objectives: Annotated[list[_Objective], *_some(_Objective, "accuracy", "size")]
    validation: Validation = Validation()
    budget: Budget = Budget(evaluations=200)
    seeds: Annotated[list[_Seed], *_some(_Seed, 0)]
    """Each seed gives its own splits and its own random stream to each optimizer."""
    sweep: bool = True
    """Read every smaller model out of each fit. If false, an evaluation is one point."""
    default_model: bool = True
    """Also score the library's default model, for comparison."""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if sorted(objective.name for objective in self.objectives) != ["accuracy", "size"]:
            raise Misplaced("the objectives must be accuracy and size", "objectives")
        if self.search_count > MOST_SEARCHES:
            raise InputError(
                f"{self.search_count:,} searches are over the limit of {MOST_SEARCHES:,}"
            )
        for key, fix in (
            ("datasets", "; give one file another `name`"),
            ("workloads", "; give one a `label`"),
            ("optimizers", "; give one a `label`"),
            ("seeds", ""),
        ):
            seen = set()
            for index, entry in enumerate(getattr(self, key)):
                label = getattr(entry, "label", entry)
                if label in seen:
                    raise Misplaced(f'"{label}" is listed twice{fix}', key, index)
                seen.add(label)
        return self

    @property
    def search_count(self) -> int:
        splits = sum(len(entry.seeds or self.seeds) for entry in self.datasets)
        return splits * len(self.workloads) * len(self.optimizers)

    def bound(self, objective: str) -> float | None:
        return next(own.bound for own in self.objectives if own.name == objective)

    def resolved(self) -> dict[str, Any]:
        """The experiment with every default filled in, as data that reads back the same."""
        written = self.model_dump()
        written["datasets"] = [entry.model_dump(exclude_defaults=True) for entry in self.datasets]
        written["workloads"] = [entry.model_dump(exclude_defaults=True) for entry in self.workloads]
        for entry in written["workloads"]:
            entry.setdefault("space", {})
        return written
