"""Aceves-Fernández et al.: small CNNs for hourly PM10 in Mexico City, and their bagged ensemble."""

from collections.abc import Iterator
from dataclasses import replace

from airahead.graph import layers
from airahead.graph.tensors import Tensor
from airahead.models.model import Ensemble, Model, Recipe
from airahead.models.networks import Network
from airahead.models.papers.blocks import Study
from airahead.models.preparation import Prepared

STUDY = Study(
    "aceves",
    "Aceves-Fernández et al.",
    {"window": "50", "scaling": "zscore", "batch": 32, "steps": 4000},
)
ACTIVATIONS = ("linear", "relu", "sigmoid", "softplus")
_KERNELS = tuple(range(2, 8))
_DROPOUT = 0.15


def mlp(data: Prepared, *, units: int = 20, activation: str = "linear") -> Network:
    return data.network(layers.dense(data.window.reshape(-1), units, activation))


def cnn1d(data: Prepared, *, kernel: int = 3, filters: int = 8, units: int = 20, activation: str = "linear") -> Network:
    return _head(data, layers.conv(data.window, filters, (kernel,), activation), units, activation)


def cnn1d_2(
    data: Prepared, *, kernel: int = 2, kernel2: int = 4, filters: int = 8, units: int = 20, activation: str = "linear"
) -> Network:
    first = layers.conv(data.window, filters, (kernel,), activation)
    return _head(data, layers.conv(first, filters, (kernel2,), activation), units, activation)


def cnn2d(
    data: Prepared, *, kernel: int = 50, across: int = 0, filters: int = 8, units: int = 20, activation: str = "linear"
) -> Network:
    """The kernel spans `kernel` steps and `across` inputs; 0 is three of them, or all if they are fewer."""
    size = kernel, across or min(3, data.window.shape[1])
    return _head(data, layers.conv(data.window.expand(-1), filters, size, activation), units, activation)


def _head(data: Prepared, x: Tensor, units: int, activation: str) -> Network:
    return data.network(layers.dropout(layers.dense(x.reshape(-1), units, activation), _DROPOUT))


def models() -> Iterator[Recipe]:
    activations = {"activation": ACTIVATIONS}
    singles = (
        STUDY.model(
            "mlp", mlp, "One hidden layer on the flat window.", activations | {"units": tuple(range(2, 21, 2))}
        ),
        STUDY.model(
            "cnn1d", cnn1d, "One convolution along time, and a dense layer.", activations | {"kernel": _KERNELS}
        ),
        STUDY.model(
            "cnn1d-2",
            cnn1d_2,
            "Two convolutions along time, and a dense layer.",
            activations | {"kernel": _KERNELS, "kernel2": _KERNELS},
        ),
        STUDY.model(
            "cnn2d",
            cnn2d,
            "One convolution over time and inputs, and a dense layer.",
            activations | {"kernel": (10, 20, 30, 40, 50), "across": _KERNELS},
        ),
    )
    yield from singles
    members = tuple(_variant(model, activation) for model in singles for activation in ACTIVATIONS)
    description = "The mean of those four with each of four activations, after backward elimination."
    yield Ensemble("aceves/bagging", members, description, STUDY.source)


def _variant(model: Model, activation: str) -> Model:
    return replace(model.with_settings({"activation": activation}), name=f"{model.name}[activation={activation}]")
