"""A model's settings, as `--set` gives them."""

import math
from collections.abc import Sequence
from typing import Any

from airahead.errors import InputError


def converted(name: str, value: object, default: object) -> Any:
    """`value` as the type of the setting's default."""
    text = str(value).strip()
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


def check_choices(settings: object, **choices: Sequence[str]) -> None:
    for name, allowed in choices.items():
        if (value := getattr(settings, name)) not in allowed:
            raise InputError(f"--set {name}={value}: not one of the choices. Give {', '.join(allowed)}.")
