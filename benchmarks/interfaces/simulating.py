"""Writes simulated readings as a CSV file for each station, or as one Parquet table."""

import argparse
from dataclasses import asdict
from pathlib import Path

import polars as pl

import airahead

SENSOR = ("pm25", "pm10", "temperature", "humidity")


def write_each_station(network, folder):
    start, variables = 0, SENSOR if len(network.stations) == 1 else network.variables
    for count, name in network.table["station"].rle().struct.unnest().iter_rows():
        wide = network.table.slice(start, count).pivot("variable", index="time", values="value").sort("time")
        wide = wide.select("time", *variables, station=pl.lit(name))
        wide.write_csv(folder / f"{name}.csv", float_precision=1, datetime_format="%Y-%m-%dT%H:%M:%SZ")
        start += count


def simulate(folder, stations, days, form):
    network = airahead.simulate_network(stations, days)
    (folder / "readings").mkdir(parents=True, exist_ok=True)
    if form == "parquet":
        airahead.write(network, folder / "readings" / "all.parquet")
    else:
        write_each_station(network, folder / "readings")
    places = pl.DataFrame([asdict(place) for place in network.places.values()])
    places.select(pl.col("name").alias("station"), "latitude", "longitude").write_csv(folder / "stations.csv")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("stations", type=int)
    parser.add_argument("days", type=int)
    parser.add_argument("form", choices=("csv", "parquet"))
    simulate(**vars(parser.parse_args()))
