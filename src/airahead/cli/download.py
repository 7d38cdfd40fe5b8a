"""The commands that download data, one for each service."""

from pathlib import Path
from typing import Annotated, Any

import typer

import airahead
from airahead.cli.terminal import progress_bar, say

download = typer.Typer(
    help="Fetch readings or weather from a public service.",
    epilog="Example: airahead download openaq --place Leeds -o leeds.csv",
    no_args_is_help=True,
)


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


Text = str | None
Output = Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help=".csv, .parquet or .json")]
Place = Annotated[Text, _option("--place", "NAME", "As in 'Leeds, GB'. Looked up at Open-Meteo.")]
Near = Annotated[Text, _option("--near", "LAT,LON", "A point, in decimal degrees.")]
Stations = Annotated[Text, _option("--stations", "FILE", "A stations table, or readings with coordinates.")]
Start = Annotated[Text, _option("--from", "TIME", "A date, a time, or 30d for that long ago. Default: 90 days.")]
End = Annotated[Text, _option("--to", "TIME", "The last day, or the end. Default: now.")]
Zone = Annotated[Text, _option("--timezone", "ZONE", "The local clock, if not the one that the service names.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Ask again for what the cache has.")]
_USUAL_KIND = "Default: history with --from or --to, else forecast."


@download.command(epilog="Example: airahead download openaq --place Leeds --from 2025-01-01 -o leeds.csv")
def openaq(
    output: Output,
    place: Place = None,
    near: Near = None,
    radius: Annotated[
        Text, _option("--radius", "DISTANCE", "Around --place or --near. Default and most: 25km.")
    ] = None,
    bbox: Annotated[Text, _option("--bbox", "W,S,E,N", "A box, in decimal degrees.")] = None,
    location: Annotated[list[str] | None, _option("--location", "ID", "OpenAQ's id of a station. Repeatable.")] = None,
    start: Start = None,
    end: End = None,
    variables: Annotated[Text, _option("--variables", "NAMES", "As in pm25,o3. Default: all known ones.")] = None,
    monitors: Annotated[bool, typer.Option("--monitors", help="Reference monitors only, no low-cost sensors.")] = False,
    timezone: Zone = None,
    fresh: Fresh = False,
) -> None:
    """Hourly readings of the world's stations. Needs OPENAQ_API_KEY."""
    _run("openaq", **locals())


@download.command(epilog="Example: airahead download open-meteo --stations leeds.csv -o weather.csv")
def open_meteo(
    output: Output,
    place: Place = None,
    near: Near = None,
    stations: Stations = None,
    kind: Annotated[Text, _option("--kind", "KIND", f"history, forecast or past-forecasts. {_USUAL_KIND}")] = None,
    start: Start = None,
    end: End = None,
    horizon: Annotated[Text, _option("--horizon", "SPAN", "How far past forecasts must reach. Default: 48h.")] = None,
    timezone: Zone = None,
    fresh: Fresh = False,
) -> None:
    """The weather that came, its forecast, or past forecasts. Free for non-commercial use."""
    _run("open-meteo", **locals())


@download.command(epilog="Example: airahead download openweather --near 53.8,-1.55 -o weather.csv")
def openweather(
    output: Output,
    place: Place = None,
    near: Near = None,
    stations: Stations = None,
    kind: Annotated[Text, _option("--kind", "KIND", f"history, forecast or pollution. {_USUAL_KIND}")] = None,
    start: Start = None,
    end: End = None,
    timezone: Zone = None,
    fresh: Fresh = False,
) -> None:
    """The weather that came, its forecast, or modelled air pollution. Needs OPENWEATHER_API_KEY."""
    _run("openweather", **locals())


@download.command(epilog="Example: airahead download beijing -o beijing.parquet")
def beijing(output: Output, fresh: Fresh = False) -> None:
    """Four years of Beijing's twelve stations, with weather, from the UCI repository."""
    _run("beijing", **locals())


def _run(service: str, output: Path, **arguments: Any) -> None:
    from airahead.cli.views import show_notes
    from airahead.report.wording import counted

    with progress_bar() as progress:
        result = airahead.download(service, output, progress=progress, **arguments)
    table = result.table
    rows = counted(table.height, "forecast value" if "issued" in table.columns else "reading")
    first, last = (f"{time:%Y-%m-%d %H:%M}" for time in table["time"].sort().gather([0, -1]))
    say(f"Wrote {output}: {rows} at {counted(table['station'].n_unique(), 'station')}, {first} to {last} UTC.")
    show_notes(result.notes)
    say("", result.credit)
