"""The last weeks of some readings, moved up to the present, and the settings of a service that is to take them."""

import argparse
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl

DAYS = 28

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readings")
    parser.add_argument("--timezone", default="UTC")
    parser.add_argument("--stations")
    parser.add_argument("--index")
    arguments = parser.parse_args()
    readings, time = pl.scan_parquet(arguments.readings), pl.col("time")
    last = readings.select(time.max().dt.truncate("1h")).collect().item()
    now = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    recent = readings.filter(time.is_between(last - timedelta(DAYS), last, "left"))
    recent.with_columns(time + (now - last)).sink_parquet("readings.parquet")
    settings = {"timezone": arguments.timezone, "stations_file": arguments.stations, "forecast.index": arguments.index}
    lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items() if value]
    Path("airahead.toml").write_text("\n".join([*lines, "retraining.enabled = false"]))
