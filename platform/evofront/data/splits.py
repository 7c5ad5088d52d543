"""A seed's test rows and folds."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evofront.errors import InputError
from evofront.plugin import Ints
from evofront.spec.experiment import Validation


@dataclass(frozen=True, eq=False)
class Splits:
    train: Ints
    """The training rows, in the order that the models see them."""
    test: Ints
    fold_of: Ints
    """The fold that scores each training row."""
    folds: int

    def rows(self, part: int) -> tuple[Ints, Ints]:
        """The rows to fit on and to score. The part after the last fold is the all-rows fit."""
        if part == self.folds:
            return self.train, self.test
        held = self.fold_of == part
        return self.train[~held], self.train[held]


def _alone(labels: Ints) -> NDArray[np.bool_]:
    """The rows that are the only one of their class, and so must go to training."""
    alone: NDArray[np.bool_] = np.bincount(labels)[labels] == 1
    return alone


def count_test_rows(labels: Ints, validation: Validation) -> int:
    return math.ceil(validation.test * np.count_nonzero(~_alone(labels)))


def split(labels: Ints, validation: Validation, seed: int) -> Splits:
    from sklearn.model_selection import StratifiedKFold, train_test_split

    train = np.arange(len(labels), dtype=np.int32)
    test = train[:0]
    try:
        if validation.test:
            alone = _alone(labels)
            rest, test = train_test_split(
                train[~alone], test_size=validation.test, stratify=labels[~alone], random_state=seed
            )
            train = np.concatenate([rest, train[alone]])
        folds = StratifiedKFold(
            validation.folds,
            shuffle=validation.shuffle,
            random_state=seed if validation.shuffle else None,
        )
        fold_of = np.empty(len(train), dtype=np.int16)
        with warnings.catch_warnings(action="ignore"):  # a class with fewer rows than folds
            for fold, (_, held) in enumerate(folds.split(train, labels[train])):
                fold_of[held] = fold
    except ValueError as error:
        raise InputError(
            f"{len(labels):,} rows cannot be split into {validation.folds} folds and a test share "
            f"of {validation.test}. Change `validation`, or add rows. ({error})"
        ) from None
    return Splits(train, test, fold_of, validation.folds)
