"""Reading further rows, to test on or to predict, as the training rows were read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evofront.data.cells import read_features, read_text, spelling
from evofront.data.columns import Column, Columns, columns_of, find_column, without_empty_rows
from evofront.data.dates import to_days
from evofront.data.files import read_file
from evofront.errors import InputError, listing
from evofront.spec.datasets import Reading


@dataclass(frozen=True)
class Schema:
    """The training table's fields of these names."""

    columns: Sequence[str]
    categories: Mapping[str, Sequence[str]]
    target: str
    reading: Mapping[str, Any]

    def options(self, text: Sequence[str] = (), **given: Any) -> Reading:
        """How to read a further file. Its header and sheet may differ."""
        known = {key: self.reading[key] for key in ("decimal", "dayfirst", "missing")}
        known |= {key: own for key, own in given.items() if own is not None}
        return Reading(**known, text=[*self.categories, *text])

    def read(self, path: Path, options: Reading) -> Columns:
        """A file with no header gets the training file's names, with or without the target's."""
        frame = read_file(path, options, self.columns)
        before = list(self.reading["names"])
        if frame.attrs.get("header", True):
            # In Parquet, or in a single column, an empty row is one that lacks its values.
            has_blanks = "header" in frame.attrs and frame.shape[1] > 1
            return without_empty_rows(columns_of(frame)) if has_blanks else columns_of(frame)
        frame.attrs["header"] = frame.shape[1] <= len(before)  # an empty last column may belong
        columns = list(without_empty_rows(columns_of(frame)).values())
        for names in (before, [name for name in before if name != self.target]):
            if len(names) == len(columns):
                return {
                    name: replace(own, name=name) for name, own in zip(names, columns, strict=True)
                }
        raise InputError(
            f"the file has no header and {len(columns)} columns, where the training file had "
            f"{len(before)}. Add a header with the names {listing(before)}"
        )

    def conform(self, columns: Columns, options: Reading) -> dict[str, Column]:
        """The features, each as numbers or as text in the training rows' spelling."""
        given = {name: find_column(name, columns) for name in self.columns}
        if absent := [f'"{name}"' for name, own in given.items() if own is None]:
            needs = "the columns" if len(absent) > 1 else "the column"
            raise InputError(f"it lacks {needs} {listing(absent)}. It has {listing(columns)}")
        found = {name: replace(columns[str(own)], name=name) for name, own in given.items()}
        for name in self.reading["dates"]:
            cells = found[name] if found[name].kind == "moment" else read_text(found[name], options)
            found[name] = to_days(cells, options.dayfirst)[0]
        for name, words in self.categories.items():
            found[name] = _respelt(read_text(found[name], options), words)
        numbers = {name: own for name, own in found.items() if name not in self.categories}
        numbers, _ = read_features(
            numbers, options, usual_mark=self.reading["mark"], as_numbers=True
        )
        for column in numbers.values():
            column.require_finite()
        return found | numbers


def _respelt(text: Column, words: Sequence[str]) -> Column:
    known, usual = set(words), {spelling(word): word for word in words}
    return text.reworded(lambda word: word if word in known else usual.get(spelling(word), word))
