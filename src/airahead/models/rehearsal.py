"""Rehearsals: forecasts from a fixed grid of past origins, scored to keep the Drift up to date.

They depend on the model and the readings alone, so an origin has the same intervals in a backtest, in `forecast` and
in the service, whatever else was asked for.
"""

import zlib
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from airahead.data.drift import Counts, Drift
from airahead.data.durations import DAY, HOUR, MINUTE
from airahead.data.panel import Floats
from airahead.data.quantiles import to_roots
from airahead.data.variables import describe
from airahead.data.wording import listed
from airahead.models.adaptation import MEMORY, REACHES, SIZES, reaches_after, reaching, sizes_of
from airahead.models.application import Application
from airahead.models.batches import run
from airahead.models.forecaster import Forecaster
from airahead.models.layout import Layout
from airahead.models.weather import Runs
from airahead.progress import Progress, silent
from airahead.records import record
from airahead.threads import one_thread

Indices = NDArray[np.int64]

# Seven hours go round the clock in a week, so no time of day is favoured.
_SLOTS_IN_HORIZON, _SHORTEST_SLOT, _LONGEST_SLOT = 7, 30 * MINUTE, 7 * HOUR
_STATIONS_SAMPLED = 4
_POOLS = 4
_BLOCK_VALUES = 100_000
_WORTH_A_NOTE = 1.3
_GOLDEN = (5**0.5 - 1) / 2


def slot_steps(layout: Layout) -> int:
    """From one rehearsal to the next."""
    wanted = max(-(-layout.leads // _SLOTS_IN_HORIZON), _SHORTEST_SLOT // layout.step)
    return max(min(wanted, _LONGEST_SLOT // layout.step), 1)


def checksum(model: Forecaster) -> int:
    layout = model.layout
    told = (model.name, model.trained_until.isoformat(), layout.targets, layout.leads, layout.step, MEMORY, SIZES)
    return zlib.crc32(repr((*told, [skill.mae for skill in model.skill])).encode())


def lookback(model: Forecaster, drift: Drift | None = None) -> timedelta:
    """How far back the rehearsals read: to carry on a drift of the last slot or so, or else to build one."""
    slots = 3 if drift and drift.model == checksum(model) else MEMORY + 1
    window = model.graph.inputs.get("window", (0,))[0]
    return (window + model.layout.leads + (slots + 1) * slot_steps(model.layout)) * model.layout.step + DAY


@record
class Rehearsals:
    """A rehearsal starts from the last step before each slot."""

    applied: Application
    weather: Runs | None

    def drift(self, origins: Indices, earlier: Drift | None = None, progress: Progress = silent) -> Drift:
        """Every slot that one of these origins remembers. Those that `earlier` has are not scored again."""
        model, stops = checksum(self.applied.model), self._stops(origins)
        start, stop = int(stops[0]) - MEMORY, int(stops[-1])
        if earlier is None or earlier.model != model or earlier.stop > stop:
            shape = (0, _POOLS, len(self._band_starts), len(self._layout.targets), SIZES)
            earlier = Drift(model, start, np.zeros(shape, np.uint16))
        counts = earlier.between(start, stop)
        if earlier.stop < stop:
            # Its last slot is scored again, for the readings that came late.
            first = max(earlier.stop - 1, start)
            counts[first - start :] = 0
            self._score(counts[first - start :], first, stops, progress)
        return Drift(model, stop, counts)

    @one_thread()
    def adapt(self, drift: Drift, origins: Indices, mean: Floats, quantiles: Floats) -> None:
        """Change `Application.predict`'s arrays in place. An origin reads only the slots that ended by then."""
        if not drift.counts.any():
            return
        stops, size = self._stops(origins), int(np.clip(_BLOCK_VALUES // mean[0].size, 1, MEMORY))
        for slots in np.split(np.arange(len(origins)), np.flatnonzero(np.diff(stops // MEMORY)) + 1):
            reaches = self._reaches(drift, stops[slots])
            for pool in np.flatnonzero(~np.isnan(reaches).all(axis=(0, 2, 3, 4))):
                stations = np.flatnonzero(self._pools == pool)
                for first in range(0, len(slots), size):
                    block = np.ix_(slots[first : first + size], stations)
                    by_lead = self._by_lead(reaches[first : first + size, pool])[:, None]
                    quantiles[block] = moved = reaching(quantiles[block], by_lead, self.applied.targets)
                    # The mean stays the model's own, unless the intervals have left it outside.
                    own = mean[block]
                    mean[block] = np.where(np.isnan(by_lead[..., 0]), own, own.clip(moved[..., 0], moved[..., -1]))

    def notes(self, drift: Drift) -> list[str]:
        """Name the targets whose 80 % interval has moved far by the end of the drift."""
        if not drift.counts.any():
            return []
        reaches = self._reaches(drift, np.array([drift.stop]))[0, np.unique(self._pools), ..., 1]
        known = np.isfinite(reaches).sum(axis=(0, 1)).clip(1)
        ratios = np.exp(np.nansum(np.log(reaches / REACHES[1]), axis=(0, 1)) / known)
        labels = np.array([describe(name).label for name in self.applied.targets])
        changes = {("larger", "widened"): ratios > _WORTH_A_NOTE, ("smaller", "narrowed"): ratios < 1 / _WORTH_A_NOTE}
        return [
            f"Recent errors were {than} than in training, so the intervals of {listed(labels[at].tolist())} are {how}."
            for (than, how), at in changes.items()
            if at.any()
        ]

    def _score(self, counts: Counts, first: int, stops: Indices, progress: Progress) -> None:
        """Add the errors that fall in the slots from `first` on."""
        applied, layout, model = self.applied, self._layout, self.applied.model
        length, reach = slot_steps(layout), -(-layout.leads // slot_steps(layout))
        slots = np.arange(first - reach + 1, first + len(counts))
        origins = slots * length + self._epoch
        trained_until = applied.faults.readings.moment(model.trained_until, model.source)
        last_fitted = applied.panel.timeline.index(trained_until - timedelta.resolution)
        unseen = origins >= max(last_fitted, layout.steps_per_day)
        wanted = unseen & (stops[np.searchsorted(stops, slots, "right")] - slots < MEMORY + reach)
        slots, origins = slots[wanted], origins[wanted]
        if not len(origins):
            return
        sampled = self._sampled(slots, origins)
        rehearsal, station = np.nonzero(sampled.any(axis=2))
        cases = model.cases(applied.panel, origins, applied.surroundings, self.weather, applied.revisions)
        truth = applied.panel if applied.revisions is None else applied.revisions.first_known
        columns = [truth.variables.index(name) for name in layout.targets]
        leads, size = np.arange(layout.leads), max(_BLOCK_VALUES // (layout.leads * len(columns)), 1)
        bands = np.searchsorted(self._band_starts, leads, "right") - 1
        for start in range(0, len(station), size):
            progress("Calibrating", start / len(station))
            at, stations = rehearsal[start : start + size], station[start : start + size]
            quantiles = run(model.graph, cases, origins[at], stations)["quantiles"]
            steps, slot = origins[at, None] + 1 + leads, slots[at, None] + leads // length - first
            observed = truth.values[steps.clip(max=len(truth) - 1), stations[:, None]][..., columns]
            due = (slot >= 0) & (slot < len(counts))
            case, lead, target = np.nonzero(np.isfinite(observed) & due[..., None] & sampled[at, stations][:, None])
            sizes = sizes_of(
                to_roots(observed, layout.targets)[case, lead, target],
                to_roots(quantiles, layout.targets)[case, lead, :, target],
                (slots[at][case] * (layout.leads + 1) + lead) * _GOLDEN % 1,
            )
            np.add.at(counts, (slot[case, lead], self._pools[stations][case], bands[lead], target, sizes), np.uint16(1))

    def _sampled(self, slots: Indices, origins: Indices) -> NDArray[np.bool_]:
        """`[rehearsal, station, target]`: a few of each pool's living series, in an order that changes each time.

        It comes from the stations' names, so that one which starts later changes no earlier choice.
        """
        applied, layout = self.applied, self._layout
        panel = applied.panel.select(layout.targets).at(layout.at and {*layout.at, *(applied.at or ())})
        alive = ~np.isnan(panel.latest(origins))
        names = np.array([zlib.crc32(name.encode()) for name in panel.stations], np.uint32)
        order = np.argsort((names ^ slots.astype(np.uint32)[:, None] * 0x9E3779B1) * 0x85EBCA6B, kind="stable")
        rows, sampled = np.arange(len(slots))[:, None], np.zeros_like(alive)
        for pool in np.unique(self._pools):
            queue = (alive & (self._pools == pool)[:, None])[rows, order]
            sampled[rows, order] |= queue & (queue.cumsum(axis=1, dtype=np.int32) <= _STATIONS_SAMPLED)
        return sampled

    def _reaches(self, drift: Drift, stops: Indices) -> Floats:
        """`[stop, pool, band, target, interval]`, for the targets that were asked for."""
        distinct, position = np.unique(stops, return_inverse=True)
        start = int(distinct[0]) - MEMORY
        counts = drift.between(start, int(distinct[-1]))[:, : self._pools.max() + 1, :, self.applied.columns]
        delays = (self._band_middles / slot_steps(self._layout)).astype(np.float32)
        return reaches_after(counts, distinct - start, delays)[position]

    def _by_lead(self, reaches: Floats) -> Floats:
        """`[origin, band, ...]` to `[origin, lead, ...]`, without a step from one band to the next."""
        middles = self._band_middles
        place = np.interp(np.arange(self.applied.leads), middles, np.arange(len(middles)))
        share = (place % 1).astype(np.float32)[:, None, None]
        return (1 - share) * reaches[:, np.floor(place).astype(int)] + share * reaches[:, np.ceil(place).astype(int)]

    def _stops(self, origins: Indices) -> Indices:
        """The first slot that has not ended by each origin."""
        return (origins - self._epoch) // slot_steps(self._layout)

    @property
    def _layout(self) -> Layout:
        return self.applied.model.layout

    @cached_property
    def _epoch(self) -> int:
        timeline = self.applied.panel.timeline
        return timeline.index(datetime(1970, 1, 1, tzinfo=timeline.start.tzinfo))

    @cached_property
    def _pools(self) -> Indices:
        """`[station]`. Rooms err unlike the open air, and stations that the fit never saw unlike those it did."""
        places, trained = self.applied.surroundings.places, self.applied.model.surroundings.places
        return np.array(
            [(places[name].kind == "indoor") + 2 * (name not in trained) for name in self.applied.panel.stations]
        )

    @cached_property
    def _band_starts(self) -> Indices:
        """Leads that share a tally: finely at first, where errors grow fastest, then day by day."""
        leads, day = self._layout.leads, self._layout.steps_per_day
        first = min(leads, day)
        return np.union1d([0, first // 12, first // 3], np.arange(0, leads, day))

    @cached_property
    def _band_middles(self) -> NDArray[np.float64]:
        return np.asarray((self._band_starts + np.append(self._band_starts[1:], self._layout.leads) - 1) / 2)
