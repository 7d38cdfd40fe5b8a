import numpy as np
import pytest
from made_models import untrained

from airahead.exporting.simplifying import simplified
from airahead.exporting.windows import plausible, with_gaps

PEERS = ("bearings", "peers", "peers_mask", "neighbours", "neighbours_mask")


@pytest.mark.parametrize("absent", [(), PEERS])
@pytest.mark.parametrize("name", ["auto-small", "bekkar/cnn-lstm", "wardana/cnn-gru-spatial", "ifcsap/pso-lstm"])
def test_a_simplified_graph_is_the_same_function_with_absent_inputs_as_zeros(name, absent):
    model, random = untrained(name), np.random.default_rng(0)
    cases = with_gaps(plausible(model.layout, model.graph.inputs, 8, random), random)
    graph = simplified(model.graph, absent)
    assert set(graph.inputs) == set(model.graph.inputs) - set(absent)
    assert not {node.operation for node in graph.nodes} & {"dropout", "thin", "linear", "noise", "standardise"}
    expected = model.graph.evaluate({name: array * (name not in absent) for name, array in cases.items()})
    found = graph.evaluate({name: cases[name] for name in graph.inputs})
    np.testing.assert_allclose(found["quantiles"], expected["quantiles"], rtol=1e-4, atol=1e-3)
