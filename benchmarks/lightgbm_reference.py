"""The LightGBM reference: a model per pollutant, the lead as a feature, L1 on square roots.

400,000 rows and 250 trees of 63 leaves each, on every core. It reads the same Panel as airahead does.
"""

import lightgbm
import numpy as np

ROWS, TREES, LEAVES = 400_000, 250, 63
LAGS = (1, 2, 3, 6, 12, 23)
WEATHER = ("temperature", "dew_point", "pressure", "rain", "wind_speed")


def forward_filled(values):
    latest = np.where(np.isnan(values), 0, np.arange(len(values))[:, None, None])
    return np.take_along_axis(values, np.maximum.accumulate(latest), axis=0)


def running_mean(values, steps):
    totals, counts = (np.cumsum(part, axis=0, dtype=float) for part in (np.nan_to_num(values), ~np.isnan(values)))
    totals[steps:], counts[steps:] = totals[steps:] - totals[:-steps], counts[steps:] - counts[:-steps]
    return (totals / np.where(counts > 0, counts, np.nan)).astype(np.float32)


class Features:
    def __init__(self, panel, targets, with_weather):
        self.roots = np.sqrt(panel.select(targets).values.clip(0))
        self.filled = forward_filled(self.roots)
        self.network = np.nanmean(self.filled, axis=1)
        self.means = [running_mean(self.roots, steps) for steps in (24, 168)]
        speed, direction = np.moveaxis(panel.select(["wind_speed", "wind_direction"]).values, 2, 0)
        wind = np.stack([speed * np.sin(np.radians(direction)), speed * np.cos(np.radians(direction))], axis=2)
        self.weather = forward_filled(np.concatenate([panel.select(WEATHER).values, wind], axis=2))
        self.weather_means = [running_mean(self.weather, steps) for steps in (6, 24)]
        local = panel.timeline.local(panel.timeline.at(np.arange(len(panel)))).dt
        self.clock = np.stack([local.hour(), local.weekday(), local.ordinal_day()], axis=1)
        self.with_weather = with_weather

    def rows(self, target, origin, station, lead):
        own, ahead = self.filled[:, :, target], origin + lead
        now, weather_now = own[origin, station], self.weather[origin, station]
        columns = [
            *(lead, station, self.clock[ahead], self.filled[origin, station], self.network[origin]),
            *(now - own[origin - lag, station] for lag in LAGS),
            *(mean[origin, station, target] for mean in self.means),
            own[ahead - 24 * ((lead + 23) // 24), station],
            *(weather_now, weather_now - self.weather[origin - 24, station], self.weather_means[0][origin, station]),
        ]
        if self.with_weather:
            weather = self.weather[ahead, station]
            columns += [weather, weather - weather_now, *(mean[ahead, station] for mean in self.weather_means)]
        return np.column_stack([np.asarray(column, np.float32) for column in columns])


def forecast(panel, targets, origins, leads, with_weather):
    """`[origin, station, lead, target]` medians, from models fitted on the steps up to the first origin."""
    features = Features(panel, targets, with_weather)
    random = np.random.default_rng(0)
    stations = len(panel.stations)
    cases = [axis.ravel() for axis in np.meshgrid(origins, range(stations), range(1, leads + 1), indexing="ij")]
    medians = []
    for target in range(len(targets)):
        origin, station, lead = random.integers((168, 0, 1), (origins[0] - leads, stations, leads + 1), (2 * ROWS, 3)).T
        truth = features.roots[origin + lead, station, target]
        keep = np.flatnonzero(~np.isnan(truth))[:ROWS]
        data = lightgbm.Dataset(features.rows(target, origin[keep], station[keep], lead[keep]), truth[keep])
        settings = {"objective": "l1", "num_leaves": LEAVES, "learning_rate": 0.05, "feature_fraction": 0.7}
        model = lightgbm.train(settings | {"min_data_in_leaf": 200, "seed": 0, "verbose": -1}, data, TREES)
        medians.append(model.predict(features.rows(target, *cases)).clip(0) ** 2)
    return np.stack(medians, axis=1).reshape(len(origins), stations, leads, len(targets))
