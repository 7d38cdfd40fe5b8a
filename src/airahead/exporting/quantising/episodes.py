"""Cases that the calibration data may lack and a device will meet: episodes, and other seasons."""

from collections.abc import Iterator

import numpy as np

from airahead.data.quantiles import rooted
from airahead.data.variables import OUTDOOR, describe
from airahead.exporting.windows import columns, count, joined, part, plausible
from airahead.models.cases import Batch
from airahead.models.layout import Layout

_EACH = 8
_PLUMES = 256
_DATES = 64
_OTHER_SEASONS = 0.5


def rare_cases(cases: Batch, layout: Layout) -> Batch:
    """Real cases, changed to reach the lowest and highest readings that the model was trained on."""
    made = [some := part(cases, slice(_EACH))]
    for column, name in enumerate(layout.inputs if "window" in cases else ()):
        low, high = _reach(layout, name)
        made += [_shifted(some, column, low, upwards=False), _shifted(some, column, high, upwards=True)]
        if name in layout.targets and rooted([name]).all():
            made.append(_episode(cases, layout, column, high))
    return joined(*made, _plumes(cases, layout), _seasons(cases, layout))


def _reach(layout: Layout, name: str) -> tuple[float, float]:
    """A target's range in training, since its step sets the forecast's. The others can afford another season's."""
    seen, possible = layout.statistics[name], describe(name.removeprefix(OUTDOOR))
    margin = _OTHER_SEASONS * (seen.high - seen.low) * (name not in layout.targets)
    return max(seen.low - margin, possible.low), min(seen.high + margin, possible.high)


def _seasons(cases: Batch, layout: Layout) -> Batch:
    """At all times of the day and the year."""
    some = part(cases, np.arange(_DATES) % count(cases))
    shapes = {name: array.shape[1:] for name, array in cases.items() if name == "clock"}
    return some | plausible(layout, shapes, _DATES, np.random.default_rng(0))


def _plumes(cases: Batch, layout: Layout) -> Batch:
    """Pollution that comes and goes within a few steps, as from fireworks, in some columns and not in others."""
    random = np.random.default_rng(0)
    plumes = part(cases, np.arange(_PLUMES) % count(cases))
    for name, variables, highs in _pasts(cases, layout):
        age, shape = np.arange(cases[name].shape[1])[::-1, None], (_PLUMES, 1, len(variables))
        newest, oldest = np.sort(random.geometric(0.3, (2, *shape)) - 1, axis=0)
        is_struck, is_over = random.random((2, *shape)) < 0.5
        during = is_struck & rooted(variables) & (age >= newest * is_over) & (age <= oldest)
        added = during * highs * random.random((_PLUMES, 1, 1)) * np.sqrt(random.random(shape))
        plumes[name] = np.minimum(plumes[name] + added * plumes[f"{name}_mask"], highs, dtype=np.float32)
    return plumes


def _shifted(cases: Batch, column: int, end: float, upwards: bool) -> Batch:
    window = cases["window"].copy()
    past = np.ma.array(window[..., column], mask=cases["window_mask"][..., column] == 0)
    window[..., column] = (past + end - (past.max if upwards else past.min)(axis=1, keepdims=True)).filled(0)
    return cases | {"window": window}


def _episode(cases: Batch, layout: Layout, column: int, peak: float) -> Batch:
    """The worst hours at hand, with all pollutants here and at the neighbours raised until this one is at its peak."""
    newest = cases["window"][:, -1, column]
    worst = np.argsort(newest)[-_EACH:]
    episode, factor = part(cases, worst), peak / np.where(newest[worst] > 0, newest[worst], np.inf)
    for name, variables, highs in _pasts(cases, layout):
        raised = np.minimum(episode[name] * factor.clip(1)[:, None, None], highs, dtype=np.float32)
        episode[name] = np.where(rooted(variables), raised, episode[name])
    return episode


def _pasts(cases: Batch, layout: Layout) -> Iterator[tuple[str, tuple[str, ...], list[float]]]:
    """Each input that holds readings, with its variables and their highest values in training."""
    for name, variables in columns(layout).items():
        if name in cases and name != "weather":
            yield name, variables, [layout.statistics[variable].high for variable in variables]
