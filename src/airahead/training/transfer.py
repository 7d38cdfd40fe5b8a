"""From the pretrained backbone to one history: fine-tuned and joined by a model's own networks, where that helps."""

from dataclasses import replace

import numpy as np

from airahead.data.panel import Floats
from airahead.extras import install_command
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor, constant
from airahead.models import series
from airahead.models.calibration import Draft
from airahead.models.model import Model
from airahead.models.networks import Network
from airahead.models.pretrained import Start
from airahead.models.schedule import Schedule
from airahead.progress import Progress
from airahead.training.alongside import alongside
from airahead.training.history import History
from airahead.training.learning import copies, learned, learned_whole
from airahead.training.validation import Validation

_UPDATES_A_DAY = 1.4
_VALUES_TO_CHOOSE_BY = 300_000
# Fewer change little, and are not worth compiling for.
_FEWEST_UPDATES = 100
# By this share, over the square root of the days held back, a model may lose there by chance.
_CHANCE = 0.5
_SHARES = np.linspace(0, 1, 21, dtype=np.float32)
_EVEN_AFTER_DAYS = 60
_PULL_DAYS = 3.5
# On less, further updates cost the own networks as much as the held-back days would teach them.
_WHOLE_AFTER_DAYS = 450


def transfer(
    model: Model, start: Start, own: Network, history: History, earlier: Graph | None, seed: int, progress: Progress
) -> tuple[Draft, list[str]]:
    layout, schedule = history.layout, model.schedule_for(history.horizons)
    shipped = Draft.of(layout, start.as_shipped(layout).forecast)
    if not (history.is_split and model.is_installed):
        return shipped, [_why_as_shipped(model)]

    validation = Validation(history, seed, most_values=_VALUES_TO_CHOOSE_BY)

    def better_backbone(progress: Progress) -> tuple[Draft, list[str]]:
        if not (tuned := _tuned(start.adaptable(layout), schedule, history, earlier, seed, progress)):
            return shipped, []
        before, after = validation.errors_between(shipped, tuned, _SHARES[[0, -1]])
        if after <= before * (1 + _CHANCE / np.sqrt(history.held.days)):
            return tuned, []
        return shipped, ["Fine-tuning lost on held-back time, so the pretrained weights stay as they are."]

    with alongside(better_backbone) as other:
        local = _own(own, schedule, history, earlier, seed, progress)
        backbone, notes = other.result()

    def share(shares: Floats, with_weather: bool = False) -> float:
        """Held-back days are few beside the weather's whims, so it takes a clear gain to leave the usual share."""
        days = max(layout.days, history.fitted.days)
        errors = validation.errors_between(backbone, local, shares, with_weather)
        # Where only one is kept, that is usually the own network once it has a few months to learn from.
        usual = (0.5 if start.blends else 1) * days / (days + _EVEN_AFTER_DAYS)
        pull = _PULL_DAYS / history.held.days * (shares - usual) ** 2
        return float(shares[np.argmin(errors / errors.min().clip(1e-6) + pull)])

    if not start.blends:
        return (backbone, local)[round(share(_SHARES[[0, -1]]))], notes
    blind = share(_SHARES)
    mixed = constant(np.full((layout.leads, 1), blind))
    if layout.weather:
        mixed += series.weather(layout).mask.max(-1) * (share(_SHARES, with_weather=True) - blind)
    return _mixture(backbone, local, mixed), notes


def _mixture(backbone: Draft, local: Draft, share: Tensor) -> Draft:
    median = backbone.median + (local.median - backbone.median) * share
    offsets = backbone.offsets + (local.offsets - backbone.offsets) * share.expand(-2)
    return Draft(median, offsets, backbone.is_point, local.trial and _mixture(backbone, local.trial, share))


def _own(
    network: Network, schedule: Schedule, history: History, earlier: Graph | None, seed: int, progress: Progress
) -> Draft:
    layout = history.layout
    if history.fitted.days + history.held.days < _WHOLE_AFTER_DAYS:
        return Draft.of(layout, learned(network, schedule, history, earlier, seed, progress))
    trial, final = learned_whole(network, schedule, history, earlier, seed, progress)
    return replace(Draft.of(layout, final), trial=Draft.of(layout, trial))


def _tuned(
    network: Network, schedule: Schedule, history: History, earlier: Graph | None, seed: int, progress: Progress
) -> Draft | None:
    """For a set number of small steps.

    Stopping early would stop at once: departures from a running mean add up to nothing over a history, so whatever
    tilt the fitted days teach, the held-back ones have the opposite.
    """
    wanted = max(1, min(schedule.steps // 3, round(_UPDATES_A_DAY * history.fitted.days)))
    if wanted < _FEWEST_UPDATES and not (earlier and copies(Graph.of(forecast=network.forecast), earlier)):
        return None
    # Where there are many, half as many of twice the size do as well.
    steps = min(wanted, max(_FEWEST_UPDATES, schedule.steps // 6))
    rate = schedule.rate / 20 * wanted / steps
    gentle = replace(schedule, members=1, steps=steps, epochs=0, rate=rate, weight_decay=0, patience=0)
    return Draft.of(history.layout, learned(network, gentle, history, earlier, seed, progress))


def _why_as_shipped(model: Model) -> str:
    if model.is_installed:
        return f"There are too few readings to fine-tune on, so {model.name} uses the pretrained weights as they are."
    return (
        f"{model.name} uses the pretrained weights as they are. With an extra it would fine-tune them: "
        f"{install_command('train')}."
    )
