"""What held-back time says of fitted models: which to keep, how wide their intervals are, and their skill."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from airahead.data.dependence import Dependence
from airahead.data.forecasts import Skill
from airahead.data.panel import Floats
from airahead.data.quantiles import scores_of, to_roots
from airahead.errors import Diverged
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor
from airahead.models import series
from airahead.models.batches import run
from airahead.models.calibration import Draft, fit_stretch
from airahead.models.cases import Batch
from airahead.models.copula import fit_dependence
from airahead.records import record
from airahead.threads import on_all_cores
from airahead.training.history import History
from airahead.training.perturbing import forecast_weather
from airahead.training.split import Indices

_FEWEST_CASES, _MOST_CASES, _CASES_IN_A_HORIZON = 100, 3000, 7
_MOST_VALUES, _MOST_VALUES_UNTRAINED = 1_500_000, 200_000
_FEW_DAYS = 10
_CASES_FOR_A_THREAD = 500


@record
class Validated:
    graph: Graph
    dependence: Dependence
    skill: tuple[Skill, ...]
    notes: tuple[str, ...]


class Validation:
    """A sample of a history's held-back cases, with what was measured after each."""

    def __init__(self, history: History, seed: int, most_values: int = _MOST_VALUES) -> None:
        self._layout = layout = history.layout
        self._expects_weather = history.expects_weather
        self._random = np.random.default_rng(seed)
        held, cases = history.held, min(_MOST_CASES, most_values // (layout.leads * len(layout.targets)) + 100)
        if not history.is_split:
            # Nothing is being chosen, and a forecast without training should come at once and in little memory.
            cases = min(cases // 3, _MOST_VALUES_UNTRAINED // (layout.leads * len(layout.targets)) + 20)
            # Neighbouring origins err alike, so a few in each horizon say as much as all.
            enough = max(_FEWEST_CASES, round(_CASES_IN_A_HORIZON * history.horizons))
            if enough < min(cases, len(held.origins)):
                held = held.spread(enough, self._random)
        self._held = held = held.sample(cases, self._random)
        origins, position = np.unique(held.origins, return_inverse=True)
        self._persistence = history.targets.latest(origins)[position, held.stations][:, None]
        future = series.observed(layout)
        truth = run(Graph.of(values=future.values, mask=future.mask), held.cases, held.origins, held.stations)
        self._observed = np.where((truth["mask"] > 0) & ~np.isnan(self._persistence), truth["values"], np.nan)
        self._counts = (~np.isnan(self._observed)).sum(axis=(0, 1))
        self._medians: dict[tuple[Tensor, bool], Floats] = {}

    def eliminate(self, drafts: Mapping[str, Draft]) -> list[str]:
        """The members that are left once dropping another would no longer lower the RMSE of their mean."""
        measured = ~np.isnan(self._observed)
        spread = np.array([self._layout.statistics[name].spread for name in self._layout.targets], np.float32)
        errors = np.stack([((self._predict(d)["median"] - self._observed) / spread)[measured] for d in drafts.values()])
        # The mean's squared error is a sum over the members' products, so each trial is a small sum.
        products = errors.astype(float) @ errors.T
        kept = np.flatnonzero(np.isfinite(products.diagonal())).tolist() or [0]

        def error(members: list[int]) -> float:
            return float(products[np.ix_(members, members)].mean())

        while len(kept) > 1:
            fewer = min(([member for member in kept if member != dropped] for dropped in kept), key=error)
            if error(fewer) >= error(kept):
                break
            kept = fewer
        return [name for rank, name in enumerate(drafts) if rank in kept]

    def errors_between(self, first: Draft, second: Draft, shares: Floats, with_weather: bool = False) -> Floats:
        """The relative MAE of mixtures of the two, with each of these shares of `second`."""
        scale = self._mae(self._persistence).clip(1e-6)
        for draft in (first, second):
            if (draft.median, with_weather) not in self._medians:
                self._medians[draft.median, with_weather] = self._predict(draft, with_weather)["median"]
        start, end = (self._medians[draft.median, with_weather] for draft in (first, second))
        return np.array([np.mean(self._mae(start + share * (end - start)) / scale) for share in shares], np.float32)

    def calibrate(self, draft: Draft, fallbacks: Mapping[str, Draft]) -> Validated:
        layout, days = self._layout, self._held.days
        outputs, notes = self._predict(draft), list[str]()
        if not all(np.isfinite(values).all() for values in outputs.values()):
            raise Diverged("The model's forecasts run to infinity. Lower --set rate, or change its activation.")
        persistence = self._mae(self._persistence)
        # Over a few days, persistence beats any model now and then by luck.
        luck = 1 / days if days < _FEW_DAYS else 0
        if fallbacks and (lost := self._mae(outputs["median"]) > persistence * (1 + luck)).any():
            draft, notes = self._fall_back(draft, fallbacks, lost)
            outputs = self._predict(draft)

        errors = self._errors(outputs)
        # A network's own quantiles are nearly right already, and a few days say less about them than its training did.
        trust = np.where(draft.is_point, 1, days / (days + _FEW_DAYS)).astype(np.float32)
        stretch, with_weather = fit_stretch(errors, outputs["offsets"], days) ** trust, None
        if self._expects_weather and "weather" in Graph.of(median=draft.median).inputs:
            informed = self._predict(draft, with_weather=True)
            with_weather = fit_stretch(self._errors(informed), informed["offsets"], days) ** trust
        offsets = np.sort((outputs["offsets"] * stretch).swapaxes(2, 3))
        columns = (column.tolist() for column in (self._counts, self._mae(outputs["median"]), persistence))
        return Validated(
            Graph.of(**draft.calibrated(layout, stretch, with_weather)),
            fit_dependence(scores_of(errors, offsets), layout.steps_per_day),
            tuple(Skill(*row) for row in zip(layout.targets, *columns, strict=True) if row[1]),
            tuple(notes),
        )

    def _fall_back(
        self, draft: Draft, fallbacks: Mapping[str, Draft], lost: np.typing.NDArray[np.bool_]
    ) -> tuple[Draft, list[str]]:
        best = np.argmin([self._mae(self._predict(model)["median"]) for model in (draft, *fallbacks.values())], axis=0)
        notes = []
        for rank, (name, fallback) in enumerate(fallbacks.items(), start=1):
            if (chosen := lost & (best == rank)).any():
                draft = draft.unless(chosen, fallback)
                names = ", ".join(np.array(self._layout.targets)[chosen])
                notes.append(f"For {names} the network lost to persistence on held-back time, so {name} stands in.")
        return draft, notes

    def _predict(self, draft: Draft, with_weather: bool = False) -> Batch:
        graph, held = Graph.of(median=draft.judged.median, offsets=draft.judged.offsets), self._held
        cases = held.cases if with_weather else held.cases._replace(weather=None, hindsight=None)

        def predicted(part: tuple[Indices, np.random.Generator]) -> Batch:
            rows, random = part
            change = partial(forecast_weather, self._layout, random=random)
            return run(graph, cases, held.origins[rows], held.stations[rows], change)

        parts = np.array_split(np.arange(len(held.origins)), len(held.origins) // _CASES_FOR_A_THREAD or 1)
        outputs = on_all_cores(predicted, list(zip(parts, self._random.spawn(len(parts)), strict=True)))
        return {name: np.concatenate([part[name] for part in outputs]) for name in graph.outputs}

    def _mae(self, forecast: Floats) -> Floats:
        errors: Floats = np.nansum(np.abs(forecast - self._observed), axis=(0, 1), dtype=float) / self._counts.clip(1)
        return errors

    def _errors(self, outputs: Batch) -> Floats:
        return to_roots(self._observed, self._layout.targets) - to_roots(outputs["median"], self._layout.targets)
