"""The proposed model as LiteRT files: the paper's tables 8 and A3, and its figures 13 to 16."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from airahead.evaluation.backtesting import replay
from airahead.exporting.benching import Benchmark, measure
from airahead.exporting.checking import WrongExport
from airahead.exporting.exports import Plan
from airahead.exporting.formats import FORMATS
from airahead.models.exported.loading import load_model
from airahead.models.forecaster import Forecaster
from airahead.progress import Progress, silent
from airahead.report.findings import Figure, Section, Table
from airahead.report.plots import Axis, bars, plot
from airahead.studies.beijing import STATIONS, UNIT
from airahead.studies.lab import Lab
from airahead.studies.trials import CASE, Outcome, Trial
from airahead.studies.wardana import errors, published

_LITERT = FORMATS["tflite"]
_TRAINED = "trained"


def quantised(lab: Lab, trials: Mapping[str, Trial], trained: Mapping[str, Outcome]) -> Section:
    """`trials` are by station, and each file is scored on the cases that `trained` has there."""
    depends_on = {
        (station, precision): (trial, trial.recipe.settings, precision)
        for station, trial in trials.items()
        for precision in _LITERT.precisions
    }
    models = {station: lab.fitted(trial) for station, trial in trials.items()}
    means = lab.tables(
        "quantised", depends_on, lambda key: partial(_means, trials[key[0]], models[key[0]], key[1]), "Quantising"
    )
    outcomes = {(station, _TRAINED): trained[station] for station in trials}
    for (station, precision), mean in means.items():
        if mean.is_empty():
            mean = trained[station].cases.select(*CASE, "mean").clear()
        cases = trained[station].cases.rename({"mean": _TRAINED}).join(mean, CASE, maintain_order="left")
        # A point model's median is its mean.
        outcomes[station, precision] = Outcome(cases.with_columns(q50="mean"))
    first, by_station = next(iter(trials)), _by_station(outcomes)
    files = _timed(trials[first], models[first])
    summary = _summary(files, by_station, trained[first].cases.height)
    at_first = {file.precision: outcomes[first, file.precision] for file in files}

    def compared(title: str, column: str) -> Figure:
        chart = plot(bars(np.arange(len(files)), summary[column]), x=Axis(labels=list(at_first)), y=Axis(column))
        return Figure(title, chart, small=True)

    detail = f"Sizes and times are {first}’s, and errors the mean of the stations in table A3."
    items: list[Table | Figure] = [
        Table("table8", "Size, time and error (table 8)", summary, detail, {"kB": 1, "µs a window": 1, "Seconds": 3}),
        compared("Size (figure 13)", "kB"),
        compared("Time for the test period (figure 14)", "Seconds"),
        Table("tableA3", f"By station, {UNIT} (table A3)", by_station, decimals=3),
        errors.deviations(at_first, _TRAINED, f"File less trained model at {first} (figure 15)"),
        *(errors.scatter(f"{name} (figure 16)", done, _TRAINED, "Trained model") for name, done in at_first.items()),
    ]
    text = (
        "Integer ranges come from the training period. Times are of LiteRT on one thread of this computer, and the "
        "paper’s of a Raspberry Pi 3B+. Unlike the paper’s, all files but int8-only also close gaps, scale the "
        "readings and give quantiles. A file that failed the export’s check is left out."
    )
    return Section("Quantisation", text, items, trials[first].leak)


def _exported(trial: Trial, model: Forecaster, precision: str, folder: str) -> Forecaster:
    path = Path(folder, precision + _LITERT.suffix)
    Plan.of(model, _LITERT, precision, None).carry_out(trial.data.readings, path, lambda _: None, silent)
    return load_model(path)


def _means(trial: Trial, model: Forecaster, precision: str, progress: Progress) -> pl.DataFrame:
    """Empty for a file that fails the export's check."""
    with TemporaryDirectory(prefix="airahead-") as folder, suppress(WrongExport):
        file = _exported(trial, model, precision, folder)
        tested = replay(trial.data.readings, file, trial.options, trial.start, trial.every, progress=progress)
        return tested.cases.select(*CASE, "mean").cast({"station": pl.String, "variable": pl.String})
    return Outcome().cases


def _timed(trial: Trial, model: Forecaster) -> list[Benchmark]:
    """Never stored, as the times are this computer's."""
    files = []
    with TemporaryDirectory(prefix="airahead-") as folder:
        for precision in _LITERT.precisions:
            with suppress(WrongExport):
                files.append(_exported(trial, model, precision, folder))
        return measure(files, trial.data.readings, trial.options, trial.start, None, None, silent)


def _by_station(outcomes: Mapping[tuple[str, str], Outcome]) -> pl.DataFrame:
    rows = [
        (station, name, *errors.beside(outcomes[station, name], (rmse[node], mae[node])))
        for node, station in enumerate(STATIONS)
        for name, (rmse, mae) in published.BY_PRECISION.items()
        if (station, name) in outcomes and outcomes[station, name].cases.height
    ]
    return pl.DataFrame(rows, ["Station", "Precision", *errors.BESIDE_THE_PAPER], orient="row")


def _summary(files: list[Benchmark], by_station: pl.DataFrame, windows: int) -> pl.DataFrame:
    rows = [
        {
            "Precision": file.precision,
            "kB": file.size_bytes / 1000,
            "Paper’s kB": published.KILOBYTES[file.precision],
            "µs a window": file.latency_us,
            "Seconds": file.latency_us * windows / 1e6,
            "Paper’s seconds": published.SECONDS[file.precision],
        }
        for file in files
    ]
    trained = by_station.filter(Precision=_TRAINED)
    scores = (
        by_station.join(trained, "Station", suffix=" before")
        .group_by("Precision")
        .agg(
            pl.col("RMSE").mean(),
            *(
                (100 * (pl.col(name).mean() / pl.col(f"{name} before").mean() - 1)).alias(f"{name} lost, %")
                for name in errors.BESIDE_THE_PAPER[:2]
            ),
        )
    )
    return pl.DataFrame(rows).join(scores, "Precision", maintain_order="left")
