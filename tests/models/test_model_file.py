import json
from pathlib import Path

import numpy as np
import pytest
from made_readings import frame
from polars.testing import assert_frame_equal
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import airahead
from airahead import InputError

FORMAT_1 = Path(__file__).with_name("format-1.safetensors")


@pytest.fixture
def saved(trained, tmp_path):
    trained.save(path := tmp_path / "city.safetensors")
    return path


def test_a_saved_model_forecasts_the_same(network, trained, saved):
    loaded = airahead.load(saved)
    assert (loaded.layout, loaded.surroundings, loaded.skill) == (trained.layout, trained.surroundings, trained.skill)
    before, after = (airahead.forecast(network, model) for model in (trained, saved))
    assert_frame_equal(before.table, after.table, check_exact=True)
    np.testing.assert_array_equal(before.paths(10), after.paths(10))


def test_a_description_too_long_for_a_header_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("airahead.models.modelfile._LONGEST_HEADER", 100)
    (model := airahead.load(FORMAT_1)).save(path := tmp_path / "long.safetensors")
    with safe_open(path, "numpy") as file:
        assert len(file.metadata()["airahead"]) < 100
    assert (airahead.load(path).description, airahead.load(path).graph.nodes) == (model.description, model.graph.nodes)


def test_a_file_of_format_1_still_gives_its_forecast():
    """Users' files must open in every later release: never make this file again."""
    hours = np.arange(200)
    data = frame(pm25=20 + hours % 24 + hours % 7, temperature=hours % 11, wind_direction=hours)
    table = airahead.forecast(data, FORMAT_1).table
    expected = json.loads(FORMAT_1.with_suffix(".json").read_text())
    np.testing.assert_allclose(table.select("mean", "q05", "q50", "q95"), expected, rtol=1e-4)


@pytest.mark.parametrize(
    "damage",
    [lambda b: b[:-100], lambda b: b"", lambda b: b"time,pm25\n", lambda b: b[:-5] + bytes([b[-5] ^ 1]) + b[-4:]],
    ids=["cut short", "empty", "text", "one bit"],
)
def test_a_damaged_file_is_refused(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(InputError, match=r"city\.safetensors: damaged.*airahead train"):
        airahead.load(saved)


def test_a_newer_file_is_refused(saved):
    with safe_open(saved, "numpy") as file:
        header = json.loads(file.metadata()["airahead"]) | {"format": 99}
    save_file(load_file(saved), newer := saved.with_name("new.safetensors"), {"airahead": json.dumps(header)})
    with pytest.raises(InputError, match=r"new\.safetensors: written by a newer airahead.*Upgrade"):
        airahead.load(newer)
