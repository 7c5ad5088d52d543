"""What the workloads on scikit-learn's trees share.

With an integer `max_leaf_nodes` a tree grows best-first and numbers its nodes as they appear, so
the tree with L leaves is the nodes with an id below 2L - 1. With None it grows depth-first, and
pruning by `ccp_alpha` depends on the whole tree: neither contains its smaller versions.
"""

import math
from typing import Any

import numpy as np

from evofront.plugin import Ints, Params, Shape, Space

TREE_DEFAULTS: Params = {
    "criterion": "gini",
    "max_depth": None,
    "min_samples_split": 2,
    "min_samples_leaf": 1,
    "min_weight_fraction_leaf": 0.0,
    "max_features": None,
    "max_leaf_nodes": None,
    "min_impurity_decrease": 0.0,
    "ccp_alpha": 0.0,
    "class_weight": None,
}


def can_cut(params: Params) -> bool:
    return type(params.get("max_leaf_nodes")) is int and not params.get("ccp_alpha")


def parents(tree: Any) -> Ints:
    """Each node's parent. The root is its own."""
    left = tree.children_left
    inner = (left > 0).nonzero()[0]
    parent = np.zeros(len(left), dtype=np.intp)
    parent[left[inner]] = parent[tree.children_right[inner]] = inner
    return parent


def most_nodes(space: Space, shape: Shape, prefix: str = "", depth: float = math.inf) -> float:
    """The most nodes that one tree in the space can have."""
    depth = min(space.largest(f"{prefix}max_depth", depth), 62)
    leaves = min(space.largest(f"{prefix}max_leaf_nodes", math.inf), 2**depth, shape.rows)
    return 2 * leaves - 1


def tree_identity(params: Params, shape: Shape) -> Params:
    """Drop the limits that can never bind, and spell the others one way."""
    same = dict(params)
    leaf, split = params.get("min_samples_leaf", 1), params.get("min_samples_split")
    if type(leaf) is int and type(split) is int and 2 <= split <= 2 * leaf:
        del same["min_samples_split"]
    depth, leaves = params.get("max_depth"), params.get("max_leaf_nodes")
    # One level more than the tree can use: even a node that is never split draws random numbers.
    if type(depth) is int and type(leaves) is int and depth >= leaves > 0:
        del same["max_depth"]
    share = params.get("max_features")
    if type(share) is float and 0 < share <= 1 and not shape.encoded:
        same["max_features"] = max(1, int(share * shape.features))
    return same
