"""Fitting the ridge model in closed form."""

import numpy as np

from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor
from airahead.models.batches import run
from airahead.models.ridge import Ridge
from airahead.training.split import Part

_MOST_CASES = 20_000
_PENALTIES = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10])


def solve(model: Ridge, fitted: Part, held: Part, random: np.random.Generator) -> Tensor:
    """Each lead and target is fitted on the cases where it was measured, with the penalty that held-back time likes."""
    residual = model.residual
    graph = Graph.of(features=model.features, residual=residual.values, mask=residual.mask)

    def design(part: Part) -> list[np.typing.NDArray[np.float64]]:
        sample = part.sample(_MOST_CASES, random)
        outputs = run(graph, sample.cases, sample.origins, sample.stations)
        features, values, mask = (outputs[name].reshape(len(sample.origins), -1) for name in graph.outputs)
        return [np.pad(features, ((0, 0), (0, 1)), constant_values=1).astype(float), values, mask]

    features, values, mask = design(fitted)
    gram, moments = features.T @ features, features.T @ values
    paths = np.empty((len(_PENALTIES), *moments.shape))
    for output, measured in enumerate(mask.T > 0):
        # Whichever of the measured and the unmeasured rows are fewer give this output's Gram matrix.
        few = measured.mean() < 0.5
        rows = features[measured == few]
        strengths, axes = np.linalg.eigh(rows.T @ rows if few else gram - rows.T @ rows)
        shrunk = moments[:, output] @ axes / (strengths + _PENALTIES[:, None] * max(measured.sum(), 1))
        paths[:, :, output] = shrunk @ axes.T

    features, values, mask = design(held)
    errors = np.array([(np.abs(features @ path - values) * mask).sum(axis=0) for path in paths])
    # Neighbouring leads want alike penalties, and one lead's held-back errors are too few to choose by.
    errors = errors.reshape(len(paths), len(model.knots), -1)
    lead = np.log(np.array(model.knots) + 2.0)
    chosen = (np.exp(-2 * (lead[:, None] - lead) ** 2) @ errors).argmin(axis=0).ravel()
    solution = paths[chosen, :, np.arange(len(chosen))].T.astype(np.float32)
    return model.forecast(solution[:-1], solution[-1])
