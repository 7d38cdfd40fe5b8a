"""Rows: a table sorted as Readings are, as the flat arrays that the rules work on."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.variables import describe
from airahead.records import record

Indices = NDArray[np.int64]

_ROWS_AT_ONCE = 500_000


class Outline(NamedTuple):
    """Where a table's series lie."""

    bounds: Indices
    """Each series' first row, and then the number of rows."""
    stations: NDArray[np.str_]
    """With `variables`, one for each series."""
    variables: NDArray[np.str_]

    @classmethod
    def of(cls, table: pl.DataFrame) -> "Outline":
        names, starts = (table["station"], table["variable"]), [np.arange(min(1, len(table)))]
        for start in range(0, len(table), size := 8 * _ROWS_AT_ONCE):
            station, variable = (column[start : start + size + 1].to_physical().to_numpy() for column in names)
            starts.append(np.flatnonzero((station[1:] != station[:-1]) | (variable[1:] != variable[:-1])) + start + 1)
        firsts = np.concatenate(starts)
        return cls(np.append(firsts, len(table)), *(np.array(column[firsts].to_list(), str) for column in names))

    def blocks(self) -> list[slice]:
        """The series of whole stations, a few at a time, so that what is computed on the way stays small."""
        edges = [0]
        for first in np.flatnonzero(self.stations[1:] != self.stations[:-1]) + 1:
            if self.bounds[first] - self.bounds[edges[-1]] >= _ROWS_AT_ONCE:
                edges.append(int(first))
        return [slice(*ends) for ends in pairwise([*edges, len(self.stations)])]


@record(eq=False)
class Rows:
    times: Indices
    """Microseconds."""
    values: NDArray[np.float64]
    bounds: Indices
    """With `stations` and `variables`, as in an Outline."""
    stations: NDArray[np.str_]
    variables: NDArray[np.str_]
    table: pl.DataFrame
    offset: int
    """Where `table` begins in the one that it was cut from."""

    @classmethod
    def of(cls, table: pl.DataFrame, outline: Outline, block: slice = slice(0, None)) -> "Rows":
        stations, variables = outline.stations[block], outline.variables[block]
        bounds = outline.bounds[block.start :][: len(stations) + 1]
        own = table[(offset := int(bounds[0])) : int(bounds[-1])]
        times = own["time"].to_numpy().view(np.int64)
        return cls(times, own["value"].to_numpy(), bounds - offset, stations, variables, own, offset)

    @classmethod
    def blocks(cls, table: pl.DataFrame) -> Iterator["Rows"]:
        """There is always one."""
        outline = Outline.of(table)
        return (cls.of(table, outline, block) for block in outline.blocks())

    def series_of(self, rows: Indices) -> Indices:
        return np.searchsorted(self.bounds, rows, side="right") - 1

    def proven(self, rows: Indices, proofs: Indices) -> pl.DataFrame:
        """These rows, each with its number in the whole table and the time of the row that told against it."""
        known = pl.Series("known", self.times[proofs]).cast(self.table["time"].dtype)
        return self.table[rows].hstack([pl.Series("row", rows + self.offset), known])

    @property
    def is_pollutant(self) -> NDArray[np.bool_]:
        names, position = np.unique(self.variables, return_inverse=True)
        return np.array([describe(name).role == "pollutant" for name in names], bool)[position]


def ranges(starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every index from each start to its stop, and the number of the range that it lies in."""
    lengths = stops - starts
    numbers = np.arange(len(starts)).repeat(lengths)
    return np.arange(len(numbers)) + (stops - lengths.cumsum())[numbers], numbers
