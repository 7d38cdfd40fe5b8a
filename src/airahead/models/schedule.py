"""The settings of a network's training."""

from airahead.errors import InputError
from airahead.graph.starts import SCHEMES
from airahead.models.settings import check_choices
from airahead.records import record

_LIMITS = {"members": 64, "batch": 8192, "uses": 100, "averaging": 0.9999}


@record
class Schedule:
    members: int = 1
    """Networks trained from different seeds; their forecasts are averaged."""
    steps: int = 2000
    """The most updates for each."""
    epochs: int = 0
    """Above 0, the most passes over the training cases, in place of `steps`."""
    batch: int = 64
    uses: int = 1
    """How often each batch but the first 200 is used, 200 updates apart. One can cost more to make than to learn."""
    stride: int = 1
    """Train on every nth origin."""
    optimiser: str = "adam"
    rate: float = 0.003
    rate_decay: float = 0.0
    """The rate is divided by 1 + this × the updates so far."""
    weight_decay: float = 0.0
    start: str = "lecun"
    """How kernels are initialised."""
    averaging: float = 0.995
    """The memory of the running mean of the weights, which is what is kept; 0 keeps the weights themselves."""
    check: int = 0
    """Updates between two looks at the held-back loss; 0 is an epoch with `epochs`, or else a fortieth of `steps`."""
    patience: int = 6
    """Training stops after this many looks without a new lowest loss; 0 never looks, and keeps the last weights."""
    withhold: bool = False
    """Hide inputs from some training cases, so that the model also serves without them."""

    def __post_init__(self) -> None:
        check_choices(self, optimiser=("adam", "sgd"), start=SCHEMES)
        for name, most in _LIMITS.items():
            if getattr(self, name) > most:
                raise InputError(f"--set {name}={getattr(self, name)}: too large. Give {most:,} or less.")
