"""The studies by name."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from airahead.errors import InputError
from airahead.report.findings import Findings
from airahead.studies.lab import Lab
from airahead.studies.needs import Need

NAMES = ("wardana", "bekkar", "altamirano", "ifcsap", "aceves")


@dataclass(frozen=True)
class Study:
    title: str
    source: str
    """The paper's authors and year."""
    needs: tuple[Need, ...]
    """Looked for before any work begins."""
    run: Callable[[Lab], Findings]


def find_study(name: str) -> Study:
    if name not in NAMES:
        raise InputError(f"{name}: no such study. Choose from {', '.join(NAMES)}.")
    study: Study = import_module(f"{__package__}.{name}").STUDY
    return study
