"""Made-up inputs for a model: plausible ones from its training scales, and the same with gaps or at extremes."""

from collections.abc import Mapping

import numpy as np

from airahead.data.durations import HOUR
from airahead.data.panel import Floats
from airahead.data.quantiles import from_roots
from airahead.data.variables import OUTDOOR
from airahead.models.cases import Batch
from airahead.models.layout import Layout
from airahead.models.series import training_scale

Shapes = Mapping[str, tuple[int, ...]]

_WAVES = 4
_USUAL_KM = 15


def columns(layout: Layout) -> dict[str, tuple[str, ...]]:
    """The variable in each column of each input that has a mask."""
    peers = layout.targets * layout.neighbours
    return {"window": layout.inputs, "neighbours": layout.targets, "peers": peers, "weather": tuple(layout.weather)}


def plausible(layout: Layout, shapes: Shapes, size: int, random: np.random.Generator, *, wild: bool = False) -> Batch:
    """Levels and slow waves of the training set's size. `wild` ones lie far beyond it, spike, or never move."""
    batch: Batch = {}
    level = 0.6 * random.standard_normal((size, 1, 1), np.float32)
    for name, variables in columns(layout).items():
        if name not in shapes:
            continue
        scores = level + _waves(size, shapes[name][0], len(variables), random)
        if wild:
            scores[0::4] += 10
            scores[1::4] -= 10
            scores[2::4] += 20 * (random.random(scores[2::4].shape) < 0.05)
            scores[3::4] = scores[3::4, :1]
        centre, spread = training_scale(layout.weather if name == "weather" else layout.scales, variables)
        values = from_roots(centre + spread * scores, [variable.removeprefix(OUTDOOR) for variable in variables])
        batch[name], batch[f"{name}_mask"] = values.astype(np.float32), np.ones(values.shape, np.float32)
    if "bearings" in shapes:
        batch["bearings"] = _USUAL_KM * random.standard_normal((size, *shapes["bearings"]), np.float32)
    if "clock" in shapes:
        hours = random.integers(0, 364 * 24, (size, 1)) + np.arange(shapes["clock"][0]) * (layout.step / HOUR)
        batch["clock"] = np.stack([hours % 24, hours // 24 % 7, hours // 24 % 365 + 1], axis=-1).astype(np.float32)
    return batch


def with_gaps(batch: Batch, random: np.random.Generator) -> Batch:
    """Readings lost singly, in an outage, by whole variables, and by whole inputs."""
    gappy = dict(batch)
    for name in (name for name in batch if f"{name}_mask" in batch):
        size, steps, width = batch[name].shape
        start, time = random.integers(0, steps, (size, 1, 1)), np.arange(steps)[:, None]
        outage = (time >= start) & (time < start + random.integers(0, steps // 2 + 1, start.shape))
        kept = (random.random((size, steps, width)) > random.uniform(0, 0.4, start.shape)) & ~outage
        kept &= (random.random((size, 1, width)) > 0.1) & (random.random(start.shape) > 0.1)
        gappy[name], gappy[f"{name}_mask"] = batch[name] * kept, batch[f"{name}_mask"] * kept
    return gappy


def count(batch: Batch) -> int:
    return len(next(iter(batch.values())))


def part(batch: Batch, cases: slice | np.typing.NDArray[np.int64]) -> Batch:
    return {name: array[cases] for name, array in batch.items()}


def joined(*batches: Batch) -> Batch:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def _waves(size: int, steps: int, width: int, random: np.random.Generator) -> Floats:
    paces, phases = (top * random.random((_WAVES, size, 1, width), np.float32) for top in (0.5, 2 * np.pi))
    waves: Floats = 0.5 * np.sin(paces * np.arange(steps, dtype=np.float32)[:, None] + phases).sum(axis=0)
    return waves
