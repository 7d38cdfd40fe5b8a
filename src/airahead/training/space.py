"""Space: the values that a search may give each of a model's settings."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.models.model import Ensemble, Recipe
from airahead.models.settings import converted
from airahead.records import record

Point = dict[str, Any]
"""A value for each setting of a space."""


@record
class Space:
    values: Mapping[str, tuple[Any, ...]]

    @classmethod
    def of(cls, model: Recipe, fixed: Mapping[str, object], vary: Mapping[str, str | Sequence[object]]) -> "Space":
        """The settings in `vary`; without any, the model's own space less those that are `fixed`."""
        if both := [name for name in vary if name in fixed]:
            raise InputError(f"--vary {both[0]}: --set fixes it too. Give it to only one of the two.")
        own = {name: values for name, values in _own_space(model).items() if name not in fixed}
        space = cls({name: _values(model, name, values) for name, values in (vary or own).items()})
        if space.size < 2:
            raise InputError(
                f"Nothing to try: the settings of {model.name} make 1 combination, and a search needs 2 or more. "
                f"Give --vary NAME=A,B for any of {listed(list(model.settings), 30)}, or use `airahead train`."
            )
        return space

    @property
    def size(self) -> int:
        return math.prod(map(len, self.values.values()))

    def points(self) -> Iterator[Point]:
        return (dict(zip(self.values, values, strict=True)) for values in product(*self.values.values()))

    def is_ordered(self, name: str) -> bool:
        """Whether neighbouring values are alike, as numbers and lengths of time are and names are not."""
        return all(str(value)[:1].isdecimal() for value in self.values[name])


def spell(point: Point) -> str:
    return ", ".join(f"{name}={value}" for name, value in point.items())


def _own_space(model: Recipe) -> dict[str, tuple[Any, ...]]:
    """An ensemble has its members' spaces, less any setting that tells them apart, since it would go to them all."""
    space = {name: values for part in (*model.members, model) for name, values in part.space.items()}
    bracketed = {name for member in model.members for name in re.findall(r"(\w+)\s*=", member.name)}
    shared = {
        name: values
        for name, values in space.items()
        if name not in bracketed and len({part.settings[name] for part in model.members if name in part.settings}) < 2
    }
    return shared or ({"eliminate": (True, False)} if isinstance(model, Ensemble) else {})


def _values(model: Recipe, name: str, given: str | Sequence[object]) -> tuple[Any, ...]:
    """Each once and typed like the setting; numbers in rising order."""
    if name not in model.settings:
        raise InputError(f"--vary {name}: {model.name} has no such setting. Choose from {', '.join(model.settings)}.")
    texts = [text for text in given.split(",") if text.strip()] if isinstance(given, str) else given
    try:
        values = tuple(dict.fromkeys(converted(name, text, model.settings[name]) for text in texts))
    except InputError as error:
        raise InputError(str(error).replace("--set", "--vary", 1)) from None
    if not values:
        raise InputError(f"--vary {name}: has no values. Give them with commas between them.")
    return values if isinstance(values[0], str) else tuple(sorted(values))
