"""An exported file as a Forecaster. All that it needs beside the network travels inside the file, as packed JSON."""

import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from airahead.data.dependence import Dependence
from airahead.data.quantiles import LEVELS
from airahead.errors import InputError
from airahead.graph.backends import NUMPY, Array, Backend
from airahead.graph.graphs import Graph, Node, Weights
from airahead.models.exported.litert_steps import SATURATED
from airahead.models.exported.runner import Runner
from airahead.models.exported.runtimes import RUNNERS, open_runner
from airahead.models.forecaster import Forecaster
from airahead.models.layout import Layout

EXPORT_VERSION = 2
_LONGEST_DESCRIPTION = 64_000_000


@dataclass(frozen=True, eq=False)
class ExportedGraph(Graph):
    """Its nodes are the inputs and outputs alone; what lies between them is the runner's."""

    runner: Runner
    precision: str
    trained_parameters: int

    @classmethod
    def around(cls, runner: Runner, layout: Layout, precision: str, parameters: int) -> "ExportedGraph":
        targets = len(layout.targets)
        outputs: dict[str, tuple[int, ...]] = {
            "mean": (layout.leads, targets),
            "quantiles": (layout.leads, len(LEVELS), targets),
        }
        outputs |= {SATURATED: (1,)} if runner.saturates else {}
        nodes = (
            *(Node("exported", shape, True, (), {}) for shape in outputs.values()),
            *(Node("input", shape, True, (), {"name": name}) for name, shape in runner.inputs.items()),
        )
        return cls(nodes, {}, {name: at for at, name in enumerate(outputs)}, runner, precision, parameters)

    @property
    def parameters(self) -> int:
        return self.trained_parameters

    def evaluate(
        self, inputs: Mapping[str, Array], backend: Backend = NUMPY, weights: Weights | None = None
    ) -> dict[str, Array]:
        return self.runner.evaluate(inputs)


class ExportedForecaster(Forecaster):
    def save(self, path: str | os.PathLike[str]) -> None:
        raise InputError(f"{self.source}: an export cannot become a model file again. Copy the file itself.")


def packed(model: Forecaster, precision: str) -> bytes:
    """Small, since it counts against a device's flash."""
    # Only training reads the autocorrelation.
    slim = replace(model, layout=replace(model.layout, autocorrelation=()))
    header = {
        "format": EXPORT_VERSION,
        "precision": precision,
        "parameters": model.parameters,
        "model": slim.description,
        "dependence": {name: array.tolist() for name, array in asdict(model.dependence).items()},
    }
    return zlib.compress(json.dumps(header, separators=(",", ":")).encode(), 9)


def load_model(path: str | os.PathLike[str]) -> Forecaster:
    """A model file or, by its extension, an export."""
    path = Path(path)
    if path.suffix.lower() not in RUNNERS:
        return Forecaster.load(path)
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path, or make one with `airahead export`.")
    try:
        return _unpacked(open_runner(path), path)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error}). Check its permissions.") from error
    except (zlib.error, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path}: damaged, or not exported by airahead. Copy it again, or make a new one with `airahead export`."
        ) from error


def _unpacked(runner: Runner, path: Path) -> Forecaster:
    header = json.loads(zlib.decompressobj().decompress(runner.description, _LONGEST_DESCRIPTION))
    if header["format"] > EXPORT_VERSION:
        raise InputError(f"{path}: exported by a newer airahead. Upgrade airahead, or export it with this version.")
    layout = Layout.from_json(header["model"]["layout"])
    graph = ExportedGraph.around(runner, layout, header["precision"], header["parameters"])
    dependence = Dependence(**{name: np.array(values, np.float32) for name, values in header["dependence"].items()})
    return ExportedForecaster.described(header["model"], graph, dependence, str(path))
