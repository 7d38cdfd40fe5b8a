"""The commands that write files for devices, and that measure them on this one."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import airahead
from airahead.cli.options import data_options, taking
from airahead.cli.terminal import progress_bar, say, table

Text = str | None


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


@taking(data_options)
def export(
    model: Annotated[str, typer.Argument(metavar="FILE|pretrained", help="A model file from `airahead train`.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="PATH", help=".onnx, .tflite, .c, or a folder.")],
    format: Annotated[Text, _option("onnx|tflite|c", "Default: by the extension.")] = None,
    precision: Annotated[str, _option("NAME", "float32, float16, dynamic, int8 or int8-only.")] = "float32",
    station: Annotated[Text, _option("NAME", "For this station alone: it needs no neighbours' readings.")] = None,
    data: Annotated[
        list[str] | None,
        typer.Option("--data", metavar="DATA", help="Calibrates int8, and measures the cost in accuracy. Repeatable."),
    ] = None,
    targets: Annotated[Text, _option("NAMES", "For pretrained, as in pm25,o3. Default: every pollutant.")] = None,
    inputs: Annotated[Text, _option("NAMES", "For pretrained: whose past it reads. Default: all known.")] = None,
    horizon: Annotated[Text, _option("SPAN", "For pretrained: how far ahead. Default: 48h.")] = None,
    **arguments: Any,
) -> None:
    """Write a trained model as ONNX, LiteRT or C, and check it against the model."""
    arguments |= {"format": format, "precision": precision, "station": station}
    arguments |= {"targets": targets, "inputs": inputs, "horizon": horizon}
    with progress_bar() as progress:
        result = airahead.export(model, output, data=data or None, progress=progress, **arguments)
    _show_export(result)


@taking(data_options)
def bench(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Exports and model files.")],
    data: Annotated[list[str], typer.Option("--data", metavar="DATA", help="The readings to score on. Repeatable.")],
    test_from: Annotated[Text, _option("TIME", "Default: where the files' training ended.")] = None,
    every: Annotated[Text, _option("SPAN", "Between origins. Default: 24h, or the horizon if shorter.")] = None,
    at: Annotated[Text, _option("STATIONS", "Score only these.")] = None,
    targets: Annotated[Text, _option("NAMES", "Score only these, as in pm25,o3.")] = None,
    weather: Annotated[Text, _option("FILE", "Forecasts: issued, time, station, variable, value.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
    **arguments: Any,
) -> None:
    """Measure exported files on this device: size, latency, and error beside persistence."""
    arguments |= {"test_from": test_from, "every": every, "at": at, "targets": targets}
    with progress_bar() as progress:
        results = airahead.bench(paths, data, weather=weather, progress=progress, **arguments)
    if as_json:
        print(json.dumps([result.as_dict() for result in results], indent=2, default=lambda time: time.isoformat()))
    else:
        _show_bench(results)


def _size(size: int) -> str:
    return f"{size / 1000:,.1f} kB"


def _show_export(result: "airahead.Export") -> None:
    from airahead.cli.views import show_notes
    from airahead.report.wording import amount

    def cost(share: float | None) -> str:
        return "" if share is None else f"{round(100 * share, 2) + 0.0:+.2f} %"

    def error(value: float | None) -> str:
        return amount(value, 4)

    def difference(value: float) -> str:
        return f"{value:.2g}" if value < 10 else amount(value)

    is_scored = result.errors["model_rmse"].is_not_null().any()
    shown: list[tuple[str, str, Callable[[float], str]]] = [("difference", "Largest difference", difference)]
    if is_scored:
        shown += [("model_rmse", "Model's RMSE", error), ("export_rmse", "Export's RMSE", error)]
        shown += [("station_cost", "Cost of no neighbours", cost)] * (result.station is not None)
        shown += [("precision_cost", f"Cost of {result.precision}", cost)]
    place = "" if result.station is None else f" for {result.station}"
    say(
        f"Exported {result.model}{place} as {result.format} in {result.precision}.",
        "Inputs: " + ", ".join(f"{name} {list(shape)}" for name, shape in result.inputs.items()) + ".",
        f"It passed on gappy and extreme windows. Its error beside the model, on {result.cases:,} "
        + ("windows of the readings that it was not calibrated on:" if is_scored else "made-up windows:"),
    )
    table(
        ["Variable", *(heading for _, heading, _ in shown)],
        ([row["variable"], *(write(row[name]) for name, _, write in shown)] for row in result.errors.to_dicts()),
    )
    show_notes(result.notes)
    say("", *(f"Wrote {path}: {_size(size)}." for path, size in result.files.items()))


def _show_bench(results: "list[airahead.Benchmark]") -> None:
    from airahead.cli.views import show_notes
    from airahead.report.skill import MEASURES
    from airahead.report.wording import amount, fixed

    first, last = min(result.first_origin for result in results), max(result.last_origin for result in results)
    clock = f" {first:%Z}".rstrip()
    say(f"Latency is for one window on one thread. Origins run from {first:%F %R} to {last:%F %R}{clock}.")
    table(
        ["File", "Precision", "Size", "Latency", "Relative MAE"],
        (
            [
                one.path,
                one.precision,
                _size(one.size_bytes),
                f"{amount(one.latency_us, 3)} µs",
                fixed(one.relative_mae, 3),
            ]
            for one in results
        ),
        text_columns=range(2),
    )
    measures = results[0].scores.columns[1:]
    table(
        ["File", "Variable", *(MEASURES[name].heading for name in measures)],
        (
            [result.path, row["variable"], *(MEASURES[name].write(row[name]) for name in measures)]
            for result in results
            for row in result.scores.to_dicts()
        ),
        text_columns=range(2),
    )
    notes = [note for result in results for note in result.notes]
    if seen := [result.path for result in results if result.overlaps_training]:
        notes.append(f"The period overlaps the training of {', '.join(seen)}, so these scores flatter.")
    show_notes(dict.fromkeys(notes))
