"""How a panel's values, and its gaps, are spread over the calendar.

The calendar is the local clock's, or UTC's where the panel's timeline has none: `has_calendar` tells which.
"""

from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.panel import Floats, Panel

Cycle = Literal["month", "weekday", "hour"]

CYCLES: dict[Cycle, tuple[int, list[str]]] = {
    "month": (1, ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]),
    "weekday": (1, ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]),
    "hour": (0, [f"{hour:02}" for hour in range(24)]),
}
"""The number of each one's first group, and the groups' names."""
QUANTILES = {"min": 0, "q05": 0.05, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q95": 0.95, "max": 1}
_SCHEMA = {"variable": pl.String, "group": pl.Int64, "count": pl.Int64} | dict.fromkeys(
    ("mean", "std", *QUANTILES), pl.Float64
)


def distributions(panel: Panel, by: Cycle | None = None) -> pl.DataFrame:
    """`variable, <by>, count, mean, std, min, q05, q25, q50, q75, q95, max`, with the stations pooled.

    `CYCLES` names the groups. Wind direction is left out: `wind.rose` describes it.
    """
    if by is None:
        return _described(panel, pl.zeros(len(panel), pl.Int8, eager=True).alias("all")).drop("all")
    return _described(panel, getattr(_clock(panel).dt, by)().alias(by))


def history(panel: Panel, every: str) -> pl.DataFrame:
    """Like `distributions`, by the `time` at which each period starts. `every` is Polars' `1d`, `1w`, `1mo`..."""
    return _described(panel, _clock(panel).dt.truncate(every))


def completeness_history(panel: Panel, every: str) -> tuple[pl.Series, NDArray[np.float64]]:
    """The periods' starts, and `[station, period]`: the share measured, of the variables that a station ever has."""
    starts, members = _grouped(_clock(panel).dt.truncate(every))
    counts = np.stack([(~np.isnan(panel.values[steps])).sum(axis=0) / len(steps) for steps in members], axis=1)
    return starts, counts.sum(axis=2) / np.maximum(counts.any(axis=1).sum(axis=1, keepdims=True), 1)


def statistics(values: Floats | NDArray[np.float64]) -> dict[str, float]:
    """`count, mean, std` and the `QUANTILES` of the measured values; only the count where there are none."""
    measured = np.sort(values[~np.isnan(values)]).astype(np.float64)
    if not (count := len(measured)):
        return {"count": 0}
    below, part = np.divmod(np.array(list(QUANTILES.values())) * (count - 1), 1)
    low, high = (measured.take(below.astype(int) + shift, mode="clip") for shift in (0, 1))
    return {
        "count": count,
        "mean": measured.mean(),
        "std": measured.std(ddof=1) if count > 1 else np.nan,
        **dict(zip(QUANTILES, low + part * (high - low), strict=True)),
    }


def _clock(panel: Panel) -> pl.Series:
    return panel.timeline.local(panel.timeline.at(np.arange(len(panel))))


def _grouped(keys: pl.Series) -> tuple[pl.Series, list[NDArray[np.intp]]]:
    """The distinct keys in order, and the steps that have each."""
    order = np.argsort(keys.to_numpy(), kind="stable")
    _, firsts = np.unique(keys.to_numpy()[order], return_index=True)
    return keys.gather(order[firsts]), np.split(order, firsts[1:])


def _described(panel: Panel, keys: pl.Series) -> pl.DataFrame:
    groups, members = _grouped(keys)
    rows: list[dict[str, str | float]] = []
    for column, name in enumerate(panel.variables):
        if name != "wind_direction":
            values = np.ascontiguousarray(panel.values[:, :, column])
            rows += [{"variable": name, "group": at, **statistics(values[steps])} for at, steps in enumerate(members)]
    table = pl.DataFrame(rows, _SCHEMA).fill_nan(None)
    return table.with_columns(group=groups.gather(table["group"])).rename({"group": keys.name})
