"""Typer without its slow imports: Rich for the help, and Pydantic for arguments that need no checking."""

import os
from collections import defaultdict
from collections.abc import Callable
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

from typer import Typer
from typer.core import TyperCommand

_AS_TYPED = (str, str | None, list[str], list[str] | None)
_PATHS = (Path, Path | None, list[Path] | None)


def make_plain(app: Typer) -> None:
    """Call it once all commands are added. Typer would cut their summaries to one line."""
    app.rich_markup_mode = None
    # Without a default, Pydantic would be asked about every --help that was not typed.
    no_help = {"default_map": {"help": False}}
    app.info.context_settings = (app.info.context_settings or {}) | no_help
    for command in app.registered_commands:
        command.context_settings = no_help
        command.cls, command.short_help = _Command, command.callback.__doc__
    for group in app.registered_groups:
        assert group.typer_instance
        group.short_help = group.typer_instance.info.help
        make_plain(group.typer_instance)


def narrowed(app: Typer, word: str | None) -> Typer:
    """With only the command that `word` names, if it names one. Typer prepares them all before it runs any."""
    narrow = copy(app)
    narrow.registered_commands = [c for c in app.registered_commands if c.callback and c.callback.__name__ == word]
    narrow.registered_groups = [group for group in app.registered_groups if group.name == word]
    return narrow if narrow.registered_commands or narrow.registered_groups else app


class _Command(TyperCommand):
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        kinds = get_type_hints(self.callback)
        for parameter in self.params:
            value_of = partial(_value, kinds[str(parameter.name)], parameter.process_value, parameter)
            parameter.process_value = value_of  # type: ignore[method-assign]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Typer's plain help has one list of options. This keeps their groups."""
        groups = defaultdict(list)
        for parameter in self.get_params(ctx):
            if (record := parameter.get_help_record(ctx)) and parameter.param_type_name == "argument":
                groups["Arguments"].append((parameter.metavar, record[1]))
            elif record:
                groups[getattr(parameter, "rich_help_panel", None) or "Options"].append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def _value(kind: object, checked: Callable[[Any, Any], Any], parameter: Any, ctx: Any, given: Any) -> Any:
    """Typer still converts each number that was typed, and words every refusal."""
    if not parameter.required and given is parameter.default:
        return given
    is_one = isinstance(given, str)
    words = [given] if is_one else given if isinstance(given, list | tuple) else []
    if words and kind in _AS_TYPED:
        return given if is_one else list(words)
    if words and kind in _PATHS and all(os.access(word, os.R_OK) or not os.access(word, os.F_OK) for word in words):
        return Path(given) if is_one else list(map(Path, words))
    return checked(ctx, given)
