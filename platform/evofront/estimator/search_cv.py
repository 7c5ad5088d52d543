"""`ParetoSearchCV`: the search as a scikit-learn estimator."""

import warnings
from contextlib import ExitStack
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError
from sklearn.base import is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.model_selection._search import BaseSearchCV
from sklearn.utils import assert_all_finite, check_random_state, column_or_1d, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight

from evofront.analysis.frames import Rows, best_of, parsed, with_measures, with_params
from evofront.analysis.recommendation import within_one_error
from evofront.data.table import Table
from evofront.errors import InputError, NoResultError, unknown
from evofront.estimator.cv_results import cv_results, with_param_columns
from evofront.estimator.wrapped import Wrapped
from evofront.evaluation.evaluator import Setup
from evofront.execution.choice import BackendChoice, Place, usable_cores
from evofront.search.coordinator import Coordinator, Silent
from evofront.search.plan import Ground, Plan
from evofront.spec.domains import listed, read_space
from evofront.spec.goal import Goal
from evofront.spec.objectives import Constraints, Objective, to_goal
from evofront.spec.plugins import OptimizerEntry
from evofront.spec.settings import Budget, Validation
from evofront.store.database import in_memory
from evofront.store.records import SearchKey
from evofront.store.writer import Store

NAME = "estimator"
SCORERS = {
    "log_loss": "neg_log_loss",
    "rmse": "neg_root_mean_squared_error",
    "mae": "neg_mean_absolute_error",
}


class ParetoSearchCV(BaseSearchCV):  # type: ignore[misc]
    """Searches an estimator's params for the best score at each model size.

    Parameters
    ----------
    estimator : estimator or Pipeline
        A family that evofront knows has a default space, and is swept. Any other needs `space`.
    space : dict, default=None
        For each parameter a list of choices, or a range: {"low": 1, "high": 32, "log": True}.
    scoring : str or scorer, default=None
        By default accuracy, or r2 for a regressor.
    objectives : list of str, default=None
        One, two or three measures. By default the score and "size".
    constraints : dict or list of str, default=None
        As in {"size": {"max": 50}}, or ["size <= 50"].
    size : callable, default=None
        From a fitted estimator, a pipeline's last, to its size. It turns the sweep off.
    optimizer : str or dict, default="auto"
    n_evaluations : int, default=100
    max_seconds : float, default=None
    cv : int, splitter or iterable, default=5
        An integer gives shuffled folds, which are stratified or by `groups`.
    select : {"best", "recommended"}, default="best"
        The best score, or the smallest model within one standard error of it.
    refit : bool, default=True
    sweep : bool, default=True
    n_jobs : int, default=None
        Above 1, or -1 for all cores, a long search moves to so many Ray workers.
    random_state : int, default=0

    Attributes
    ----------
    front_ : DataFrame
        A row a point, from the worst score to the best, with its params and its measures.
    cv_results_, best_index_, best_params_, best_score_, best_estimator_
        As in GridSearchCV. An abandoned candidate has no scores.
    """

    def __init__(
        self,
        estimator: Any,
        space: Any = None,
        *,
        scoring: Any = None,
        objectives: Any = None,
        constraints: Any = None,
        size: Any = None,
        optimizer: Any = "auto",
        n_evaluations: int | None = 100,
        max_seconds: float | None = None,
        cv: Any = 5,
        select: str = "best",
        refit: bool = True,
        sweep: bool = True,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.space = space
        self.scoring = scoring
        self.objectives = objectives
        self.constraints = constraints
        self.size = size
        self.optimizer = optimizer
        self.n_evaluations = n_evaluations
        self.max_seconds = max_seconds
        self.cv = cv
        self.select = select
        self.refit = refit
        self.sweep = sweep
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inner = self.estimator.__sklearn_tags__()
        tags.input_tags.allow_nan, tags.array_api_support = inner.input_tags.allow_nan, False
        tags.target_tags.required = True
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = False
        return tags

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Run the search. `params` may hold `groups` and `sample_weight`."""
        groups, weights = params.pop("groups", None), params.pop("sample_weight", None)
        if params:
            raise InputError(
                unknown("argument of fit", next(iter(params)), ["groups", "sample_weight"])
            )
        if y is None:
            raise InputError("ParetoSearchCV requires y to be passed, but the target y is None")
        if self.select not in ("best", "recommended"):
            raise InputError(unknown("select", self.select, ["best", "recommended"]))
        X, y, groups = indexable(X, column_or_1d(y, warn=True), groups)
        weights = None if weights is None else _check_sample_weight(weights, y)
        table = self._table(X, y, groups, weights)
        workload = Wrapped(self.estimator, self.space, self.size, X, y, regression=table.regression)
        try:
            plan, setup = self._plan(workload, table)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
        goal = setup.goal
        with in_memory() as connection, ExitStack() as stack:
            jobs = usable_cores() + 1 + self.n_jobs if (self.n_jobs or 1) < 0 else self.n_jobs or 1  # type: ignore[operator]
            place = Place("auto" if jobs > 1 else "local", max(jobs, 1))
            choice = BackendChoice(place, setup, {NAME: table}, stack, Silent().note)
            Coordinator([plan], Store(connection), Silent()).run(choice)
            rows = Rows.read(connection)
            trials = with_params(with_measures(rows.trials, goal, tested=False))
            points = with_params(with_measures(rows.points, goal, tested=True))
            if not points["feasible"].any():
                self._explain(rows, points, goal, workload.build(workload.fixed), X, y)
            front = best_of(points[points["feasible"] == 1], goal)
            front = front.assign(folds=pd.Series(parsed(front["folds"]), front.index, object))
            found, places = cv_results(trials, front, plan.subject, Store(connection))
        front = front.assign(index=places)
        chosen, best, _ = within_one_error(front, goal, setup.validation.folds)
        point = best if self.select == "best" else chosen
        found["params"] = list(map(workload.real, found["params"]))
        self.cv_results_, self.n_splits_ = with_param_columns(found), plan.subject.folds
        front["params"] = [found["params"][place] for place in places]
        self.front_ = front[["params", *plan.subject.measures, "evaluation", "seconds"]].set_axis(
            places
        )
        self.best_index_ = int(point["index"])
        self.best_params_ = found["params"][self.best_index_]
        self.best_score_ = float(found["mean_test_score"][self.best_index_])
        scoring = goal.scorers.get(goal.score) or SCORERS.get(goal.score, goal.score)
        is_many = scoring == "roc_auc" and len(table.classes) > 2
        self.scorer_ = check_scoring(self.estimator, "roc_auc_ovr" if is_many else scoring)
        self.multimetric_ = False
        if self.refit:
            weighted = {} if weights is None else {f"{workload.prefix}sample_weight": weights}
            self.best_estimator_ = workload.build(point["params"]).fit(X, y, **weighted)
            if hasattr(self.best_estimator_, "feature_names_in_"):
                self.feature_names_in_ = self.best_estimator_.feature_names_in_
        return self

    def _table(self, X: Any, y: Any, groups: Any, weights: Any) -> Table:
        """The target and the folds. The features stay with the estimator, as they were given."""
        if is_classifier(self.estimator):
            if y.dtype.kind == "f":
                assert_all_finite(y, input_name="y")
            check_classification_targets(y)
            distinct, labels = np.unique(y, return_inverse=True)
            classes = [int(own) if isinstance(own, float) else own for own in distinct.tolist()]
        else:
            labels, classes = y.astype(float), []
            assert_all_finite(labels, input_name="y")
        if not len(y):
            raise InputError("found 0 samples, and a search needs some")
        folds = None
        if not isinstance(self.cv, Integral | None):
            folds = list(check_cv(self.cv, y, classifier=bool(classes)).split(X, y, groups))
        coded = None if groups is None else np.unique(groups, return_inverse=True)[1]
        return Table(
            np.zeros((len(y), 1)), labels, [""], {}, "y", classes, weights, coded, folds=folds
        )

    def _plan(self, workload: Wrapped, table: Table) -> tuple[Plan, Setup]:
        for name in workload.space.keys() - workload.defaults.keys():
            raise InputError(unknown("parameter", name, workload.defaults))
        if (
            workload.family
            and not workload.family.takes_labels
            and table.classes != [*range(len(table.classes))]
        ):
            raise InputError("this estimator needs labels from 0 to K - 1. Use LabelEncoder on y")
        scorers = {"score": self.scoring} if callable(self.scoring) else {}
        score = "score" if scorers else self.scoring or ("r2" if table.regression else "accuracy")
        names = listed(self.objectives or [score, "size"])
        names = [score, *names] if self.scoring is not None and score not in names else names
        constraints = TypeAdapter(Constraints).validate_python(self.constraints or {})
        objectives = [Objective(name=name) for name in names]
        goal = to_goal(objectives, constraints, {NAME: workload}, table.regression, scorers)
        # Stratified folds need one class with a row for each.
        most = len(table.labels) if table.regression else np.bincount(table.labels).max()
        folds = len(table.folds) if table.folds else min(self.cv or 5, max(most, 2))
        validation = Validation(folds=max(folds, 2) if table.folds else folds, test=0)
        seed = self.random_state
        seed = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31))
        ground = Ground(NAME, table, goal, validation, seed)
        subject = ground.subject(NAME, workload, read_space(workload.space), sweep=self.sweep)
        given = {"name": self.optimizer} if isinstance(self.optimizer, str) else self.optimizer
        optimizer = OptimizerEntry.model_validate(given)
        count = self.n_evaluations and int(self.n_evaluations)
        budget = Budget(evaluations=count, seconds=self.max_seconds)
        key = SearchKey(NAME, NAME, optimizer.label, seed)
        plan = Plan(key, subject, budget, optimizer.plugin_type, optimizer.options)
        return plan, Setup({NAME: workload}, goal, validation)

    def _explain(
        self, rows: Rows, points: pd.DataFrame, goal: Goal, plain: Any, X: Any, y: Any
    ) -> None:
        if len(points):
            nearest = goal.describe(points.to_dict("records")[-1])
            raise NoResultError(
                f"no model meets the constraints ({goal.constraints}). The nearest has {nearest}"
            )
        with warnings.catch_warnings(action="ignore"):
            plain.fit(X, y)  # if the data is at fault, the library says it best
        search = rows.searches.to_dict("records")[0]
        raise NoResultError(search["broken"] or f"every candidate failed, as in: {search['error']}")
