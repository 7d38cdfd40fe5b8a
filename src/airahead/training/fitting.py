"""Readings in, a calibrated Forecaster out."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

import numpy as np
import polars as pl

from airahead.data.quantiles import LEVELS
from airahead.data.readings import Readings
from airahead.errors import InputError
from airahead.graph.graphs import Graph
from airahead.graph.tensors import Tensor
from airahead.models.calibration import Draft
from airahead.models.catalogue import Model
from airahead.models.forecaster import Forecaster
from airahead.models.layout import Layout
from airahead.models.networks import Network, absolute_loss
from airahead.models.options import ModelOptions
from airahead.models.ridge import Ridge
from airahead.progress import Progress, silent
from airahead.training.history import History
from airahead.training.least_squares import solve
from airahead.training.schedule import Schedule, split_settings
from airahead.training.split import Part, split
from airahead.training.validation import validate


def fit(
    readings: Readings,
    model: Model,
    options: ModelOptions,
    weather: pl.DataFrame | None = None,
    progress: Progress = silent,
) -> Forecaster:
    """Fit on most of the readings; stop, choose and calibrate on the rest."""
    if model.is_network and not (find_spec("jax") and find_spec("optax")):
        raise InputError(f"Training {model.name} needs JAX: pip install 'airahead[train]', or use --model ridge.")
    settings, schedule = split_settings(model, options.settings)
    progress("Preparing", 0)
    history = History.of(readings, options, weather)
    layout = history.layout
    fitted, held = split(history.targets, history.cases, layout)
    if not len(fitted.origins) or not len(held.origins):
        raise InputError(
            f"{readings.source}: the readings are too far apart to learn what follows from what. "
            "Give more of them, or a longer --step."
        )
    progress("Preparing", 1)

    built = _build(model, layout, settings)
    if isinstance(built, Ridge):
        forecast = solve(built, fitted, held, np.random.default_rng(options.seed))
    elif isinstance(built, Network):
        forecast = _train(built, layout, fitted, held, schedule, options.seed, progress)
    else:
        forecast = built

    progress("Calibrating", 0)
    window = Graph.of(forecast=forecast).inputs.get("window", (layout.window(),))[0]
    fallbacks = {
        fallback.__name__: Draft.of(layout, tensor, window)
        for fallback in model.fallbacks
        if isinstance(tensor := fallback(layout, window=window), Tensor)
    }
    validated = validate(Draft.of(layout, forecast, window), fallbacks, layout, history.targets, held, options.seed)
    progress("Calibrating", 1)
    return Forecaster(
        model.name,
        layout,
        validated.graph,
        validated.dependence,
        history.surroundings,
        readings.timezone,
        history.targets.timeline.time(len(history.targets)),
        validated.skill,
        history.notes + validated.notes,
    )


def _build(model: Model, layout: Layout, settings: Mapping[str, Any]) -> Tensor | Network | Ridge:
    """The architecture for this layout, checked, since it may be a user's own."""
    try:
        built = model.architecture(layout, **settings)
        if isinstance(built, Ridge):
            return built
        forecast = built.forecast if isinstance(built, Network) else built
        points = (layout.leads, len(layout.targets))
        shapes = (points, (points[0], len(LEVELS), points[1])) if isinstance(built, Network) else (points,)
        if not isinstance(forecast, Tensor) or forecast.shape not in shapes:
            raise ValueError(f"it must return a forecast of shape {points}, not {getattr(forecast, 'shape', built)}")
        graph = Graph.of(forecast=forecast)
        if {"observed", "observed_mask"} & set(graph.inputs):
            raise ValueError("its forecast reads what is observed later, which only a loss may")
    except ValueError as error:
        raise InputError(f"--model {model.name} does not fit: {error}. Change it or its --set values.") from error
    if isinstance(built, Tensor) and graph.weights:
        return Network(forecast, absolute_loss(layout, forecast))
    return built


def _train(
    network: Network, layout: Layout, fitted: Part, held: Part, schedule: Schedule, seed: int, progress: Progress
) -> Tensor:
    """The mean forecast of the trained members."""
    progress("Training", 0)
    from airahead.training.descent import descend  # JAX takes a while to import, and may not be installed.

    graph = Graph.of(forecast=network.forecast, loss=network.loss)
    first, *others = (m.tensors()["forecast"] for m in descend(graph, layout, fitted, held, schedule, seed, progress))
    progress("Training", 1)
    return sum(others, first) / schedule.members if others else first
