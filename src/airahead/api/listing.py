"""The catalogue as plain data."""

from typing import Any

from airahead.models.catalogue import CATALOGUE, find_model
from airahead.models.sizes import count_parameters, reference_layout


def list_models(name: str | None = None) -> list[dict[str, Any]]:
    """Every model, or one. `parameters` are for its source's data, and `extra` is what training it needs."""
    return [
        {
            "name": model.name,
            "source": model.source,
            "description": model.description,
            "parameters": count_parameters(model, reference_layout(model.name)),
            "extra": None if all(member.fitted_by == "numpy" for member in model.members) else "train",
            "settings": model.settings,
        }
        for model in ([find_model(name)] if name else CATALOGUE.values())
    ]
