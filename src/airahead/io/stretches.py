"""Stretches of series that are in time order already, laid end to end into the long table with no sort."""

from collections.abc import Iterator, Mapping
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from airahead.data.quality.rows import Indices
from airahead.data.variables import glossary_order
from airahead.io.coding import BLOCK, from_physical, microseconds
from airahead.io.ordering import runs
from airahead.threads import side_by_side

_NO_STATION = ""


class Spans(NamedTuple):
    """Where each station's rows lie in a table's keys."""

    stations: list[str]
    bounds: Indices
    """The first row of each, and then the number of rows."""
    firsts: Indices
    """With `lasts`, the times of those rows."""
    lasts: Indices
    stamps: list[pl.Series]
    """All the rows' `time`, and `issued` if they have one."""
    is_ordered: bool
    """Whether each one's times rise."""

    @classmethod
    def of(cls, keys: pl.DataFrame, station: str | None, aliases: Mapping[str, str]) -> "Spans":
        """`station` is that of keys which name none."""
        if "station" in keys.columns:
            bounds = runs(keys["station"])
            names = [keys["station"][0]] if len(bounds) == 2 else keys["station"][bounds[:-1]].to_list()
        else:
            bounds, names = np.array([0, len(keys)]), [station]
        times = microseconds(keys["time"])
        rises = times[1:] > times[:-1]
        rises[bounds[1:-1] - 1] = True
        stations = [aliases.get(name, name) if name else _NO_STATION for name in names]
        stamps = [keys[name] for name in ("time", "issued") if name in keys.columns]
        return cls(stations, bounds, times[bounds[:-1]], times[bounds[1:] - 1], stamps, bool(rises.all()))


class Stretches(NamedTuple):
    """One variable's, from one table."""

    spans: Spans
    variable: str
    values: pl.Series

    @property
    def counts(self) -> Indices:
        """How many values each station has."""
        if len(self.spans.stations) == 1:
            return np.array([self.values.count()])
        return np.add.reduceat(self.values.is_not_null().to_numpy(), self.spans.bounds[:-1], dtype=np.int64)


def are_apart(spans: list[Spans]) -> bool:
    """Whether each is in order, and no two of a station overlap in time."""
    if not all(own.is_ordered for own in spans):
        return False
    ends = sorted(chain(*(zip(own.stations, own.firsts.tolist(), own.lasts.tolist(), strict=True) for own in spans)))
    return all(one != other or last < first for (one, _, last), (other, first, _) in pairwise(ends))


def long_table(pieces: list[Stretches]) -> pl.DataFrame:
    """The rows that have a value, by station, variable and time. Each piece is let go once it has been copied."""
    pieces[:] = (piece for piece in pieces if piece.values.count())
    if not pieces:
        return pl.DataFrame()
    counts, sizes = np.concatenate([p.counts for p in pieces]), [len(p.spans.stations) for p in pieces]
    names = [name for piece in pieces for name in piece.spans.stations]
    stations = sorted({name for name, count in zip(names, counts.tolist(), strict=True) if count} - {_NO_STATION})
    variables = sorted({piece.variable for piece in pieces}, key=glossary_order)
    station, variable = _ranks(names, stations), _ranks([p.variable for p in pieces], variables).repeat(sizes)
    order = np.lexsort((np.concatenate([piece.spans.firsts for piece in pieces]), variable, station))
    starts = np.empty_like(counts)
    starts[order] = counts[order].cumsum() - counts[order]
    kinds = {column.name: column.dtype for column in pieces[0].spans.stamps}
    numbers, *stamps = (np.empty(counts.sum(), kind) for kind in (np.float64, *[np.int64] * len(kinds)))
    places = zip(starts.tolist(), counts.tolist(), strict=True)

    def copy(batch: list[tuple[Stretches, list[tuple[int, int]]]]) -> None:
        for (spans, _, values), own in batch:
            kept = values == values if values.has_nulls() else None
            for whole, column in zip((numbers, *stamps), (values, *spans.stamps), strict=True):
                source, at = (column if kept is None else column.filter(kept)).to_numpy().view(whole.dtype), 0
                for start, count in own:
                    whole[start : start + count] = source[at : (at := at + count)]

    list(side_by_side(copy, _batches(pieces, places)))
    times = [pl.Series(name, column).cast(kind) for (name, kind), column in zip(kinds.items(), stamps, strict=True)]
    owners = (("station", stations, station), ("variable", variables, variable))
    enums = [_repeated(pl.Enum(known), ranks[order], counts[order]).alias(role) for role, known, ranks in owners]
    return pl.DataFrame([*times, *enums, pl.Series("value", numbers)])


def _batches(
    pieces: list[Stretches], places: Iterator[tuple[int, int]]
) -> Iterator[list[tuple[Stretches, list[tuple[int, int]]]]]:
    """Takes them out of the list, each with its stations' `places`, in amounts that are worth a thread."""
    pieces.reverse()
    while pieces:
        batch, rows = [], 0
        while pieces and rows < 4 * BLOCK:
            piece = pieces.pop()
            batch.append((piece, [next(places) for _ in piece.spans.stations]))
            rows += len(piece.values)
        yield batch


def _ranks(names: list[str], order: list[str]) -> Indices:
    """-1 for a name that is not in `order`."""
    ranks = {name: rank for rank, name in enumerate(order)}
    return np.array([ranks.get(name, -1) for name in names])


def _repeated(kind: pl.Enum, ranks: Indices, counts: Indices) -> pl.Series:
    """Each of an Enum's names so many times. Any rank of -1 comes first, and is null."""
    none = pl.Series(dtype=kind)
    codes = ranks[ranks >= 0].astype(none.to_physical().to_numpy().dtype).repeat(counts[ranks >= 0])
    named = from_physical(pl.Series(codes), kind)
    return none.clear(absent).append(named) if (absent := int(counts[ranks < 0].sum())) else named
