"""The models by name, and a user's own architecture by `module:function`."""

import importlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from airahead.errors import InputError
from airahead.graph.tensors import Tensor
from airahead.models.auto import auto
from airahead.models.baselines import climatology, persistence, seasonal
from airahead.models.networks import Network
from airahead.models.ridge import Ridge, ridge

Architecture = Callable[..., Tensor | Network | Ridge]
"""Takes a Layout; its keyword arguments are the model's own settings."""


@dataclass(frozen=True)
class Model:
    name: str
    architecture: Architecture
    is_network: bool = False
    """Trained by gradient descent, which needs the `train` extra."""
    fallbacks: tuple[Architecture, ...] = ()
    """Stand in for a target on which this model loses to persistence on held-back time."""

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.architecture) or "").partition("\n")[0]

    @property
    def settings(self) -> dict[str, object]:
        parameters = list(inspect.signature(self.architecture).parameters.values())[1:]
        return {parameter.name: parameter.default for parameter in parameters}


CATALOGUE = {
    model.name: model
    for model in (
        Model("auto", auto, is_network=True, fallbacks=(persistence, seasonal, climatology)),
        Model("persistence", persistence),
        Model("seasonal", seasonal),
        Model("climatology", climatology),
        Model("ridge", ridge),
    )
}


def names_architecture(name: str) -> bool:
    """Whether `--model` means something to fit, rather than a file."""
    module, _, function = name.partition(":")
    return name in CATALOGUE or (function.isidentifier() and all(map(str.isidentifier, module.split("."))))


def find_model(name: str) -> Model:
    if name in CATALOGUE:
        return CATALOGUE[name]
    if not names_architecture(name):
        raise InputError(
            f"--model {name}: neither a model's name nor a file. Choose from {', '.join(CATALOGUE)}, "
            "or give a file made by `airahead train`."
        )
    module, _, function = name.partition(":")
    # As `python -m` would, but last, so that no file in the folder can stand in for an installed package.
    sys.path.append(str(Path.cwd()))
    try:
        return Model(name, getattr(importlib.import_module(module), function), is_network=True)
    except (ImportError, AttributeError) as error:
        raise InputError(f"--model {name}: {error}. Give a function of a module in the current folder.") from error
    finally:
        sys.path.remove(str(Path.cwd()))
