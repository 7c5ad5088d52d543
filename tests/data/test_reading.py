import bz2
import gzip
from pathlib import Path
from urllib.error import URLError

import numpy as np
import pytest
from sklearn.utils import Bunch
from tables import mixed_frame

from evofront import InputError
from evofront.data.sources import load_table
from evofront.spec.experiment import DatasetEntry

FRAME = mixed_frame(40).replace("red", "rosé")
CLEAN = FRAME.to_csv(index=False)


def read(content, name="t.csv", **keys):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_table(DatasetEntry.model_validate({"path": name, **keys}))


def named(name):
    return load_table(DatasetEntry(name=name))


def test_a_clean_file():
    table = read(CLEAN)
    assert (table.target, table.classes) == ("kind", ["freak", "large", "medium", "small"])
    assert (table.numbers, table.categories["shape"]) == ([1, 3], ["flat", "round"])
    np.testing.assert_array_equal(table.values[:, [1, 3]], FRAME[["length", "weight"]])
    assert np.isnan(table.values[:, 2]).tolist() == FRAME["shape"].isna().tolist()


VARIANTS = {
    "semicolons and decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "title": "Survey of things\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n", 3),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "padded": CLEAN.replace(",", " , "),
    "quoted": FRAME.to_csv(index=False, quoting=1),
    "question marks": FRAME.to_csv(index=False, na_rep="?"),
    "mixed case": CLEAN.replace("large", "LARGE", 1).replace("round", "Round.", 2),
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1),
    "windows-1252": CLEAN.encode("cp1252"),
    "row index": FRAME.to_csv(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it_gives_the_clean_table(variant):
    assert read(VARIANTS[variant]).fingerprint() == read(CLEAN).fingerprint()


@pytest.mark.parametrize(("name", "pack"), [("t.csv.gz", gzip), ("t.csv.bz2", bz2)])
def test_compressed(name, pack):
    assert read(pack.compress(CLEAN.encode()), name).fingerprint() == read(CLEAN).fingerprint()


@pytest.mark.parametrize(
    ("labels", "classes"),
    [("10 9 2", [2, 9, 10]), ("True False True", [False, True]), ("b None a", ["None", "a", "b"])],
)
def test_labels_of_any_type_are_coded_in_sorted_order(labels, classes):
    table = read("x,y\n" + "".join(f"0.{i},{label}\n" for i, label in enumerate(labels.split())))
    assert table.classes == classes
    assert [str(classes[code]) for code in table.labels] == labels.split()


def test_text_keeps_its_letters_and_with_text_its_case():
    assert "褂妇板皇" in read(CLEAN.replace("rosé", "褂妇板皇")).categories["colour"]
    assert read("x,y\n1,a\n5,A\n", text=["y"]).classes == ["A", "a"]


def test_rows_without_a_target_are_counted_and_left_out():
    table = read(CLEAN + "blue,1,flat,2,\n")
    assert (len(table.labels), table.notes) == (40, ["left out 1 row with no target"])


@pytest.mark.parametrize(
    ("content", "keys", "message"),
    [
        (CLEAN, {"target": "kynd"}, 'unknown column "kynd". Did you mean "kind"?'),
        (CLEAN + "blue,1O,flat,2,small\n", {}, 'line 42: column "length" holds numbers, but also'),
        (CLEAN + "blue,inf,flat,2,small\n", {}, 'line 42: column "length" holds inf'),
        (CLEAN + "blue,1,flat,2,small,7,8\n", {}, "do not form a table"),
        (CLEAN, {"target": "length"}, "looks like a measurement"),
        (CLEAN.partition("\n")[2], {}, "line 1 looks like data"),
        ("x;y\n1,234;a\n2,500;b\n", {}, "reads as two different numbers"),
        ("x,y\n1,a\n5,a\n2,A\n", {}, 'line 4: "A" and "a" in column "y" may be one value or two'),
        ("x,y\n1,a\n2,a\n", {}, "only one class"),
        ("x,x,y\n1,2,a\n2,3,b\n", {}, 'two columns are called "x"'),
        ("", {}, "no rows of data"),
    ],
)
def test_bad_input_is_named(content, keys, message):
    with pytest.raises(InputError) as error:
        read(content, **keys)
    assert message in str(error.value)


@pytest.fixture
def openml(monkeypatch):
    """Stands for OpenML, with only data set 40982 in reach."""

    def fetch(data_id, **_):
        if data_id != 40982:
            raise URLError("no route")
        return Bunch(data=FRAME.drop(columns="kind"), target=FRAME["kind"].astype("category"))

    monkeypatch.setattr("sklearn.datasets.fetch_openml", fetch)


def test_a_named_set_comes_from_the_data_folder_before_openml(openml, tmp_path, monkeypatch):
    wanted = read(CLEAN).fingerprint()
    assert named("steel_plates").fingerprint() == named("openml:40982").fingerprint() == wanted
    monkeypatch.setenv("EVOFRONT_DATA", str(tmp_path))
    Path("steel_plates.csv").write_text("x,y\n1,a\n5,b\n")
    assert named("steel_plates").classes == ["a", "b"]


def test_offline_the_message_says_what_to_put_where(openml):
    with pytest.raises(InputError, match=r"no route.*Put madelon\.csv .* EVOFRONT_DATA"):
        named("madelon")
