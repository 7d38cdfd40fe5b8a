"""Finished work on disk, each piece named by a hash of all that decided it."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date, timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from airahead.atomic import replacing
from airahead.studies.protocols import Data

_ABOUT = "airahead"


class Store:
    def __init__(self, folder: Path, budget: str) -> None:
        self._folder, self._common = folder, (version("airahead"), budget)

    def path(self, name: str, depends_on: object, suffix: str) -> Path:
        text = json.dumps([self._common, name, depends_on], default=_plain, sort_keys=True)
        stem = re.sub(r"[^\w-]+", "-", name, flags=re.ASCII)[:60]
        return self._folder / f"{stem}-{hashlib.sha256(text.encode()).hexdigest()[:20]}{suffix}"


def save(path: Path, table: pl.DataFrame, about: Mapping[str, Any]) -> None:
    with replacing(path) as scratch:
        table.write_parquet(scratch, metadata={_ABOUT: json.dumps(about)})


def load(path: Path) -> tuple[pl.DataFrame, dict[str, Any]] | None:
    """None for a file that is missing or damaged, as either way the work has to be done."""
    try:
        content = path.read_bytes()
        return pl.read_parquet(content), json.loads(pl.read_parquet_metadata(content)[_ABOUT])
    except (OSError, KeyError, ValueError, pl.exceptions.PolarsError):
        return None


def _plain(value: object) -> object:
    if isinstance(value, Data):
        return value.identity
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, date | timedelta | range):
        return str(value)
    raise TypeError(f"a stored result cannot depend on a {type(value).__name__}")
