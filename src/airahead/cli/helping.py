"""Help as plain text, which needs none of Rich's slow imports."""

from collections import defaultdict
from typing import Any

from typer import Typer
from typer.core import TyperCommand


def use_plain_help(app: Typer) -> None:
    """Call it once all commands are added. Typer would cut their summaries to one line."""
    app.rich_markup_mode = None
    for command in app.registered_commands:
        command.cls, command.short_help = _Command, command.callback.__doc__
    for group in app.registered_groups:
        assert group.typer_instance
        group.short_help = group.typer_instance.info.help
        use_plain_help(group.typer_instance)


class _Command(TyperCommand):
    """Typer's plain help has one list of options. This keeps their groups."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups = defaultdict(list)
        for parameter in self.get_params(ctx):
            if (record := parameter.get_help_record(ctx)) and parameter.param_type_name == "argument":
                groups["Arguments"].append((parameter.metavar, record[1]))
            elif record:
                groups[getattr(parameter, "rich_help_panel", None) or "Options"].append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)
