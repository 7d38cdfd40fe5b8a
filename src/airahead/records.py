"""Dataclasses that are quick to define.

A frozen dataclass compiles six methods when its module is imported, and a forecast imports a hundred such classes.
A record compiles only `__init__`. It is frozen to the type checker, and so is for the package's own values; the
public results are frozen dataclasses.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform, overload

_Class = TypeVar("_Class", bound=type)


@overload
def record(cls: _Class, /) -> _Class: ...
@overload
def record(*, eq: bool) -> Callable[[_Class], _Class]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: Any = None, /, *, eq: bool = True) -> Any:
    """As `@dataclass(frozen=True, eq=eq)`."""
    if cls is None:
        return partial(record, eq=eq)
    cls.__doc__ = cls.__doc__ or cls.__name__  # Or `dataclass` would make one up, slowly.
    dataclass(cls, repr=False, eq=False)
    if "__repr__" not in vars(cls):
        cls.__repr__ = _spelled
    if eq:
        key = attrgetter("__class__", *(one.name for one in fields(cls) if one.compare))
        cls.__eq__ = lambda self, other: key(self) == key(other) if type(other) is type(self) else NotImplemented
        cls.__hash__ = lambda self: hash(key(self))
    return cls


def _spelled(value: Any) -> str:
    shown = (f"{one.name}={getattr(value, one.name)!r}" for one in fields(value) if one.repr)
    return f"{type(value).__qualname__}({', '.join(shown)})"
