"""Cases: a history from which any station's inputs at any origin are gathered by index."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from airahead.data.panel import Panel
from airahead.data.public_holidays import holidays_in
from airahead.data.quality.revisions import Editions
from airahead.data.variables import describe
from airahead.graph.backends import Array
from airahead.models.layout import Layout
from airahead.models.surroundings import Surroundings
from airahead.models.weather import Runs, observed_runs

Batch = dict[str, Array]
"""A graph's inputs by name. Each series is 0 where unmeasured and has a `NAME_mask` that is 1 where measured."""


class Cases(NamedTuple):
    """Series are `[station, time, variable]`, so that a window lies in one piece."""

    window: Array
    neighbours: Array
    targets: Array
    peers: Array
    """`[station, neighbour]`: rows of `targets`, or -1."""
    bearings: Array
    observed: Array
    """`[1, time, 1]`: NaN at the steps whose targets a loss may not see."""
    clock: Array
    """`[time, 3]`, as `series.clock` has it."""
    weather: Runs | None = None
    hindsight: Runs | None = None
    """In training only: the weather that came, from which forecasts of it are made up."""
    editions: Editions | None = None
    """In forecasts only: where the series keep the steps that an origin saw before a fault came to light."""
    regions: Array | None = None
    """`[station]`, in forecasts by a RegionalGraph only: whose graph forecasts it."""

    @classmethod
    def of(cls, panel: Panel, layout: Layout, surroundings: Surroundings, weather: Runs | None) -> "Cases":
        window = panel.by_station(layout.inputs)
        targets = window if layout.targets == layout.inputs else panel.by_station(layout.targets)
        local = panel.timeline.local(panel.timeline.at(np.arange(len(panel) + layout.leads))).dt
        hour = local.hour() + local.minute() / 60
        weekday = local.weekday() - 1
        if layout.holidays:
            weekday += 7 * local.date().is_in(holidays_in(layout.holidays, local.year().unique())).cast(pl.Int8)
        clock = pl.DataFrame({"hour": hour, "weekday": weekday, "day": local.ordinal_day()})
        neighbours = surroundings.neighbourhood(targets, panel.stations)
        peers = surroundings.rows(panel.stations, layout.neighbours)
        bearings = surroundings.bearings(panel.stations, layout.neighbours)
        observed = np.ones((1, len(panel), 1), np.float32)
        return cls(
            window, neighbours, targets, peers, bearings, observed, clock.cast(pl.Float32).to_numpy(order="c"), weather
        )

    def gather(self, shapes: Mapping[str, tuple[int, ...]], origins: Array, stations: Array) -> Batch:
        """The inputs of these shapes. Only `observed`, the clock and the weather lie after an origin."""
        batch: Batch = {}
        # A series comes with its mask, even if a graph reads only the mask, or more of it.
        shapes = {name.removesuffix("_mask"): shape for name, shape in sorted(shapes.items(), key=lambda pair: pair[1])}

        def add(name: str, series: Array, rows: Array, first: Array, length: int) -> None:
            steps = first[:, None] + np.arange(length)
            if self.editions is not None and name in ("window", "neighbours", "peers"):
                steps = self.editions.rows(steps, steps[:, -1:])
            inside = (steps >= 0) & (steps < series.shape[1]) & (rows >= 0)[:, None]
            flat = np.where(inside, rows[:, None] * series.shape[1] + steps, 0)
            values = np.take(series.reshape(-1, series.shape[2]), flat, axis=0, mode="clip")
            # With the cases side by side in memory, as `Abreast` runs them.
            values = values.transpose(1, 2, 0).copy()
            measured = ~np.isnan(values) & inside.T.copy()[:, None]
            values.view(np.int32)[...] *= measured  # Several times faster than `where`.
            batch[name] = values.transpose(2, 0, 1)
            batch[f"{name}_mask"] = measured.astype(np.float32).transpose(2, 0, 1)

        for name in ("window", "neighbours"):
            if name in shapes:
                add(name, getattr(self, name), stations, origins + 1 - shapes[name][0], shapes[name][0])
        if "peers" in shapes:
            rows, (steps, width) = self.peers[stations], shapes["peers"]
            add("peers", self.targets, rows.ravel(), np.repeat(origins + 1 - steps, rows.shape[1]), steps)
            for name in ("peers", "peers_mask"):
                batch[name] = batch[name].reshape(*rows.shape, steps, -1).swapaxes(1, 2).reshape(-1, steps, width)
        if "bearings" in shapes:
            batch["bearings"] = self.bearings[stations, None]
        if "observed" in shapes:
            add("observed", self.observed, np.zeros_like(stations), origins + 1, shapes["observed"][0])
            allowed = batch["observed_mask"]
            add("observed", self.targets, stations, origins + 1, shapes["observed"][0])
            batch |= {name: batch[name] * allowed for name in ("observed", "observed_mask")}
        if "clock" in shapes:
            batch["clock"] = self.clock[origins[:, None] + 1 + np.arange(shapes["clock"][0])]
        if "weather" in shapes:
            batch["weather"] = batch["weather_mask"] = np.zeros((len(origins), *shapes["weather"]), np.float32)
            for name, runs in (("weather", self.weather), ("hindsight", self.hindsight)):
                if runs is not None:
                    rows = runs.rows[runs.run[origins], stations]
                    add(name, runs.values, rows, runs.age[origins] + 1, shapes["weather"][0])
        return batch


def weather_that_came(panel: Panel, layout: Layout, surroundings: Surroundings) -> Runs:
    """To stand in for its forecast. Targets and pollutants stay unknown, even if the model takes forecasts of them."""
    names = [name if describe(name).role == "weather" and name not in layout.targets else "" for name in layout.weather]
    return observed_runs(panel, names, surroundings)
