"""The `serve` command, and those that look after its store."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import airahead
from airahead.cli.options import Data, data_options, taking
from airahead.cli.terminal import say
from airahead.errors import InputError
from airahead.extras import require

if TYPE_CHECKING:
    from airahead.service.config import Config
    from airahead.service.core import Service

serve = typer.Typer(
    help="Take live readings in, and give forecasts, alerts and a dashboard out.",
    epilog="Example: airahead serve --config airahead.toml",
    subcommand_metavar="[COMMAND]",
)

ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="The settings, as TOML.")]
State = Annotated[
    Path | None, typer.Option("--state", metavar="DIR", help="The store's folder. Default: airahead-state.")
]
Since = Annotated[str | None, typer.Option(metavar="TIME", help="Default: the first reading.")]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Exclusive. Default: after the last.")]


def require_extra() -> None:
    require("The service", "serve", "apprise", "fastapi", "paho", "prometheus_client", "pydantic", "serial", "uvicorn")


def settings_of(context: typer.Context, config: Path | None, state: Path | None) -> "Config":
    """--config and --state may stand before a subcommand or after it."""
    require_extra()
    from airahead.service.config import Config, read_config

    config, state = config or context.obj["config"], state or context.obj["state"]
    settings = read_config(config) if config else Config()
    return settings.model_copy(update={"state": state or settings.state})


def store_of(settings: "Config") -> Path:
    from airahead.service.store.database import FILE_NAME

    if not (settings.state / FILE_NAME).exists():
        raise InputError(f"{settings.state}: holds no store. Give the service's --config or --state.")
    return settings.state / FILE_NAME


def _opened(settings: "Config") -> "Service":
    from airahead.service.clock import Clock
    from airahead.service.core import Service

    return Service(settings, Clock())


@serve.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    config: ConfigFile = None,
    state: State = None,
    port: Annotated[int | None, typer.Option(metavar="N", min=0, max=65535, help="Default: 8000.")] = None,
    weather: Annotated[
        str | None, typer.Option(metavar="FILE", help="Weather forecasts, or open-meteo or openweather to poll.")
    ] = None,
    stdin: Annotated[
        str | None, typer.Option(metavar="STATION", help="Read this station's lines from standard input.")
    ] = None,
) -> None:
    context.obj = {"config": config, "state": state}
    if context.invoked_subcommand:
        return
    from airahead.service.interpreter import tune_polars

    tune_polars()
    settings = settings_of(context, config, state)
    from airahead.service.assembly import assemble
    from airahead.service.clock import Clock
    from airahead.service.config import checked_config
    from airahead.service.intake.settings import Serial
    from airahead.service.process import run

    given = {
        "http": settings.http if port is None else settings.http.model_copy(update={"port": port}),
        "weather": checked_config({"weather": weather}).weather or settings.weather,
        "serial": (*settings.serial, Serial(port="-", station=stdin)) if stdin else settings.serial,
    }
    run(assemble(settings.model_copy(update=given), Clock()))


@serve.command(epilog="Example: airahead serve link --state /var/lib/airahead")
def link(context: typer.Context, config: ConfigFile = None, state: State = None) -> None:
    """Print a link that signs a browser in. It lasts an hour."""
    store_of(settings := settings_of(context, config, state))
    service = _opened(settings)
    if service.database.setting("token") not in (None, service.credentials.fingerprint):
        raise InputError("The service was started with another token. Set AIRAHEAD_TOKEN as it has it, or restart it.")
    say(service.credentials.link(service.address))


@serve.command(epilog="Example: airahead serve secret balcony")
def secret(
    context: typer.Context,
    station: Annotated[str, typer.Argument(metavar="STATION")],
    revoke: Annotated[bool, typer.Option("--revoke", help="End its secret, and make no new one.")] = False,
    config: ConfigFile = None,
    state: State = None,
) -> None:
    """Print an address at which a device can write to one station, in the place of that station's last."""
    store_of(settings := settings_of(context, config, state))
    from airahead.service.intake.scalars import checked_name
    from airahead.service.store.devices import DEVICE_PATH, DeviceStore

    service = _opened(settings)
    devices, station = DeviceStore(service.database), service.station_called(checked_name(station, "station"))
    if not revoke:
        say(f"{service.address}{DEVICE_PATH}{devices.issue(station)}")
    elif devices.revoke(station):
        say(f"The secret of {station} no longer works.")
    else:
        raise InputError(f"{station} has no secret.")


@serve.command("import", epilog="Example: airahead serve import exports/ --config airahead.toml")
@taking(data_options)
def import_history(
    context: typer.Context, data: Data, config: ConfigFile = None, state: State = None, **arguments: Any
) -> None:
    """Add history from files to the store, also while the service runs."""
    settings = settings_of(context, config, state)
    from airahead.cli import views
    from airahead.service.intake.sources.history import add_history

    if arguments.pop("step"):
        raise InputError("--step: readings are stored as they are. Leave it out.")
    arguments["timezone"] = arguments["timezone"] or settings.timezone
    readings = airahead.read(data, **arguments)
    stored = add_history(_opened(settings), readings)
    views.show_notes(stored.notes)
    say(f"Stored {stored.table.height:,} readings in {settings.state}.")


@serve.command(epilog="Example: airahead serve export -o readings.parquet")
def export(
    context: typer.Context,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help=".csv, .parquet or .json")],
    since: Since = None,
    until: Until = None,
    config: ConfigFile = None,
    state: State = None,
) -> None:
    """Write the stored readings as one table, which every other command reads."""
    store_of(settings := settings_of(context, config, state))
    from airahead.api.outputs import TABLE_SUFFIXES, check_outputs
    from airahead.service.store.dumping import dump

    check_outputs([output], TABLE_SUFFIXES, [], {})
    service = _opened(settings)
    count = dump(service.readings, output, service.moment(since), service.moment(until))
    say(f"Wrote {output}: {count:,} readings.")


@serve.command(epilog="Example: airahead serve remove balcony --variable pm25 --since 2025-03-21T08:00Z")
def remove(
    context: typer.Context,
    stations: Annotated[list[str], typer.Argument(metavar="STATION...")],
    variable: Annotated[str | None, typer.Option(metavar="NAME", help="Default: all.")] = None,
    since: Since = None,
    until: Until = None,
    yes: Annotated[bool, typer.Option("--yes", help="Remove them. Without this they are only counted.")] = False,
    config: ConfigFile = None,
    state: State = None,
) -> None:
    """Remove a retired station, or wrong readings, also while the service runs."""
    store_of(settings := settings_of(context, config, state))
    from airahead.service.removal import Removal

    removal = Removal.of(_opened(settings), stations, variable, since, until)
    counted = f"{(count := removal.count()):,} reading{'s' * (count != 1)}"
    if yes:
        removal.carry_out()
    say(f"Removed {counted}." if yes else f"This would remove {counted} for good. Add --yes to do so.")


@serve.command(epilog="Example: airahead serve backup -o /media/usb/airahead.sqlite")
def backup(
    context: typer.Context,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The copy to write.")],
    config: ConfigFile = None,
    state: State = None,
) -> None:
    """Copy the store as of this instant, also while the service runs."""
    store = store_of(settings_of(context, config, state))
    from airahead.service.store.upkeep import back_up

    back_up(store, output)
    say(f"Wrote {output}.")


@serve.command(epilog="Example: airahead serve rollback outdoor-1h --config airahead.toml")
def rollback(
    context: typer.Context,
    group: Annotated[str | None, typer.Argument(metavar="[GROUP]", help="Needed if several are retrained.")] = None,
    config: ConfigFile = None,
    state: State = None,
) -> None:
    """Go back from the newest retrained model to the one before, also while the service runs."""
    store_of(settings := settings_of(context, config, state))
    from airahead.service.forecasting.shelf import Shelf

    service = _opened(settings)
    say(Shelf(service.database).roll_back(group, service.clock.now()))
