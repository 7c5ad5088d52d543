"""Finding where a table starts among rows of cells, and whether its first row names the columns."""

from collections import Counter
from collections.abc import Sequence

from evofront.data.cells import is_number
from evofront.data.columns import folded
from evofront.errors import InputError

SAMPLE_ROWS = 60


def find_header(
    rows: list[list[str]], header: bool | None, expected: Sequence[str]
) -> tuple[int, list[str] | int]:
    """The first row of data, and the columns' names, or their number if there is no header.

    `expected` has names that the header, if there is one, should hold.
    """
    rows = [list(map(str.strip, row)) for row in rows]
    filled = [len(row) - row.count("") for row in rows]
    if not any(filled):
        raise InputError("the file has no rows of data")
    usual = Counter(count for count in filled if count).most_common(1)[0][0]
    least = 1 if max(filled) == 1 else max(2, usual // 2 + 1)
    wide = [i for i, count in enumerate(filled) if count >= least]
    width = Counter(len(rows[i]) for i in wide).most_common(1)[0][0]
    wide = [i for i in wide if len(rows[i]) >= min(width - 1, max(usual, 2))]
    if header is False:
        return wide[0], width
    # A number proves nothing: it may be a cell, or the name of a column in a file with no header.
    wanted = {folded(name) for name in expected if not is_number(name)}
    matches = dict.fromkeys(wide, 0)
    for i in wide if wanted else ():
        matches[i] = len(wanted.intersection(map(folded, rows[i])))
        if matches[i] == len(wanted):
            break
    top = max(wide, key=matches.__getitem__)
    names = rows[top]
    if len(names) == width - 1 and any(len(rows[i]) == width and rows[i][-1] for i in wide):
        names = ["", *names]  # R's write.table gives the row names no heading
    if header is None and not matches[top]:
        is_data = _is_data(names, [rows[i] for i in wide if i > top])
        if is_data is None:
            raise InputError(
                f"line {top + 1} may be data or column names. Say `header: false` (the columns "
                "are then called 1, 2, 3...) or `header: true`"
            )
        if is_data:
            return top, width
    return top + 1, names + [""] * (width - len(names))


def numbered(width: int) -> list[str]:
    return [str(i + 1) for i in range(width)]


def _is_data(first: list[str], below: list[list[str]]) -> bool | None:
    """Whether the first row is like the others. None if that cannot be told."""
    columns = (set(column) - {"", "?", "NA"} for column in zip(*below, strict=False))
    pairs = ((cell, own) for cell, own in zip(first, columns, strict=False) if cell and own)
    numbers, recurs = [], []
    for cell, own in pairs:
        if not all(map(is_number, own)):
            recurs.append(cell in own)
        elif is_number(cell):
            numbers.append(cell)
        elif cell not in ("?", "NA"):
            return False
    if not numbers:
        return sum(recurs) > len(recurs) / 2
    if any(recurs):
        return True
    if numbers[:2] == ["0", "1"] and numbers[:-1] == [str(i) for i in range(len(numbers) - 1)]:
        return False  # pandas' names for an array's columns
    # Years and wavelengths make headers too, and they rise.
    places = [float(cell) for cell in numbers if cell.replace(".", "", 1).isdigit()]
    rises = len(places) == len(numbers) and places == sorted(set(places))
    return None if rises or recurs else True
