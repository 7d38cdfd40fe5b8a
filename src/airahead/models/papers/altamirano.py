"""Altamirano-Astorga et al. (2024): a room's air-quality index without its own past."""

from collections.abc import Iterator
from dataclasses import replace

from airahead.graph import layers
from airahead.graph.tensors import Tensor, concat
from airahead.models.model import Model
from airahead.models.networks import Network
from airahead.models.papers.blocks import Study, dense_stack, recurrent_stack
from airahead.models.preparation import Prepared
from airahead.models.trees import Trees

_PREPARATION = {"window": "7d", "fill": "noise"}
STUDY = Study(
    "altamirano",
    "Altamirano-Astorga et al. (2024)",
    _PREPARATION | {"batch": 128, "steps": 1000},
    leaves_out=("iaq",),
)
_SPACE = {"stride": (1, 2, 3), "sampling": (1, 2), "batch": (128, 256, 512), "optimiser": ("adam", "sgd")}


def lstm02(data: Prepared, *, units: int = 64, dropout: float = 0.5) -> Network:
    return data.network(dense_stack(_lstm(data.window, units), [512], "relu", dropout))


def lstm05(data: Prepared, *, units: int = 64, dropout: float = 0.2) -> Network:
    return data.network(dense_stack(_lstm(data.window, units), [512, 256], "relu", dropout))


def dnn03(data: Prepared, *, units: int = 512) -> Network:
    """The paper's network has an output for each step; this is their mean."""
    return data.network(layers.dense(data.window, units, "relu").mean(-2))


def conv02(data: Prepared, *, filters: int = 16, kernel: int = 3) -> Network:
    return data.network(layers.conv(data.window, filters, (kernel,), "relu", padding="causal").max(-2))


def deep17(data: Prepared, *, units: int = 64) -> Network:
    plain = dense_stack(_lstm(data.window, units), [512], "relu")
    filtered = layers.conv(data.window, 32, (15,), "relu", padding="causal")
    branches = (plain, dense_stack(_lstm(filtered, units), [256, 128], "relu"))
    return data.network(dense_stack(concat(layers.dense(x, data.outputs) for x in branches), [256, 128], "relu"))


def tree(data: Prepared, *, depth: int = 3, criterion: str = "poisson") -> Trees:
    return Trees(data, 1, depth, criterion)


def forest(data: Prepared, *, trees: int = 30, depth: int = 3, criterion: str = "squared_error") -> Trees:
    return Trees(data, trees, depth, criterion)


def _lstm(x: Tensor, units: int) -> Tensor:
    return recurrent_stack(x, "lstm", [units], "tanh")


def models() -> Iterator[Model]:
    yield STUDY.model("lstm02", lstm02, "An LSTM of 64 units and a dense layer of 512.", _SPACE)
    yield STUDY.model("lstm05", lstm05, "An LSTM of 64 units and dense layers of 512 and 256.", _SPACE)
    yield STUDY.model("dnn03", dnn03, "A dense layer of 512 units on each step.", _SPACE)
    yield STUDY.model("deep17", deep17, "An LSTM beside a convolution and an LSTM, joined by dense layers.", _SPACE)
    yield STUDY.model("conv02", conv02, "One convolution of 16 filters, pooled over the window.", _SPACE)
    space = {"depth": (2, 3, 5, 8), "criterion": ("poisson", "squared_error")}
    for model in (
        STUDY.model("tree", tree, "A regression tree of depth 3 with Poisson splits.", space),
        STUDY.model("forest", forest, "A random forest of 30 trees of depth 3.", space | {"trees": (10, 30, 100)}),
    ):
        yield replace(model, fitted_by="sklearn", given=_PREPARATION)
