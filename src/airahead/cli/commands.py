"""The commands. Each imports what it needs when it runs, so that `--help` answers at once."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import airahead
from airahead.cli.aqi import IndexName, aqi
from airahead.cli.download import download
from airahead.cli.export import bench, export
from airahead.cli.options import Data, data_options, model_options, region_options, taking, worker_options
from airahead.cli.plain import make_plain
from airahead.cli.reproduce import reproduce
from airahead.cli.serve import require_extra, serve
from airahead.cli.terminal import progress_bar, say
from airahead.cli.tune import tune
from airahead.errors import InputError
from airahead.progress import Progress

app = typer.Typer(
    help="Calibrated air-quality forecasts from monitoring stations and room sensors.",
    epilog="Example: airahead demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)

Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
FixedIntervals = Annotated[
    bool, typer.Option("--fixed-intervals", help="Keep the fit's intervals; do not follow recent errors.")
]


def _output(text: str, metavar: str = "FILE") -> Any:
    return typer.Option("-o", "--output", metavar=metavar, help=text)


@app.callback(invoke_without_command=True, subcommand_metavar="COMMAND [ARGS]...")
def _start(asked: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if asked:
        from importlib.metadata import version

        say(f"airahead {version('airahead')}")
        raise typer.Exit


@app.command(epilog="Example: airahead demo -o airahead-demo")
def demo(
    output: Annotated[Path | None, _output("The folder to write to. Default: airahead-demo.", "DIR")] = None,
    live: Annotated[bool, typer.Option("--live", help="Run the service and its dashboard on a quick clock.")] = False,
    port: Annotated[int | None, typer.Option(metavar="N", min=0, max=65535, help="For --live. Default: 8000.")] = None,
) -> None:
    """Train, backtest, forecast and report on a simulated network, offline."""
    if live and output:
        raise InputError("-o: the live demo keeps no files. Leave it out.")
    if live:
        require_extra()
        from airahead.service.live_demo import run_live_demo

        say("Simulating six stations and a room. Open the address below, and stop with Ctrl+C.")
        run_live_demo(port)
        return
    if port is not None:
        raise InputError("--port: only the live demo listens. Add --live.")
    output = output or Path("airahead-demo")
    from airahead.api.demo import FILES, run_demo
    from airahead.cli.views.forecast import show_forecast
    from airahead.cli.views.skill import show_backtest

    with progress_bar() as progress:
        outlook, tested = run_demo(output, progress)
    show_backtest(tested, notes=False)
    say("")
    show_forecast(outlook)
    say("", *(f"Wrote {output / name}: {content}." for name, content in FILES.items()))


@app.command(epilog="Example: airahead inspect data/ --timezone Europe/Rome -o data.html")
@taking(data_options)
def inspect(
    data: Data,
    as_json: Json = False,
    output: Annotated[Path | None, _output("An .html page of distributions, correlations and roses.")] = None,
    **arguments: Any,
) -> None:
    """Show what the data holds, how complete it is, and what was dropped or assumed."""
    from airahead.api.outputs import PAGE_SUFFIXES, check_outputs
    from airahead.cli.views.summary import show_summary

    pages = [output] if output else []
    check_outputs(pages, PAGE_SUFFIXES, data, arguments)
    with progress_bar() as progress:
        progress("Reading", 0)
        summary = airahead.inspect(data, **arguments)
        written = _write(summary, pages, progress)
    if as_json:
        print(json.dumps(summary.as_dict(), indent=2, default=lambda time: time.isoformat()))
    else:
        show_summary(summary)
        say(*written)


@app.command(epilog="Example: airahead convert exports/ --unit co=mg/m3 -o readings.parquet")
@taking(data_options)
def convert(data: Data, output: Annotated[Path, _output(".csv, .parquet or .json")], **arguments: Any) -> None:
    """Write the readings as one table of time, station, variable, value, unit."""
    from airahead.api.outputs import TABLE_SUFFIXES, check_outputs
    from airahead.cli.views import show_notes

    check_outputs([output], TABLE_SUFFIXES, data, arguments)
    unused = ["The readings are not resampled, so --step was not used."] * (arguments.pop("step") is not None)
    readings = airahead.read(data, **arguments)
    airahead.write(readings, output)
    show_notes([*readings.notes, *unused])
    say(f"Wrote {output}: {readings.table.height:,} readings.")


@app.command(epilog="Example: airahead models wardana/cnn-lstm-spatial")
def models(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="One model, with its settings.")] = None,
    as_json: Json = False,
) -> None:
    """List the models, with their sources, sizes and settings."""
    from airahead.api.listing import list_models
    from airahead.cli.views.catalogue import show_models

    if as_json:
        print(json.dumps(list_models(name), indent=2))
    else:
        show_models(list_models(name))


@app.command(epilog="Example: airahead train readings/ --horizon 72h -o city.safetensors")
@taking(model_options, data_options, region_options, worker_options)
def train(
    data: Data,
    output: Annotated[Path, _output("The model file to write.")],
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Use only the readings before this.")] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Update this model with the readings, from its own weights.")
    ] = None,
    **arguments: Any,
) -> None:
    """Fit and calibrate a model, and save it."""
    from airahead.api.outputs import check_outputs
    from airahead.cli.views.skill import show_model

    check_outputs([output], None, data, arguments)
    with progress_bar() as progress:
        model = airahead.train(data, until=until, resume=resume, progress=progress, **arguments)
    model.save(output)
    show_model(model)
    say("", f"Wrote {output}.")


@app.command(epilog="Example: airahead forecast data/ --timezone Europe/Rome -o outlook.html")
@taking(model_options, data_options, region_options, worker_options)
def forecast(
    data: Data,
    outputs: Annotated[list[Path] | None, _output(".csv, .parquet, .json, or a report as .html. Repeatable.")] = None,
    index: IndexName = None,
    fixed_intervals: FixedIntervals = False,
    **arguments: Any,
) -> None:
    """Forecast from the end of the readings, training a model first unless one is given."""
    from airahead.heap import widen_heap

    widen_heap()  # Running a graph would anyway, and the imports gain from it too.
    from airahead.api.outputs import RESULT_SUFFIXES, check_outputs
    from airahead.cli.views.forecast import show_forecast

    check_outputs(outputs or [], RESULT_SUFFIXES, data, arguments)
    with progress_bar() as progress:
        result = airahead.forecast(data, index=index, fixed_intervals=fixed_intervals, progress=progress, **arguments)
        written = _write(result, outputs or [], progress)
    show_forecast(result)
    say(*written)


@app.command(epilog="Example: airahead backtest data/ --test-from 2024-01-01 --report a.html")
@taking(model_options, data_options, region_options, worker_options)
def backtest(
    data: Data,
    test_from: Annotated[str, typer.Option(metavar="TIME", help="Nothing from this time on is trained on.")],
    every: Annotated[
        str | None, typer.Option(metavar="SPAN", help="Between origins. Default: 24h, or the horizon if shorter.")
    ] = None,
    observed_weather: Annotated[
        bool, typer.Option("--observed-weather", help="Use the weather that came as its forecast: an upper bound.")
    ] = False,
    outputs: Annotated[list[Path] | None, _output("Every forecast, as .csv, .parquet or .json. Repeatable.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="The scores as an .html page.")] = None,
    index: IndexName = None,
    fixed_intervals: FixedIntervals = False,
    **arguments: Any,
) -> None:
    """Replay a test period and score the forecasts beside persistence."""
    from airahead.api.outputs import PAGE_SUFFIXES, RESULT_SUFFIXES, check_outputs
    from airahead.cli.views.skill import show_backtest

    tables, pages = outputs or [], [report] if report else []
    check_outputs(tables, RESULT_SUFFIXES, data, arguments)
    check_outputs(pages, PAGE_SUFFIXES, data, arguments)
    with progress_bar() as progress:
        result = airahead.backtest(
            data,
            test_from=test_from,
            every=every,
            observed_weather=observed_weather,
            index=index,
            fixed_intervals=fixed_intervals,
            progress=progress,
            **arguments,
        )
        written = _write(result, tables + pages, progress)
    show_backtest(result)
    say(*written)


app.command(epilog="Example: airahead aqi data/ --index eu --timezone Europe/Rome -o index.csv")(aqi)
app.add_typer(download, name="download")
app.command(epilog="Example: airahead tune data/ --search pso -o best.safetensors")(tune)
app.command(epilog="Example: airahead reproduce wardana --data data/ --budget quick -o wardana")(reproduce)
app.command(epilog="Example: airahead export city.safetensors --format onnx -o city.onnx")(export)
app.command(epilog="Example: airahead bench city.onnx city.tflite --data readings/")(bench)
app.add_typer(serve, name="serve")
make_plain(app)


def _write(
    result: "airahead.Summary | airahead.Forecast | airahead.Backtest", paths: list[Path], progress: Progress
) -> list[str]:
    """Write each file, and return the lines that say so."""
    for number, path in enumerate(paths):
        progress("Writing", number / len(paths))
        airahead.write(result, path)
    return [""] * bool(paths) + [f"Wrote {path}." for path in paths]
