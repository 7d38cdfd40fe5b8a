"""Rows: a table sorted as Readings are, as the flat arrays that the rules work on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.variables import describe

Indices = NDArray[np.int64]

_ROWS_AT_ONCE = 500_000


@dataclass(frozen=True, eq=False)
class Rows:
    times: Indices
    """Microseconds."""
    values: NDArray[np.float64]
    bounds: Indices
    """Each series' first row, and then the number of rows."""
    stations: NDArray[np.str_]
    """With `variables`, one for each series."""
    variables: NDArray[np.str_]
    table: pl.DataFrame
    offset: int
    """Where `table` begins in the one that it was cut from."""

    @classmethod
    def of(cls, table: pl.DataFrame, offset: int = 0) -> "Rows":
        station, variable = (table[name].to_physical().to_numpy() for name in ("station", "variable"))
        changes = np.flatnonzero((station[1:] != station[:-1]) | (variable[1:] != variable[:-1])) + 1
        bounds = np.concatenate([[0], changes, [table.height]]) if table.height else np.zeros(1, np.int64)
        stations, variables = (np.array(table[name][bounds[:-1]].to_list(), str) for name in ("station", "variable"))
        times, values = table["time"].to_physical().to_numpy(), table["value"].to_numpy()
        return cls(times, values, bounds, stations, variables, table, offset)

    @classmethod
    def blocks(cls, table: pl.DataFrame) -> Iterator["Rows"]:
        """Whole stations, a few at a time, so that what is computed on the way stays small. There is always one."""
        codes, start = table["station"].to_physical().to_numpy(), 0
        while (least := start + _ROWS_AT_ONCE) < len(table):
            stop = least + int(codes[least:].searchsorted(codes[least - 1], "right"))
            yield cls.of(table[start:stop], start)
            start = stop
        if start < len(table) or not start:
            yield cls.of(table[start:], start)

    def series_of(self, rows: Indices) -> Indices:
        return np.searchsorted(self.bounds, rows, side="right") - 1

    def proven(self, rows: Indices, proofs: Indices) -> pl.DataFrame:
        """These rows, each with its number in the whole table and the time of the row that told against it."""
        return self.table[rows].with_columns(row=rows + self.offset, known=self.table["time"].gather(proofs))

    @property
    def is_pollutant(self) -> NDArray[np.bool_]:
        names, position = np.unique(self.variables, return_inverse=True)
        return np.array([describe(name).role == "pollutant" for name in names], bool)[position]


def ranges(starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every index from each start to its stop, and the number of the range that it lies in."""
    lengths = stops - starts
    numbers = np.arange(len(starts)).repeat(lengths)
    return np.arange(len(numbers)) + (stops - lengths.cumsum())[numbers], numbers
