"""Stretches of series that are in time order already, laid end to end into the long table with no sort."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from airahead.data.variables import glossary_order
from airahead.io.coding import from_physical, microseconds, side_by_side
from airahead.io.ordering import runs

NO_STATION = ""
_ROWS_AT_ONCE = 2**19


class Span(NamedTuple):
    """Where one station's rows lie in a table's keys."""

    station: str
    rows: slice
    stamps: list[pl.Series]
    """Their `time`, and `issued` if they have one."""
    first: int
    last: int


class Stretch(NamedTuple):
    span: Span
    variable: str
    values: pl.Series


def spans(keys: pl.DataFrame, station: str | None, names: Mapping[str, str]) -> list[Span] | None:
    """Each station's, under the name that `names` gives it. None unless each one's rows lie together."""
    stamps, times = [keys[name] for name in ("time", "issued") if name in keys.columns], microseconds(keys["time"])
    if "station" not in keys.columns:
        found = [(station, 0, len(keys))] if len(keys) else []
    else:
        stations = keys["station"]
        assert isinstance(stations.dtype, pl.Enum)
        if len(bounds := runs(stations)) > len(stations.dtype.categories) + 2:
            return None
        found = [(stations[start], start, stop) for start, stop in pairwise(bounds.tolist())]
    return [
        Span(
            names.get(name, name) if name else NO_STATION,
            slice(a, b),
            [t[a:b] for t in stamps],
            times.item(a),
            times.item(b - 1),
        )
        for name, a, b in found
    ]


def are_apart(stretches: list[Stretch]) -> bool:
    """Whether no two of a station overlap in time. Each is in order."""
    ends = sorted((span.station, span.first, span.last) for span, _, _ in stretches)
    return all(one != other or last < first for (one, _, last), (other, first, _) in pairwise(ends))


def long_table(stretches: list[Stretch]) -> pl.DataFrame:
    """The rows that have a value, by station, variable and time. Each stretch is let go once it has been copied."""
    stretches[:] = (stretch for stretch in stretches if stretch.values.count())
    if not stretches:
        return pl.DataFrame()
    stretches.sort(key=lambda s: (s.span.station, glossary_order(s.variable), s.span.first), reverse=True)
    series = Counter[tuple[str, str]]()
    for span, variable, values in reversed(stretches):
        series[span.station, variable] += values.count()
    numbers = np.empty(series.total())
    stamps = {column.name: np.empty(len(numbers), np.int64) for column in stretches[0].span.stamps}
    clock = stretches[0].span.stamps[0].dtype

    def copy(batch: list[tuple[slice, Stretch]]) -> None:
        for rows, (span, _, values) in batch:
            columns = [values, *span.stamps]
            if values.has_nulls():
                kept = values == values
                columns = [column.filter(kept) for column in columns]
            for whole, column in zip((numbers, *stamps.values()), columns, strict=True):
                whole[rows] = column.to_numpy().view(whole.dtype)

    list(side_by_side(copy, _batches(stretches)))
    stations, variables = ([pair[at] for pair in series] for at in (0, 1))
    counts = list(series.values())
    return pl.DataFrame(
        [
            *(pl.Series(name, column).cast(clock) for name, column in stamps.items()),
            _repeated("station", stations, counts, sorted(set(stations) - {NO_STATION})),
            _repeated("variable", variables, counts, sorted(set(variables), key=glossary_order)),
            pl.Series("value", numbers),
        ]
    )


def _batches(stretches: list[Stretch]) -> Iterator[list[tuple[slice, Stretch]]]:
    """Takes them from the end of the list, each with the rows that it will fill."""
    start = 0
    while stretches:
        batch, enough = [], start + _ROWS_AT_ONCE
        while stretches and start < enough:
            stretch = stretches.pop()
            batch.append((slice(start, start := start + stretch.values.count()), stretch))
        yield batch


def _repeated(column: str, names: list[str], counts: list[int], order: list[str]) -> pl.Series:
    """Each name so many times, as an Enum. Those that are not in `order` come first, and are null."""
    known = pl.Series(column, names).cast(pl.Enum(order), strict=False)
    absent = known.null_count()
    codes = np.repeat(known[absent:].to_physical().to_numpy(), counts[absent:])
    repeated = from_physical(pl.Series(column, codes), known.dtype)
    return known.clear(sum(counts[:absent])).append(repeated) if absent else repeated
