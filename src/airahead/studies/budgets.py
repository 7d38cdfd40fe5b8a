"""How much of a paper's grid is run."""

from enum import StrEnum
from typing import TypeVar

from airahead.errors import InputError

_T = TypeVar("_T")


class Budget(StrEnum):
    QUICK = "quick"
    """A few minutes, to see that everything works."""
    STANDARD = "standard"
    PAPER = "paper"
    """The full grid at the paper's epochs."""

    @classmethod
    def named(cls, name: str) -> "Budget":
        try:
            return cls(name)
        except ValueError:
            raise InputError(f"--budget {name}: not one of the choices. Give {', '.join(cls)}.") from None

    def pick(self, *, quick: _T, standard: _T, paper: _T) -> _T:
        return {Budget.QUICK: quick, Budget.STANDARD: standard, Budget.PAPER: paper}[self]
