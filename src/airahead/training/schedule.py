"""The settings of a network's training."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from airahead.errors import InputError
from airahead.models.catalogue import Model


@dataclass(frozen=True)
class Schedule:
    members: int = 4
    """Networks trained from different seeds; their forecasts are averaged."""
    steps: int = 2000
    """The most updates for each; training stops sooner once the held-back loss stops falling."""
    batch: int = 64
    rate: float = 0.003
    decay: float = 0.1
    thin: int = 12
    ema: float = 0.995


def all_settings(model: Model) -> dict[str, object]:
    """What `--set` takes for this model, with the defaults."""
    return (asdict(Schedule()) if model.is_network else {}) | model.settings


def split_settings(model: Model, given: Mapping[str, object]) -> tuple[dict[str, Any], Schedule]:
    """The architecture's settings and the training's, each converted to its default's type."""
    defaults = all_settings(model)
    if unknown := [name for name in given if name not in defaults]:
        raise InputError(f"--set {unknown[0]}: {model.name} has no such setting. Choose from {', '.join(defaults)}.")
    values = {name: _converted(name, str(value), defaults[name]) for name, value in given.items()}
    own = {name: values.pop(name) for name in list(values) if name in model.settings}
    return own, Schedule(**values)


def _converted(name: str, text: str, default: object) -> Any:
    if isinstance(default, bool):
        if text.lower() not in ("true", "false"):
            raise InputError(f"--set {name}={text}: give true or false.")
        return text.lower() == "true"
    if not isinstance(default, int | float):
        return text
    least = 1 if isinstance(default, int) and default > 0 else 0
    try:
        if least <= (number := type(default)(text)) < math.inf:
            return number
    except ValueError:
        pass
    kind = "a whole number" if isinstance(default, int) else "a number"
    raise InputError(f"--set {name}={text}: give {kind} of {least} or more; the default is {default}.")
