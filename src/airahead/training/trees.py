"""Growing trees with scikit-learn, and laying them out as arrays."""

from typing import Any

import numpy as np

from airahead.data.panel import Floats
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor
from airahead.models.batches import run
from airahead.models.trees import Grown, Trees
from airahead.training.split import Part

_MOST_CASES = 50_000
_MOST_CELLS = 50_000_000
_MOST_LEADS_SPLIT_ON = 48


def grow(model: Trees, fitted: Part, seed: int) -> Tensor:
    truth = model.data.truth
    graph = Graph.of(features=model.features, truth=truth.values, mask=truth.mask)
    cases = min(_MOST_CASES, _MOST_CELLS // (model.features.shape[0] + 2 * model.data.outputs) + 1)
    sample = fitted.sample(cases, np.random.default_rng(seed))
    features, values, mask = run(graph, sample.cases, sample.origins, sample.stations).values()
    by_target = zip(np.moveaxis(values, 2, 0), np.moveaxis(mask, 2, 0), strict=True)
    return model.forecast([_grow_target(model, features, *target, seed) for target in by_target])


def _grow_target(model: Trees, features: Floats, values: Floats, mask: Floats, seed: int) -> Grown:
    from sklearn.ensemble import RandomForestRegressor  # Slow to import, and may not be installed.

    if (seen := mask.any(axis=1)).any():
        features, values, mask = features[seen], values[seen], mask[seen]
    # Splitting needs every lead, so a case's own mean stands in for its gaps. The leaves count measured values only.
    whole = values + (1 - mask) * (values.sum(axis=1) / mask.sum(axis=1).clip(1))[:, None]
    whole = whole[:, :: -(-whole.shape[1] // _MOST_LEADS_SPLIT_ON)]
    whole = whole - min(whole.min(), 0) + 1e-6  # The Poisson deviance needs positive values.
    forest = RandomForestRegressor(
        model.count,
        criterion=model.criterion,
        max_depth=model.depth,
        max_features="sqrt",
        bootstrap=model.count > 1,
        random_state=seed,
        n_jobs=-1,
    ).fit(features, whole if whole.shape[1] > 1 else whole[:, 0])
    trees = [
        _as_arrays(tree, model.depth, features, values, mask * np.bincount(rows, minlength=len(mask))[:, None])
        for tree, rows in zip(forest.estimators_, forest.estimators_samples_, strict=True)
    ]
    columns, thresholds, leaves = (np.array(part, np.float32) for part in zip(*trees, strict=True))
    return columns, thresholds, leaves


def _as_arrays(tree: Any, depth: int, features: Floats, values: Floats, weights: Floats) -> Grown:
    """A full tree in heap order. A branch that ends early goes on with copies of its leaf."""
    structure, nodes = tree.tree_, np.zeros(1, int)
    for level in range(depth):
        parents = nodes[2**level - 1 :, None]
        children = np.hstack([structure.children_left[parents], structure.children_right[parents]])
        nodes = np.append(nodes, np.where(children < 0, parents, children))
    splits, leaves = np.split(nodes, [2**depth - 1])
    exact = structure.threshold[splits]
    # Rounded down, so that a float32 value falls on the same side as it does of the float64 threshold.
    thresholds = exact.astype(np.float32)
    thresholds = np.where(thresholds > exact, np.nextafter(thresholds, -np.inf), thresholds)

    totals, counts = np.zeros((2, structure.node_count, values.shape[1]))
    reached = tree.apply(features)
    np.add.at(totals, reached, values * weights)
    np.add.at(counts, reached, weights)
    overall = (totals.sum(axis=1) / counts.sum(axis=1).clip(1))[:, None]
    return structure.feature[splits].clip(0), thresholds, np.where(counts > 0, totals / counts.clip(1), overall)[leaves]
