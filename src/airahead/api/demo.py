"""The whole job on a simulated network."""

from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from airahead.api.backtesting import backtest
from airahead.api.jobs import forecast, train
from airahead.api.outputs import write
from airahead.data.durations import DAY
from airahead.data.forecasts import Forecast
from airahead.data.simulator import simulate_network
from airahead.errors import InputError
from airahead.evaluation.results import Backtest
from airahead.io.writing import write_table
from airahead.progress import Progress

_DAYS, _TEST_DAYS = 450, 60
_BRIEF = {"members": 2, "steps": 800}
# Every name says "simulated", so that none is taken for a user's own file, or takes its place.
FILES = {
    "simulated-forecast.html": "the outlook",
    "simulated-skill.html": "the backtest",
    "simulated-forecast.csv": "the forecast table",
    "simulated-model.safetensors": "the trained model",
    "simulated-readings.parquet": "the readings",
    "simulated-stations.csv": "the stations",
}


def run_demo(folder: Path, progress: Progress) -> tuple[Forecast, Backtest]:
    """Simulate readings up to the present hour, train, backtest, forecast, and write `FILES`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made a folder ({error.strerror}). Choose another with -o.") from error
    now = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    readings = simulate_network(days=_DAYS, start=now - _DAYS * DAY)
    model = train(readings, until=now - _TEST_DAYS * DAY, settings=_BRIEF, progress=progress)
    tested = backtest(readings, model, test_from=now - _TEST_DAYS * DAY, progress=progress)
    outlook = forecast(readings, model)

    progress("Writing", 0)
    page, skill, table, model_file, readings_file, stations_file = (folder / name for name in FILES)
    write(outlook, page, backtest=tested)
    write(tested, skill)
    write(outlook, table)
    model.save(model_file)
    write(readings, readings_file)
    places = pl.DataFrame([asdict(place) for place in readings.places.values()])
    write_table(places.select(pl.col("name").alias("station"), "latitude", "longitude", "kind"), stations_file)
    progress("Writing", 1)
    return outlook, tested
