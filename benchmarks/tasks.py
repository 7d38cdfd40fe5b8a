"""The benchmark data, in a folder laid out as docs/benchmarks.md says."""

import argparse
from pathlib import Path

import airahead

BEIJING_TEST_FROM = "2016-03-21"


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="the folder that holds the data sets")
    return arguments


def beijing(data):
    stations = data / "beijing-uci-station-coordinates" / "stations.csv"
    return airahead.read(data / "beijing-multisite", timezone="Asia/Shanghai", stations=stations)
