"""The command that gives an air-quality index of measurements."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import airahead
from airahead.cli.options import Data, data_options, taking
from airahead.cli.terminal import progress_bar, say
from airahead.errors import InputError

IndexName = Annotated[
    str | None,
    typer.Option("--index", metavar="NAME", help="us, cn (also cn-2026, cn-2012), eu, uk, in, mx or bosch."),
]


@taking(data_options)
def aqi(
    data: Data,
    index: IndexName = "us",
    period: Annotated[
        str | None, typer.Option(metavar="hour|day", help="Write only these rows. Default: both.")
    ] = None,
    outputs: Annotated[
        list[Path] | None, typer.Option("-o", "--output", metavar="FILE", help=".csv, .parquet or .json. Repeatable.")
    ] = None,
    **arguments: Any,
) -> None:
    """Give the air-quality index of what was measured, by hour and by day."""
    from airahead.api.outputs import TABLE_SUFFIXES, check_outputs
    from airahead.cli.views.air_quality import show_air_quality

    if period not in (None, "hour", "day"):
        raise InputError(f"--period {period}: no such period. Give hour or day, or leave it out for both.")
    check_outputs(outputs or [], TABLE_SUFFIXES, data, arguments)
    with progress_bar() as progress:
        progress("Reading", 0)
        result = airahead.aqi(data, index or "", **arguments)
    none = result.daily.clear()
    written = {"hour": replace(result, daily=none), "day": replace(result, hourly=none), None: result}[period]
    for path in outputs or []:
        airahead.write(written, path)
    show_air_quality(result)
    say(*[""] * bool(outputs), *(f"Wrote {path}: {written.table.height:,} rows." for path in outputs or []))
