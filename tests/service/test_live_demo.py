import os
import subprocess
import sys

import httpx
import pytest
from fed import HOUR
from served import eventually, free_port, is_listening

from airahead.service import live_demo


def test_the_live_demo_opens_without_signing_in_moves_and_leaves_nothing(tmp_path):
    port, scratch = free_port(), tmp_path / "scratch"
    scratch.mkdir()
    # As on an install without the `train` extra.
    program = "import sys; sys.modules.update(jax=None, sklearn=None); from airahead.cli import main; main()"
    command = [sys.executable, "-c", program, "demo", "--live", "--port", str(port)]

    def scored():
        figures = httpx.get(f"http://127.0.0.1:{port}/dashboard/network", trust_env=False, timeout=60).json()
        return figures["skill"] and figures

    with subprocess.Popen(command, cwd=scratch, env=os.environ | {"TMPDIR": str(scratch)}) as demo:
        try:
            eventually(lambda: is_listening(port), 120)
            figures = eventually(scored, 240)
            eventually(lambda: scored()["now"] > figures["now"], 60)
            # The room's alert may slip by while the first hours rush past. The smog's and the outage's come later.
            eventually(lambda: scored()["alerts"], 120)
        finally:
            demo.terminate()
    assert "Simulated" in figures["notice"]
    assert [station["waiting"] for station in figures["stations"]] == [None] * 7
    assert [len(station["advice"]) for station in figures["stations"] if station["isRoom"]] == [2]
    assert demo.returncode == 0
    assert not list(scratch.iterdir())


def test_the_readings_go_on_when_the_simulated_weeks_run_out(tmp_path, monkeypatch):
    monkeypatch.setattr(live_demo, "_LAP", live_demo._HISTORY)
    demo = live_demo.LiveDemo(tmp_path)
    service = demo.assembly.service
    service.schedule.jobs.clear()
    for _ in range(9):
        demo.advance(HOUR)
        assert service.clock.now() - service.readings.newest == live_demo.STRIDE
    service.database.close()
    assert service.clock.now() > live_demo.START


@pytest.mark.parametrize(("options", "advice"), [(["--live", "-o", "x"], "Leave it out"), (["--port", "1"], "--live")])
def test_options_of_the_other_demo_are_refused(options, advice, tmp_path):
    done = subprocess.run([sys.executable, "-m", "airahead", "demo", *options], cwd=tmp_path, capture_output=True)
    assert done.returncode == 2
    assert advice.encode() in done.stderr
