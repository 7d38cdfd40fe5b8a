from types import SimpleNamespace

import pytest
from made_services import stand_ins

from airahead.io.downloads import pacing


@pytest.fixture(autouse=True)
def services(monkeypatch, tmp_path):
    with stand_ins(monkeypatch, tmp_path) as server:
        yield server


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Pauses take no time, and are listed."""
    state = SimpleNamespace(pauses=[])
    monkeypatch.setattr(pacing, "monotonic", lambda: sum(state.pauses))
    monkeypatch.setattr(pacing, "sleep", lambda seconds: seconds and state.pauses.append(seconds))
    return state
