"""A source's cases as rows of one table: a target's Portrait at one origin, and what followed at a few leads."""

from dataclasses import fields

import jax
import numpy as np

from airahead.graph.graphs import Graph
from airahead.graph.tensors import concat
from airahead.models import series
from airahead.models.catalogue import CATALOGUE
from airahead.models.features import Past
from airahead.models.portrait import Portrait
from airahead.models.pretrained import Start
from airahead.training.compiled import COMPILER_OPTIONS, backend
from airahead.training.history import History
from airahead.training.perturbing import forecast_weather

PORTRAIT = [field.name for field in fields(Portrait)]
LEADS = 8
WEATHER_FEATURES = 36
_BATCH = 32
_PROGRAMS = {}


def examples(readings, options, rows, random):
    """Arrays by name, each with a row for each example. Half precision is enough for numbers of order one."""
    history = History.of(readings, CATALOGUE["ridge"], options, None)
    layout = history.layout
    graph = _graph(layout)
    cases = history.whole.cases
    origins = np.r_[history.fitted.origins, history.held.origins]
    stations = np.r_[history.fitted.stations, history.held.stations]
    # Sources of one shape differ only in their constants, and share a program.
    evaluate = _PROGRAMS.setdefault(
        repr(graph.nodes),
        jax.jit(
            lambda batch, leads, arrays: graph.evaluate(batch, backend(leads=leads), arrays),
            compiler_options=COMPILER_OPTIONS,
        ),
    )
    constants = jax.device_put(graph.arrays)
    parts, count = [], 0
    while count < rows:
        chosen = random.integers(len(origins), size=_BATCH)
        batch = cases.gather(graph.inputs, origins[chosen], stations[chosen])
        batch = _degraded(forecast_weather(layout, batch, random), layout, random)
        # One lead from each of several stretches, the near ones more finely.
        leads = (((np.arange(LEADS) + random.random(LEADS)) / LEADS) ** 1.4 * layout.leads).astype(np.int32)
        parts.append(_rows(jax.device_get(evaluate(batch, leads, constants))))
        count += len(parts[-1]["truth"])
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _graph(layout):
    past = Past.of(layout, layout.window())
    portrait = Portrait.of(layout, past, Start().window(layout))
    truth = series.observed(layout).thin().roots().scaled(past.level, past.spread)
    alive = series.window(layout, layout.steps_per_day).only(layout.targets).mask.max(-2)
    _, usual = series.training_scale(layout.scales, layout.targets)
    tensors = {name: getattr(portrait, name) for name in PORTRAIT}
    return Graph.of(
        **{name: tensor for name, tensor in tensors.items() if tensor is not None},
        truth=truth.values.clip(-30, 30),
        measured=truth.mask * alive,
        scale=concat([past.level / past.spread, past.spread / usual], -2).transpose(),
    )


def _degraded(batch, layout, random):
    """As a young, patchy or lonely station would have it."""

    def chance(share, *shape):
        return random.random((_BATCH, *(shape or (1, 1)))) < share

    def keep(name, kept):
        for key in {name, f"{name}_mask"} & batch.keys():
            batch[key] = batch[key] * kept[:, -batch[key].shape[1] :]

    steps, width = batch["window"].shape[1:]
    periods = np.where(chance(0.2), 7, np.where(chance(0.2), 28 ** random.random((_BATCH, 1, 1)), 99))
    old_enough = np.arange(steps, 0, -1)[:, None] <= periods * layout.period
    others = ~np.isin(layout.inputs, layout.targets)
    lost = chance(0.1, 1, width) | chance(0.4) & others
    keep("window", old_enough & ~lost & ~(chance(0.06) & chance(0.3, steps, width)))
    keep("neighbours", old_enough & ~chance(0.15))
    keep("weather", ~chance(0.3) & ~chance(0.1, 1, len(layout.weather)))
    return batch


def _rows(outputs):
    case, target = np.nonzero(outputs["measured"].any(axis=1))
    rows = {name: outputs[name][case, target][:, None] for name in ("target", "rows", "scale")}
    rows |= {name: outputs[name][case, :, target][:, :, None] for name in ("cycles", "truth", "measured")}
    rows |= {name: outputs[name][case] for name in ("station", "ahead")}
    rows["fading"] = np.broadcast_to(outputs["fading"], (len(case), LEADS, 1, 1))
    rows["weather"] = (
        outputs["weather"][case] if "weather" in outputs else np.zeros((len(case), LEADS, WEATHER_FEATURES))
    )
    return {name: np.asarray(part, np.float16) for name, part in rows.items()}
