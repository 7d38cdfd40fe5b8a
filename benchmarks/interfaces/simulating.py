"""Writes simulated readings as a logger or an agency would: a CSV file for each station, to one decimal."""

import argparse
from dataclasses import asdict
from pathlib import Path

import polars as pl

import airahead

SENSOR = ("pm25", "pm10", "temperature", "humidity")


def simulate(folder, stations, days):
    network = airahead.simulate_network(stations, days)
    (folder / "readings").mkdir(parents=True, exist_ok=True)
    start = 0
    for count, name in network.table["station"].rle().struct.unnest().iter_rows():
        wide = network.table.slice(start, count).pivot("variable", index="time", values="value").sort("time")
        wide = wide.select("time", *(SENSOR if stations == 1 else network.variables), station=pl.lit(name))
        wide.write_csv(folder / "readings" / f"{name}.csv", float_precision=1, datetime_format="%Y-%m-%dT%H:%M:%SZ")
        start += count
    places = pl.DataFrame([asdict(place) for place in network.places.values()])
    places.select(pl.col("name").alias("station"), "latitude", "longitude").write_csv(folder / "stations.csv")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("stations", type=int)
    parser.add_argument("days", type=int)
    simulate(**vars(parser.parse_args()))
