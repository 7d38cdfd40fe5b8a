"""What the backbone reads: each target as numbers that mean the same at any station, step and set of variables."""

import math

import numpy as np

from airahead.data.durations import DAY, HOUR
from airahead.data.panel import Floats
from airahead.data.quantiles import rooted
from airahead.graph.tensors import Tensor, concat, constant
from airahead.models import series
from airahead.models.features import LIMIT, MEMORY_HOURS, Past, running_means, waves
from airahead.models.layout import Layout
from airahead.models.series import Series
from airahead.records import record

KINDS = (("pm25", "pm1"), ("pm10",), ("no2",), ("no", "nox"), ("o3",), ("so2",), ("co",), ("co2",), ("iaq",))
COMPANIONS = ("pm25", "pm10", "no2", "o3", "co", "temperature", "humidity", "dew_point", "pressure", "wind_speed")
# A notable departure of each, in its own unit; of the square root for rain.
_WEATHER = {"temperature": 3, "humidity": 15, "dew_point": 5, "pressure": 5, "wind_speed": 1.2, "rain": 0.3}
_SPANS_IN_A_PERIOD = 9


@record
class Portrait:
    """Levels are on the scale of `Past`. Nothing here comes from the training set, so a new sensor has it all."""

    target: Tensor
    """`[target, feature]`: its own past and its neighbours'."""
    station: Tensor
    """`[1, feature]`: the station's other variables, the step and the time of the origin."""
    rows: Tensor
    """`[target, term]`: levels that a forecast may lean on at any lead."""
    cycles: Tensor
    """`[thinned lead, target, term]`: levels that the window suggests for each lead."""
    ahead: Tensor
    """`[thinned lead, feature]`: how far ahead each lead is, and its calendar."""
    fading: Tensor
    """`[thinned lead, 1, 1]`: the share of a departure that typically remains at each lead."""
    weather: Tensor | None
    """`[thinned lead, feature]`: the forecast weather's departures from the window's."""

    @classmethod
    def of(cls, layout: Layout, past: Past, steps: int) -> "Portrait":
        """`steps` is the long window, from which the habits of a series are told."""
        period, leads = layout.period, layout.leads
        inputs = series.window(layout, past.steps)
        own = inputs.only(layout.targets).roots().scaled(past.level, past.spread)
        long = series.window(layout, steps).only(layout.targets).roots().scaled(past.level, past.spread)
        far = long.mean().values
        cycle, long_cycle = _cycle(own, period), _cycle(long, period).scaled(far, 1)
        residual, long_residual = _less(own, long_cycle.values), _less(long, long_cycle.values + far)
        sizes = Series(long_residual.values.map("abs"), long.mask, long.variables)
        around = _standardised(_around(layout, own), layout)
        around_cycle = _cycle(around, period)
        around_residual = _less(around, around_cycle.values)
        weekend, weekend_now, weekend_level = _weekends(layout, long_residual)

        profiles = [long_cycle.values, cycle.values, around_cycle.filled(cycle.values)]
        now = [profile.select([-1], -2) for profile in profiles]
        slope = (long_cycle.values - long_cycle.at(range(-1, period - 1)).values) * 2
        unrest = _cycle(sizes, period).scaled(sizes.mean().values, 0.5).values
        yesterdays = [_smoothed(part.recent(period).values) for part in (residual, around_residual)]
        cycles = [_over_leads(profile, leads) for profile in (*profiles, slope, unrest, *yesterdays)]
        weeks = long_residual.recent(steps // (7 * period) * 7 * period or period)
        cycles += [weekend, weeks.by_period(min(7 * period, weeks.steps)).mean().repeated(leads).values]
        around_now = around.at([-1]).scaled(past.last, 1).values
        calm = own.values.clip(-0.5, 0.5).sum(-2) * 4 / own.mask.sum(-2).maximum(1)
        rows = [past.last, now[0], past.day, far, past.trend, past.pull, around_now, calm]
        target = [
            *rows,
            *now[1:],
            *(unrest.select([-1], -2), weekend_now, weekend_level),
            *_course(own, residual, period),
            *_course(around, around_residual, period),
            *_texture(residual, period),
            *(_roughness(around_residual, lag) for lag in (1, 4, period)),
            *(_roughness(long_residual, lag) for lag in (1, period // 4 + 1, period, 2 * period)),
            _mean(residual.values * around_residual.values, residual.mask * around_residual.mask),
            *(profile.map("abs").mean(-2) * 2 for profile in (*profiles, profiles[0] - profiles[1], slope, unrest)),
            long.mask.sum(-2) * (1 / (28 * period)),
            (sizes.mean().values + 0.05).map("log"),
            _mean(long_residual.values.clip(-0.5, 0.5), long.mask) * 8,
            long.recent(2 * past.steps).mean().values * 2,
            (past.spread / past.level.maximum(1e-3)).minimum(1) * (3 * rooted(layout.targets)),
            past.last * 0 + np.array([np.isin(layout.targets, kind) for kind in KINDS]),
        ]

        clock = series.working_clock(layout)
        pace = [np.log(layout.step / HOUR) / 2, layout.step >= DAY]
        origin = waves(clock.select([0], -2), weekly=True)
        station = [_companions(layout, inputs), origin, origin.select([0, 1]) * 0 + pace]
        ranks = np.arange(1, leads + 1)[:, None]
        hours = ranks * (layout.step / HOUR)
        nearness = np.exp(-np.hstack([hours / [0.5, 2, 8, 32, 128], ranks / [1.5, 6]]))
        calendar = concat([waves(clock.thin(), weekly=True), _is_weekend(_week_angle(clock.thin()).map("sin"))])
        return cls(
            concat(target, -2).clip(-LIMIT, LIMIT).transpose(),
            concat(station),
            concat(rows, -2).transpose(),
            concat(part.thin().expand(-1) for part in cycles).clip(-LIMIT, LIMIT),
            concat([calendar, calendar.select([0]) * 0 + constant(nearness).thin()]),
            constant(np.exp(-hours / MEMORY_HOURS)).thin().expand(-1),
            _weather(layout, inputs) if _WEATHER.keys() & layout.weather.keys() else None,
        )


def _week_angle(clock: Tensor) -> Tensor:
    """Its sine is highest in the middle of the weekend."""
    return clock @ [[math.tau / 168], [math.tau / 7], [0.0]] + math.tau * (1 / 4 - 143.5 / 168)


def _is_weekend(sine: Tensor) -> Tensor:
    return ((sine - math.cos(math.tau / 7)) * 10 + 0.5).clip(0, 1)


def _weekends(layout: Layout, residual: Series) -> tuple[Tensor, Tensor, Tensor]:
    """What the kind of day adds to the daily cycle's shape at each lead and at the origin, and a weekend's level."""
    angle = _week_angle(series.working_clock(layout))
    turns = 2 * np.pi * np.arange(-residual.steps, 0)[:, None] * (layout.step / (7 * DAY))
    first = (_week_angle(series.clock(layout).select([0], -2)) + np.array([[0], [np.pi / 2]])).map("sin")
    was = _is_weekend(np.hstack([np.cos(turns), np.sin(turns)]) @ first)
    effect = _cycle(Series(residual.values * was, residual.mask * was, residual.variables), layout.period).values
    level = effect.mean(-2)
    shape = _smoothed(effect - level) * 3
    ahead = _over_leads(shape, layout.leads) * (_is_weekend(angle.map("sin")) - 2 / 7)
    return ahead, shape.select([-1], -2) * (was.select([-1], -2) - 2 / 7), level * 3


def _smoothed(profile: Tensor) -> Tensor:
    places = np.arange(profile.shape[-2])
    before, after = (profile.select((places + side).clip(0, places[-1]), -2) for side in (-1, 1))
    return profile * 0.5 + (before + after) * 0.25


def _around(layout: Layout, own: Series) -> Series:
    if layout.has_neighbours:
        return series.neighbours(layout, own.steps).roots()
    return Series(own.values * 0, own.mask * 0, own.variables)


def _standardised(past: Series, layout: Layout) -> Series:
    return past.scaled(*past.level_and_spread(layout.scales))


def _cycle(past: Series, period: int) -> Series:
    """`[place in the period, variable]`: the mean at each, from the step after the origin on."""
    return past.by_period(period).mean().repeated(period)


def _over_leads(profile: Tensor, leads: int) -> Tensor:
    return profile.select(np.arange(leads) % profile.shape[-2], -2)


def _less(past: Series, cycle: Tensor) -> Series:
    values = past.by_period(cycle.shape[-2]).values - cycle.reshape(1, -1)
    return Series(values.reshape(past.steps, -1) * past.mask, past.mask, past.variables)


def _spans(steps: int, period: int) -> Floats:
    """`[span, time]`: four single steps, spans that grow to the last period, then whole periods."""
    edges = np.r_[1, 2, 3, np.geomspace(4, period, _SPANS_IN_A_PERIOD - 3).round(), period * np.array([2, 3, 4, 7])]
    ranks = np.arange(len(edges))
    edges = np.maximum.accumulate(edges - ranks) + ranks
    spans: Floats = (np.searchsorted(edges, np.arange(steps, 0, -1)) == ranks[:, None]).astype(np.float32)
    return spans


def _course(past: Series, residual: Series, period: int) -> list[Tensor]:
    """Means over the spans without the daily cycle, the last changes with it, and how much was measured."""
    means = residual.means(_spans(past.steps, period))
    steps = np.arange(-4, 0).clip(-past.steps)
    later, earlier = past.at(steps[1:].tolist()), past.at(steps[:-1].tolist())
    changes = (later.values - earlier.values) * later.mask * earlier.mask * 2
    missing = [means.mask.select([0, 1], -2), past.recent(period).mask.mean(-2), past.mask.sum(-2) * (1 / (7 * period))]
    return [means.values, changes, 1 - concat(missing, -2)]


def _mean(values: Tensor, mask: Tensor) -> Tensor:
    """Of values that are 0 outside the mask."""
    return values.sum(-2) / mask.sum(-2).maximum(1)


def _roughness(past: Series, lag: int) -> Tensor:
    """The logarithm of the typical change over so many steps, which says how far to trust the last reading."""
    lag = min(lag, past.steps - 1)
    later, earlier = past.at(range(lag, past.steps)), past.at(range(past.steps - lag))
    both = later.mask * earlier.mask
    return (_mean((later.values - earlier.values).map("abs") * both, both) + 0.05).map("log") + 1


def _texture(past: Series, period: int) -> list[Tensor]:
    today = past.recent(period)
    return [
        *(_roughness(past, lag) for lag in (1, 4, period)),
        _roughness(past.recent(period // 2 + 2), 1),
        _mean(past.values.map("abs"), past.mask) * 2,
        today.values.max(-2) * 0.5,
        (today.values * -1).max(-2) * 0.5,
    ]


def _companions(layout: Layout, inputs: Series) -> Tensor:
    """A fixed place for each common variable, which is empty where the station lacks it."""
    known = [name for name in COMPANIONS if name in layout.inputs] or layout.inputs[:1]
    past = _standardised(inputs.only(known).roots(), layout)
    residual = _less(past, _cycle(past, layout.period).values)
    spans = _spans(past.steps, layout.period)
    means = residual.means(np.add.reduceat(spans[: _SPANS_IN_A_PERIOD + 1], [0, 1, 4, 7, _SPANS_IN_A_PERIOD]))
    parts = concat([means.values.clip(-4, 4), means.mask.mean(-2)], -2)
    return Series(parts, parts, past.variables).only(COMPANIONS).values.reshape(1, -1)


def _weather(layout: Layout, inputs: Series) -> Tensor:
    known = [name for name in _WEATHER if name in layout.weather]
    forecast = series.weather(layout).only(known).roots()
    usual = inputs.only(known).roots().by_period(layout.period).mean().repeated(layout.leads)
    unit = [_WEATHER[name] for name in known]
    departure = Series(forecast.values, forecast.mask * usual.mask, forecast.variables).scaled(usual.values, unit)
    now, first = departure.thin(), departure.at([0])
    parts = [now.mask, now.values, (now.values - first.values) * now.mask * first.mask]
    parts += [mean * now.mask for mean in running_means(departure.values.cumsum(-2), layout)]
    return concat(Series(part, part, now.variables).only(tuple(_WEATHER)).values for part in parts).clip(-4, 4)
