"""The models by name, a user's own architecture by `module:function`, and ensembles as `first+second`."""

import importlib
import re
import sys
from dataclasses import replace
from pathlib import Path

from airahead.errors import InputError
from airahead.models.auto import auto
from airahead.models.baselines import climatology, persistence, seasonal
from airahead.models.model import Ensemble, Model, Recipe
from airahead.models.papers import aceves, altamirano, bekkar, ifcsap, wardana
from airahead.models.pretrained import Start, pretrained
from airahead.models.ridge import ridge

_AUTO = Model(
    "auto",
    auto,
    description="The pretrained network, fine-tuned and joined by networks of its own as the history grows.",
    given={
        "members": 2,
        "uses": 2,
        "rate": 0.002,
        "weight_decay": 0.45,
        "withhold": True,
        "pretrained": True,
        "holidays": "auto",
    },
    fallbacks=(persistence, seasonal, climatology),
    space={"width": (48, 96, 160), "decoder": (32, 64, 96), "dropout": (0.05, 0.1, 0.2), "rate": (0.001, 0.002)},
    start=Start(),
    grows=True,
)
_SMALL = replace(
    _AUTO,
    name="auto-small",
    description="The best single one of auto's networks, on a week's window: for microcontrollers.",
    given={**_AUTO.given, "members": 1, "steps": 4000, "width": 56},
    start=Start(periods=7, blends=False),
)
_WINDOWS = {"window": ("2d", "7d", "14d")}
CATALOGUE: dict[str, Recipe] = {
    model.name: model
    for model in (
        _AUTO,
        _SMALL,
        Model(
            "pretrained",
            pretrained,
            "numpy",
            "The shipped network as it is: needs no training.",
            given={"holidays": "auto"},
            start=Start(),
        ),
        Model("persistence", persistence, "numpy", "The last reading, repeated."),
        Model("seasonal", seasonal, "numpy", "The last reading at the same time of day (of week, for daily data)."),
        Model(
            "climatology", climatology, "numpy", "The last four weeks' mean at the same time of day.", space=_WINDOWS
        ),
        Model(
            "ridge", ridge, "numpy", "Ridge regression on the past, the neighbours and the calendar.", space=_WINDOWS
        ),
        *(model for study in (wardana, bekkar, altamirano, aceves, ifcsap) for model in study.models()),
    )
}
_MEMBER = re.compile(r"\s*([^\[\]\s]+)\s*(?:\[([^\[\]]*)\])?\s*")
_FUNCTION = re.compile(r"([^\W\d][\w.]*):([^\W\d]\w*)")


def find_model(name: str) -> Recipe:
    """Each member of an ensemble may bring settings: `ridge+aceves/mlp[units=4,activation=relu]`."""
    # A plus within brackets belongs to a number.
    found = [_member(part) for part in re.split(r"\+(?![^\[]*\])", name)]
    if len(found) == 1:
        return found[0]
    members = {member.name: member for model in found for member in model.members}
    return Ensemble(name, tuple(members.values()))


def _member(text: str) -> Recipe:
    match = _MEMBER.fullmatch(text)
    name, settings = match.groups() if match else (text, None)
    if function := _FUNCTION.fullmatch(name):
        model: Recipe = _imported(*function.groups())
    elif name in CATALOGUE:
        model = CATALOGUE[name]
    else:
        family = [known for known in CATALOGUE if "/" in known and known.split("/")[0] == name.split("/")[0].lower()]
        known = family or dict.fromkeys(re.sub("/.*", "/...", known) for known in CATALOGUE)
        raise InputError(
            f"--model {name}: neither a model's name nor a file. Choose from {', '.join(known)}, "
            "or give a file made by `airahead train`."
        )
    if not settings:
        return model
    pairs = (entry.partition("=") for entry in settings.split(","))
    return replace(model.with_settings({key.strip(): value for key, _, value in pairs}), name=f"{name}[{settings}]")


def _imported(module: str, function: str) -> Model:
    # As `python -m` would, but last, so that no file in the folder can stand in for an installed package.
    sys.path.append(str(Path.cwd()))
    try:
        return Model(f"{module}:{function}", getattr(importlib.import_module(module), function), source="your own")
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"--model {module}:{function}: {error}. Give a function of a module in the current folder."
        ) from error
    finally:
        sys.path.remove(str(Path.cwd()))
