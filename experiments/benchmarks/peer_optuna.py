"""The peer: Optuna around cross_val_score, plus one fit for the size.

As a script it prints its front, for the whole-process comparison:
python peer_optuna.py FOLDER TABLE WORKLOAD SAMPLER SEED
"""

import sys
import time
import warnings

import optuna
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier
from task import SPACES, peer_trials, split

SAMPLERS = {
    "tpe": lambda seed: optuna.samplers.TPESampler(seed=seed),
    "tpe_multivariate": lambda seed: optuna.samplers.TPESampler(seed=seed, multivariate=True),
    "nsga2": lambda seed: optuna.samplers.NSGAIISampler(seed=seed),
}


def model(workload, params):
    if workload == "cart":
        estimator = DecisionTreeClassifier()
    elif workload == "xgboost":
        from xgboost import XGBClassifier

        estimator = XGBClassifier(n_jobs=1)
    else:
        from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier

        forest = workload == "random_forest"
        estimator = (
            RandomForestClassifier() if forest else AdaBoostClassifier(DecisionTreeClassifier())
        )
    return estimator.set_params(random_state=0, **params)


def nodes(fitted):
    if hasattr(fitted, "get_booster"):
        return sum(tree.count("\n") for tree in fitted.get_booster().get_dump())
    return sum(tree.tree_.node_count for tree in getattr(fitted, "estimators_", [fitted]))


def score(workload, params, data):
    estimator = model(workload, params)
    accuracy = cross_val_score(estimator, data.X, data.y, cv=data.folds, error_score="raise").mean()
    return accuracy, nodes(estimator.fit(data.X, data.y))


def suggest(trial, name, domain):
    if isinstance(domain, list):
        return trial.suggest_categorical(name, domain)
    draw = trial.suggest_int if isinstance(domain["low"], int) else trial.suggest_float
    return draw(name, **domain)


def optimize(data, workload, sampler, seed, trials, starts=()):
    """Run the search, and return the study with the seconds that it took."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")
    model(workload, {})  # imports are not search time

    def objective(trial):
        params = {name: suggest(trial, name, domain) for name, domain in SPACES[workload].items()}
        return score(workload, params, data)

    began = time.perf_counter()
    study = optuna.create_study(
        directions=["maximize", "minimize"], sampler=SAMPLERS[sampler](seed)
    )
    for params in starts:
        study.enqueue_trial(params)
    study.optimize(objective, n_trials=trials, catch=(ValueError,))
    return study, time.perf_counter() - began


def search(data, workload, sampler, seed, trials, starts=()):
    """The search's time, and its front as (accuracy, size, test accuracy), tested off the clock."""
    study, seconds = optimize(data, workload, sampler, seed, trials, starts)
    first = {tuple(trial.values): trial.params for trial in reversed(study.best_trials)}
    front = [
        (*values, model(workload, params).fit(data.X, data.y).score(data.X_test, data.y_test))
        for values, params in first.items()
    ]
    return {"seconds": seconds, "front": sorted(front)}


if __name__ == "__main__":
    folder, table, workload, sampler, seed = sys.argv[1:]
    data = split(folder, table, int(seed))
    study, _ = optimize(data, workload, sampler, int(seed), peer_trials(workload))
    for trial in study.best_trials:
        print(trial.values, trial.params)
