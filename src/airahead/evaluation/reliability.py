"""Whether an outlook can be taken at its word: its categories, chances and ranges against what was measured."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airahead.data.forecasts import Forecast
from airahead.data.panel import Floats
from airahead.data.timeline import Timeline
from airahead.indices import WHO_GUIDELINES, Index
from airahead.indices.engine import Mask, overall
from airahead.indices.outlook import joined, outlook_of
from airahead.records import record
from airahead.scores.events import event_measures
from airahead.threads import one_thread

_PATHS = 100
# Origins that are worked out together share their draws. This many sets of them average that noise out.
_LEAST_DRAWS = 50
_BINS = 10
_AQI = "aqi"
_COLUMNS = ("low", "median", "high", "measured", "persistence", "repeat", "stated")


@record(eq=False)
class Reliability:
    """A case is a station and day, from one origin, that was both forecast and measured, and lay mostly ahead.

    There are two baselines: `persistence` holds the last reading, and `repeat` plays the last 24 hours again.
    """

    origins: int
    """How many of the backtest's origins were checked."""
    guidelines: pl.DataFrame
    """`variable, cases, base_rate, brier, persistence_brier, repeat_brier, base_rate_brier, coverage80`"""
    guideline_bins: pl.DataFrame
    """`low, high, cases, stated, observed`: the chances of passing a guideline, pollutants pooled."""
    aqi: pl.DataFrame
    """`cases, right, persistence_right, repeat_right, coverage80`: how often the category was right, if any."""
    category_bins: pl.DataFrame
    """Like `guideline_bins`, for the chance given to the index's category."""
    events: pl.DataFrame
    """`period, variable, above, category, cases, events`, then `scores.events`' measures, and again for persistence.

    The `variable` is `aqi` for the index reaching a category or worse, or a pollutant passing its WHO guideline.
    """


def alike_origins(timeline: Timeline, origins: NDArray[np.int64], leads: int, index: Index) -> list[list[int]]:
    """Small groups of positions in `origins`, around which the clock and the index's bands run alike."""
    margin = 3 * timeline.steps_per_day
    around = np.arange(-margin, leads + margin)
    revisions = np.unique([np.datetime64(scale.since) for scale in index.scales["day"]])
    clocks = timeline.local(timeline.at((origins[:, None] + around).ravel())).to_numpy().reshape(-1, len(around))
    alike = defaultdict(list)
    for position, clock in enumerate(clocks):
        dates = clock.astype("datetime64[D]")
        alike[(clock - dates[0]).tobytes(), np.searchsorted(revisions, dates, "right").tobytes()].append(position)
    size = max(len(origins) // _LEAST_DRAWS, 1)
    return [group[first : first + size] for group in alike.values() for first in range(0, len(group), size)]


def check_outlooks(groups: Iterable[list[tuple[Forecast, Floats]]], index: Index, hourly: bool) -> Reliability:
    """Forecasts from `alike_origins`, each with what was then measured. `hourly` adds events of the hours' index."""
    found, count = defaultdict(list), 0
    with one_thread():
        for group in groups:
            count += len(group)
            forecasts, observed = zip(*group, strict=True)
            for key, rows in _cases(_as_one(forecasts), np.concatenate(observed), index, hourly, seed=count):
                found[key].append(rows)
    reaching = [f"reaching{rank}" for rank in range(len(index.categories))]

    def cases(period: str, variable: str) -> pl.DataFrame:
        names = [*_COLUMNS, *(reaching if variable == _AQI else ())]
        rows = np.vstack([np.empty((0, len(names))), *found[period, variable]])
        return pl.DataFrame(rows, names, orient="row").drop_nans()

    def event(period: str, variable: str, level: int, category: str | None = None) -> pl.DataFrame:
        return cases(period, variable).select(
            "low",
            "high",
            "measured",
            pl.col("median", "persistence", "repeat") > level,
            stated=reaching[index.category(level + 1)] if category else "stated",
            happened=pl.col("measured") > level,
            period=pl.lit(period),
            variable=pl.lit(variable),
            above=level,
            category=pl.lit(category, pl.String),
        )

    chances = pl.concat(event("day", figure.variable, level) for figure, level in WHO_GUIDELINES.items())
    categories = [event(period, _AQI, c.low - 1, c.name) for period in ("day", "hour") for c in index.categories[1:]]
    happened, covered = pl.col("happened").cast(pl.Float64), pl.col("measured").is_between("low", "high").mean()
    events = (
        pl.concat([*categories, chances])
        .group_by("period", "variable", "above", "category", maintain_order=True)
        .agg(
            cases=pl.len(),
            events=pl.sum("happened"),
            **event_measures(pl.col("median"), pl.col("stated")),
            **event_measures(pl.col("persistence"), pl.col("persistence"), "persistence_"),
        )
    )
    guesses = {"": "stated", "persistence_": "persistence", "repeat_": "repeat"}
    guidelines = chances.group_by("variable", maintain_order=True).agg(
        cases=pl.len(),
        base_rate=happened.mean(),
        **{f"{key}brier": event_measures(happened > 0, pl.col(name))["brier"] for key, name in guesses.items()},
        base_rate_brier=happened.var(ddof=0),
        coverage80=covered,
    )

    aqi = cases("day", _AQI)
    truth = index.category(aqi["measured"])
    guesses = {"right": "median", "persistence_right": "persistence", "repeat_right": "repeat"}
    aqi = aqi.with_columns(pl.Series(name, index.category(aqi[guess]) == truth) for name, guess in guesses.items())
    return Reliability(
        count,
        guidelines,
        _bins(chances, "happened"),
        aqi.select(pl.len().alias("cases"), pl.col(*guesses).mean(), coverage80=covered).filter(pl.col("cases") > 0),
        _bins(aqi, "right"),
        events,
    )


def _as_one(forecasts: Sequence[Forecast]) -> Forecast:
    """The first, with the others as further stations: most of an outlook's cost is the same for few as for many."""
    first = forecasts[0]
    recent = np.concatenate([forecast.recent.values for forecast in forecasts], axis=1)
    return replace(
        first,
        recent=replace(first.recent, values=recent, stations=first.stations * len(forecasts)),
        mean=np.concatenate([forecast.mean for forecast in forecasts]),
        quantiles=np.concatenate([forecast.quantiles for forecast in forecasts]),
    )


def _cases(
    forecast: Forecast, observed: Floats, index: Index, hourly: bool, seed: int
) -> Iterator[tuple[tuple[str, str], Floats]]:
    """By period and variable, rows of `_COLUMNS`. The index's go on with the chance of reaching each category."""
    outlook = outlook_of(forecast, index, hourly=hourly, paths=_PATHS, seed=seed)
    calendar, came = outlook.calendar, joined(forecast, dict(enumerate(observed.T[..., None])))
    held = joined(forecast, dict(enumerate(_baselines(forecast))))
    for period, ratings in outlook.ratings.items():
        wanted = [*index.figures(period), *(outlook.levels if period == "day" else ())]
        measured, plain = (calendar.figures(period, wanted, series) for series in (came, held))
        # A day that was mostly measured by the origin would be easy to get right.
        ahead = calendar.stops[period] - 1 >= 1 - calendar.starts[period]
        for figure, levels in outlook.levels.items() if period == "day" else ():
            rows = _rows(ahead, levels, measured[figure], plain[figure], outlook.chances[figure])
            yield (period, figure.variable), rows
        dates = calendar.clocks[period][:, None, None]
        if sub_indices := index.sub_indices(period, measured, dates):
            # An index that lacks one of the forecast's pollutants is another quantity, and would read too low.
            whole = sum(~np.isnan(values) for values in sub_indices.values()) == ratings.rests_on.sum(2).T[..., None]
            aqi, guesses = np.where(whole, overall(sub_indices), np.nan), index.sub_indices(period, plain, dates)
            reaching = ratings.chances[..., ::-1].cumsum(axis=-1)[..., ::-1]
            yield (period, _AQI), _rows(ahead, ratings.aqi, aqi, overall(guesses), ratings.category_chance, reaching)


def _rows(kept: Mask, ranges: Floats, truth: Floats, guesses: Floats, *stated: Floats) -> Floats:
    """`truth` and `guesses` have the periods first, and the rest the stations."""
    columns = np.dstack([ranges, truth.swapaxes(0, 1), guesses.swapaxes(0, 1), *stated])
    return columns[:, kept].reshape(-1, columns.shape[-1])


def _baselines(forecast: Forecast) -> Floats:
    """`[variable, lead, station, path]`: the last reading held, and the last 24 hours repeated with it in the gaps."""
    recent, day = forecast.recent, forecast.timeline.steps_per_day
    repeated = recent.between(len(recent) - day, len(recent)).values[np.arange(forecast.leads) % day]
    held = np.broadcast_to(forecast.latest, repeated.shape)
    return np.stack([held, np.where(np.isnan(repeated), held, repeated)], axis=-1).transpose(2, 0, 1, 3)


def _bins(cases: pl.DataFrame, outcome: str) -> pl.DataFrame:
    # Rounded first, as 0.7 is a little less in float32.
    number = (pl.col("stated") * _BINS).round(3).floor().clip(upper_bound=_BINS - 1)
    return (
        cases.group_by(low=number / _BINS, high=(number + 1) / _BINS)
        .agg(cases=pl.len(), stated=pl.mean("stated"), observed=pl.mean(outcome))
        .sort("low")
    )
