"""The catalogue as plain data."""

from typing import Any

from airahead.models.catalogue import CATALOGUE
from airahead.training.schedule import all_settings


def list_models() -> list[dict[str, Any]]:
    """Each model's `name`, `description`, the `extra` that training it needs, and its `settings` with defaults."""
    return [
        {
            "name": model.name,
            "description": model.description,
            "extra": "train" if model.is_network else None,
            "settings": all_settings(model),
        }
        for model in CATALOGUE.values()
    ]
