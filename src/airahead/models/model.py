"""Model: an architecture with its name, its settings and how it is fitted. An ensemble is a Model of Models."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, field, fields, replace
from typing import Any, Literal

from airahead.data.quantiles import LEVELS
from airahead.errors import InputError
from airahead.extras import is_installed
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor
from airahead.models.layout import Layout
from airahead.models.networks import Network, squared_loss
from airahead.models.preparation import Preparation, Prepared
from airahead.models.pretrained import Start
from airahead.models.ridge import Ridge
from airahead.models.schedule import Schedule
from airahead.models.settings import converted
from airahead.models.trees import Trees
from airahead.records import record

_HORIZONS_FOR_ONE_SCHEDULE, _MOST_SCHEDULES = 40_000, 4

Built = Tensor | Network | Ridge | Trees
Architecture = Callable[..., Built]
"""Takes a Layout, or a published model's Prepared inputs. Its keyword arguments are the model's own settings."""


@record
class Model:
    name: str
    architecture: Architecture
    fitted_by: Literal["numpy", "jax", "sklearn"] = "jax"
    description: str = ""
    source: str = "airahead"
    prepares: bool = False
    """Whether the architecture takes Prepared inputs, and so has a Preparation's settings."""
    given: Mapping[str, Any] = field(default_factory=dict)
    """Settings that differ from the architecture's, the Preparation's and the Schedule's defaults."""
    leaves_out: tuple[str, ...] = ()
    """Variables that it reads only if `--inputs` names them."""
    fallbacks: tuple[Architecture, ...] = ()
    """Stand in for a target on which this model loses to persistence on held-back time."""
    space: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    """The values that a search tries for each setting, unless it is told others."""
    start: Start | None = None
    """How it uses the pretrained backbone, unless its setting `pretrained` is false."""
    grows: bool = False
    """Whether it trains for longer on more cases, unless its settings say how long."""

    @property
    def is_installed(self) -> bool:
        return is_installed(self.fitted_by)

    def start_for(self, targets: Collection[str] = (), inputs: Collection[str] | None = None) -> Start | None:
        """The backbone has nothing to say of a target whose past it may not read."""
        is_read = inputs is None or set(targets) <= set(inputs)
        return self.start if is_read and self.given.get("pretrained", True) else None

    @property
    def members(self) -> tuple["Model", ...]:
        return (self,)

    @property
    def settings(self) -> dict[str, Any]:
        """What `--set` takes, with the present values."""
        parameters = list(inspect.signature(self.architecture).parameters.values())[1:]
        own = {parameter.name: parameter.default for parameter in parameters}
        preparation = asdict(Preparation()) if self.prepares else {}
        schedule = asdict(Schedule()) if self.fitted_by == "jax" else {}
        return (
            own | {name: value for name, value in (preparation | schedule).items() if name not in own} | {**self.given}
        )

    @property
    def schedule(self) -> Schedule:
        return Schedule(**self._given_of(Schedule))

    def schedule_for(self, horizons: float) -> Schedule:
        """`horizons` counts the cases whose targets do not overlap, since more of the others teach nothing new."""
        schedule, factor = self.schedule, min(int(horizons // _HORIZONS_FOR_ONE_SCHEDULE), _MOST_SCHEDULES)
        if not self.grows or factor < 2 or {"steps", "epochs", "batch"} & self.given.keys():
            return schedule
        return replace(
            schedule,
            steps=schedule.steps * factor,
            batch=schedule.batch * 2,
            weight_decay=schedule.weight_decay / factor,
            averaging=1 - (1 - schedule.averaging) / factor,
        )

    @property
    def preparation(self) -> Preparation:
        return Preparation(**self._given_of(Preparation))

    def with_settings(self, given: Mapping[str, object]) -> "Model":
        settings = self.settings
        check_known(self.name, given, settings)
        changed = {name: converted(name, value, settings[name]) for name, value in given.items()}
        return replace(self, given={**self.given, **changed})

    def build(self, layout: Layout) -> Built:
        """The architecture for this layout, checked, since it or its settings may be a user's own."""
        own = {name: value for name, value in self.given.items() if name in self._own_names}
        window = ""
        try:
            if self.prepares:
                preparation = self.preparation
                window = f" a window of {preparation.steps(layout):,} steps of {len(layout.inputs)} inputs"
                return _checked(self.architecture(Prepared(layout, preparation), **own), layout)
            return _checked(self.architecture(layout, **own), layout)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"--model {self.name} does not fit{window}: {error}. Change its --set values.") from error

    @property
    def _own_names(self) -> list[str]:
        return list(inspect.signature(self.architecture).parameters)[1:]

    def _given_of(self, group: type[Schedule | Preparation]) -> dict[str, Any]:
        names = {field.name for field in fields(group)}.difference(self._own_names)
        return {name: value for name, value in self.given.items() if name in names}


@record
class Ensemble:
    """The mean of several models' forecasts, each with the same weight."""

    name: str
    members: tuple[Model, ...]
    description: str = ""
    source: str = "airahead"
    eliminate: bool = True
    """Drop members one by one for as long as that lowers the error on held-back time."""
    fallbacks: tuple[Architecture, ...] = ()
    space: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)

    @property
    def settings(self) -> dict[str, Any]:
        """Its own, and its members' with the value of the first that has each."""
        settings: dict[str, Any] = {"eliminate": self.eliminate}
        for member in self.members:
            settings |= {name: value for name, value in member.settings.items() if name not in settings}
        return settings

    def with_settings(self, given: Mapping[str, object]) -> "Ensemble":
        """A setting goes to every member that has it."""
        check_known(self.name, given, self.settings)
        members = tuple(
            member.with_settings({name: value for name, value in given.items() if name in member.settings})
            for member in self.members
        )
        eliminate = converted("eliminate", given.get("eliminate", self.eliminate), True)
        return replace(self, members=members, eliminate=eliminate)


Recipe = Model | Ensemble
"""Anything that can be fitted."""


def check_known(model: str, given: Mapping[str, object], settings: Mapping[str, object]) -> None:
    if unknown := [name for name in given if name not in settings]:
        raise InputError(f"--set {unknown[0]}: {model} has no such setting. Choose from {', '.join(settings)}.")


def _checked(built: Built, layout: Layout) -> Built:
    if isinstance(built, Ridge | Trees):
        return built
    forecast = built.forecast if isinstance(built, Network) else built
    points = (layout.leads, len(layout.targets))
    shapes = (points, (points[0], len(LEVELS), points[1])) if isinstance(built, Network) else (points,)
    if not isinstance(forecast, Tensor) or forecast.shape not in shapes:
        raise ValueError(f"it must return a forecast of shape {points}, not {getattr(forecast, 'shape', built)}")
    graph = Graph.of_leaves(forecast)
    if {"observed", "observed_mask"} & set(graph.inputs):
        raise ValueError("its forecast reads what is observed later, which only a loss may")
    return Network(forecast, squared_loss(layout, forecast)) if isinstance(built, Tensor) and graph.weights else built
