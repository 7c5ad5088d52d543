"""The run folder: its files, its single writer, and the refusal to mix unlike results."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from evofront.data.table import Table
from evofront.errors import EvofrontError, InputError
from evofront.spec.experiment import Budget
from evofront.spec.reader import to_yaml
from evofront.store.database import connect
from evofront.store.manifest import Manifest
from evofront.store.records import DEFAULT_MODEL, SearchKey, Standing
from evofront.store.writer import Store

MOST_REASONS = 6


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.store = self.path / "store.sqlite"
        self._manifest = self.path / "run.json"
        self._experiment = self.path / "resolved.yaml"

    def manifest(self) -> Manifest:
        if not (self._manifest.is_file() and self.store.is_file()):
            raise InputError(f"{self.path} is not a run folder: it needs run.json and store.sqlite")
        try:
            return Manifest(**json.loads(self._manifest.read_bytes()))
        except (ValueError, TypeError) as error:
            raise InputError(f"{self._manifest} is not the record of a run: {error}") from None

    def table_file(self, manifest: Manifest, dataset: str) -> Path:
        return self.path / "tables" / f"{manifest.tables[dataset]['fingerprint'][:16]}.npz"

    @contextmanager
    def writing(self, manifest: Manifest, tables: Mapping[str, Table]) -> Iterator[Store]:
        """Start the run, or continue it if `manifest` accounts for all that it holds."""
        with ExitStack() as stack:
            try:
                self._refuse_foreign_files()
                (self.path / "tables").mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(self.path / "writer.lock", blocking=False))
                store = Store(stack.enter_context(connect(self.store, write=True)))
                if standings := store.standings():
                    self._refuse_mixing(manifest, standings)
                for name in tables:
                    if not (file := self.table_file(manifest, name)).exists():
                        _replace(file, tables[name].save)
                _write_text(self._manifest, json.dumps(asdict(manifest), indent=1))
                _write_text(self._experiment, to_yaml(manifest.experiment))
            except Timeout:
                raise InputError(f"{self.path}: another run is writing to this folder") from None
            except OSError as error:
                kind = InputError if error.filename else EvofrontError
                raise kind(f"{self.path}: cannot write the run folder: {error}") from None
            yield store

    def _refuse_foreign_files(self) -> None:
        if not self.store.exists():
            for file in (self._manifest, self._experiment):
                if file.exists():
                    raise InputError(
                        f"{file} would be overwritten, and there is no store.sqlite beside it. "
                        "Choose another folder with --out"
                    )

    def _refuse_mixing(self, new: Manifest, standings: Mapping[SearchKey, Standing]) -> None:
        reasons = dict.fromkeys([*self.manifest().conflicts(new), *_left_out(new, standings)])
        if reasons:
            raise InputError(
                f"{self.path} holds a run that this one cannot continue:\n"
                + "".join(f"  - {reason}\n" for reason in list(reasons)[:MOST_REASONS])
                + "Its results are untouched and still readable. Choose another folder with --out."
            )


def _left_out(new: Manifest, standings: Mapping[SearchKey, Standing]) -> Iterator[str]:
    """The recorded trials that a fresh run of the new experiment would not have."""
    listed = {
        "data set": set(new.tables),
        "workload": set(new.entries("workloads")),
        "optimizer": {*new.entries("optimizers"), DEFAULT_MODEL},
    }
    for key, standing in standings.items():
        if not standing.evaluations:
            continue
        listed["seed"] = set(new.setting(key.dataset, "seeds"))
        budget = Budget(**new.setting(key.dataset, "budget"))
        for (kind, labels), label in zip(listed.items(), key, strict=True):
            if label not in labels:
                yield f'it has results for the {kind} "{label}", which is no longer listed'
        if budget.spent(standing.evaluations - 1, standing.seconds_before_last) >= 1:
            yield "it has already gone past this budget"


def _replace(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    """Write a file whole or not at all."""
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("wb") as file:
        write(file)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def _write_text(path: Path, text: str) -> None:
    _replace(path, lambda file: file.write(text.encode()))
