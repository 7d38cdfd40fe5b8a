"""The backbone as a forecaster: as it was shipped, or with inputs of its own for fine-tuning to learn."""

from airahead.errors import InputError
from airahead.graph import layers
from airahead.graph.tensors import concat
from airahead.models.backbone import Backbone, Extras, shipped_weights
from airahead.models.features import Past
from airahead.models.layout import Layout
from airahead.models.networks import Network, quantile_network
from airahead.models.portrait import Portrait
from airahead.models.weather_features import Outlook
from airahead.records import record

_DROPOUT = 0.2


@record
class Start:
    """How a model uses the backbone."""

    periods: int = 28
    """How far back it reads, in days; in weeks if the step is a day."""
    blends: bool = True
    """Whether it may be averaged with the model's own networks. If not, one or the other is kept."""

    def window(self, layout: Layout) -> int:
        return max(layout.whole_periods(self.periods, most_steps=72 * self.periods), layout.window())

    def as_shipped(self, layout: Layout) -> Network:
        return self._network(layout, Past.of(layout, layout.window()), None)

    def adaptable(self, layout: Layout) -> Network:
        """The same forecast, until training wakes the layers that read what only this history can teach."""
        past = Past.of(layout, layout.window())
        weather = Outlook.of(layout).by_lead if layout.weather else None
        return self._network(
            layout, past, Extras(layers.dropout(concat([past.summary, past.changes]), _DROPOUT), weather)
        )

    def _network(self, layout: Layout, past: Past, extras: Extras | None) -> Network:
        backbone = Backbone(Portrait.of(layout, past, self.window(layout)), shipped_weights(), extras)
        return quantile_network(layout, past, backbone.quantiles.transpose())


def pretrained(layout: Layout) -> Network:
    if unread := [name for name in layout.targets if name not in layout.inputs]:
        raise InputError(
            f"--model pretrained forecasts {unread[0]} from its own past. Add it to --inputs, or use --model auto."
        )
    return Start().as_shipped(layout)
