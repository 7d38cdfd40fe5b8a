"""The optional installs, and the one line that says how to get a missing one."""

from importlib.util import find_spec
from typing import Literal

from airahead.errors import InputError

Extra = Literal["train", "export", "serve", "ray"]


def is_installed(*packages: str) -> bool:
    """Without importing them, which is slow."""
    return all(map(find_spec, packages))


def install_command(extra: Extra) -> str:
    return f"pip install 'airahead[{extra}]'"


def lacking(task: str, extra: Extra) -> str:
    return f"{task} needs an extra: {install_command(extra)}."


def require(task: str, extra: Extra, *packages: str) -> None:
    """`packages` are those of the extra that the task imports."""
    if not is_installed(*packages):
        raise InputError(lacking(task, extra))
