"""A large table is worked through a few stations at a time, which must give what the whole does at once."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

import airahead
from airahead.data import panel
from airahead.data.cadence import cadences
from airahead.data.gridding import grid
from airahead.data.quality import rows
from airahead.data.quality.faults import Faults
from airahead.data.quality.revisions import Revisions
from airahead.data.quality.strays import without_strays
from airahead.models import surroundings


def worked_out(readings):
    readings = without_strays(replace(readings))
    faults = Faults.of(readings, ())
    panels = [grid(readings, timedelta(hours=hours), ["o3", "pm25", "iaq"]) for hours in (1, 3)]
    by_station = panels[0].by_station(["pm25", "co", "o3"])
    around = surroundings.Surroundings.of(readings, panels[0]).neighbourhood(by_station, readings.stations)
    tables = readings.table, readings.series, cadences(readings), faults.table, faults.episodes
    return readings.notes, tables, [*(Revisions.of(one, faults).settled.values for one in panels), by_station, around]


@pytest.mark.parametrize("size", [1, 30_000])
def test_the_size_of_a_block_changes_nothing(monkeypatch, size):
    network = airahead.simulate_network(6, 90)
    time, row = pl.col("time"), pl.int_range(pl.len())
    late = pl.duration(seconds=(pl.col("station") == "Park") * (row % 3))
    stray = pl.duration(days=400 * (row == pl.len() - 1))
    # A leap that another station witnesses, and one that none does.
    shared = time == network.span[0] + timedelta(days=8)
    lone = (time == network.span[0] + timedelta(days=20)) & (pl.col("station") == "Harbour")
    leaps = 900 * ((shared | lone) & (pl.col("variable") == "pm25"))
    network = replace(network, table=network.table.with_columns(time + late + stray, pl.col("value") + leaps))
    notes, tables, arrays = worked_out(network)
    assert len(notes) == len(network.notes) + 2
    assert [tables[3].filter(leap, variable="pm25").height for leap in (shared, lone)] == [0, 1]

    monkeypatch.setattr(rows, "_ROWS_AT_ONCE", size)
    for module in (panel, surroundings):
        monkeypatch.setattr(module, "_CELLS_AT_ONCE", 1000)
    in_blocks = worked_out(network)
    assert in_blocks[0] == notes
    assert all(found.equals(expected) for found, expected in zip(in_blocks[1], tables, strict=True))
    for found, expected in zip(in_blocks[2], arrays, strict=True):
        np.testing.assert_array_equal(found, expected)


def test_long_series_are_cut_in_time_as_short_ones_are():
    network = airahead.simulate_network(2, 500)
    for days in (0, 3, 400, 501):
        time = network.span[0] + timedelta(days)
        assert network.before(time).table.equals(network.table.filter(pl.col("time") < time))
