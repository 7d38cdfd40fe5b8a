"""Fitting the ridge model in closed form."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor
from airahead.models.batches import run
from airahead.models.ridge import Ridge
from airahead.threads import on_all_cores
from airahead.training.split import Part

_MOST_CASES = 20_000
_PENALTIES = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10])
_Doubles = NDArray[np.float64]


def solve(model: Ridge, fitted: Part, held: Part, random: np.random.Generator) -> Tensor:
    """Each lead and target is fitted on the cases where it was measured, with the penalty that held-back time likes."""
    residual = model.residual
    graph = Graph.of(features=model.features, residual=residual.values, mask=residual.mask)

    def design(part: Part) -> list[NDArray[Any]]:
        sample = part.sample(_MOST_CASES, random)
        outputs = run(graph, sample.cases, sample.origins, sample.stations)
        features, values, mask = (outputs[name].reshape(len(sample.origins), -1) for name in graph.outputs)
        return [np.pad(features, ((0, 0), (0, 1)), constant_values=1), values, mask]

    features, values, mask = design(fitted)
    features, targets = features.astype(float), len(model.layout.targets)
    moments = features.T @ values
    columns = [slice(target, None, targets) for target in range(targets)]
    by_target = on_all_cores(lambda own: _paths(features, mask[:, own].T > 0, moments[:, own]), columns)
    paths = np.stack(by_target, -1, dtype=np.float32).reshape(len(_PENALTIES), *moments.shape)

    features, values, mask = design(held)
    errors = np.array([(np.abs(features @ path - values) * mask).sum(axis=0, dtype=float) for path in paths])
    # Neighbouring leads want alike penalties, and one lead's held-back errors are too few to choose by.
    errors = errors.reshape(len(paths), len(model.knots), -1)
    lead = np.log(np.array(model.knots) + 2.0)
    chosen = (np.exp(-2 * (lead[:, None] - lead) ** 2) @ errors).argmin(axis=0).ravel()
    solution = paths[chosen, :, np.arange(len(chosen))].T
    return model.forecast(solution[:-1], solution[-1])


def _paths(features: _Doubles, measured: NDArray[np.bool_], moments: _Doubles) -> _Doubles:
    """One target's `[penalty, feature, lead]`. `measured` is `[lead, case]`.

    From one lead to the next few cases come or go, so each Gram matrix is the one before with those put right.
    """
    gram, before = np.zeros((len(moments),) * 2), np.zeros(len(features), bool)
    paths = np.empty((len(_PENALTIES), *moments.shape))
    for lead, now in enumerate(measured):
        come, gone = features[now & ~before], features[before & ~now]
        gram, before = gram + come.T @ come - gone.T @ gone, now
        strengths, axes = np.linalg.eigh(gram)
        paths[..., lead] = moments[:, lead] @ axes / (strengths + _PENALTIES[:, None] * max(now.sum(), 1)) @ axes.T
    return paths
