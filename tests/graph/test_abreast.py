import numpy as np
import pytest
from made_models import untrained

from airahead.graph.abreast import Abreast
from airahead.graph.graphs import Graph
from airahead.graph.tensors import placeholder

MODELS = ("auto", "pretrained", "seasonal", "wardana/cnn-lstm-spatial", "bekkar/cnn-lstm", "aceves/cnn2d")


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_the_same_with_its_cases_abreast(name):
    graph, random = untrained(name).graph, np.random.default_rng(0)
    abreast = Abreast(graph)
    for cases in (1, 5):
        inputs = {name: 20 * random.random((cases, *shape), np.float32) for name, shape in graph.inputs.items()}
        inputs |= {name: (values > 4).astype(np.float32) for name, values in inputs.items() if name.endswith("_mask")}
        expected, found = graph.evaluate(inputs), abreast.evaluate(inputs)
        for output in graph.outputs:
            np.testing.assert_allclose(found[output], expected[output], rtol=1e-3, atol=1e-2)


def test_no_input_output_or_array_that_a_view_still_shows_is_overwritten():
    x = placeholder("x", 2, 3)
    doubled, tripled = x * 2, x * 3
    graph = Graph.of(view=doubled.transpose(), later=doubled + 1, kept=tripled, after=tripled + 1, last=x + 5)
    inputs = {"x": np.ones((1, 2, 3), np.float32)}
    found = {name: values.mean() for name, values in Abreast(graph).evaluate(inputs).items()}
    assert found == {"view": 2, "later": 3, "kept": 3, "after": 4, "last": 6}
    assert (inputs["x"] == 1).all()
