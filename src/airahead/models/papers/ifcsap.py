"""The IFCsAP system's forecaster: an LSTM stack whose shape and starting weights a particle swarm chooses."""

from collections.abc import Iterator

from airahead.graph.starts import SCHEMES
from airahead.models.model import Model
from airahead.models.networks import Network
from airahead.models.papers.blocks import Study, recurrent_stack
from airahead.models.preparation import Prepared

STUDY = Study("ifcsap", "IFCsAP", {"window": "24", "batch": 64, "rate": 0.003, "steps": 3000})
_MOST_LAYERS = 8


def pso_lstm(data: Prepared, *, layers: int = 1, units: int = 64, activation: str = "tanh") -> Network:
    if layers > _MOST_LAYERS:
        raise ValueError(f"{layers} layers are more than {_MOST_LAYERS}")
    return data.network(recurrent_stack(data.window, "lstm", [units] * layers, activation))


def models() -> Iterator[Model]:
    space = {
        "layers": (1, 2, 3),
        "units": (8, 16, 24, 32, 48, 64, 96, 128),
        "activation": ("tanh", "sigmoid", "relu"),
        "start": SCHEMES,
    }
    yield STUDY.model("pso-lstm", pso_lstm, "An LSTM stack, to be shaped by `airahead tune --search pso`.", space)
