import pytest
from fed import DAY, HOUR, MINUTE, QUICK, get, hold, ripple, tick
from served import NOW, eventually
from typer.testing import CliRunner

from airahead.cli.commands import app
from airahead.errors import InputError


def remove(served, *words):
    words = ["serve", "remove", *words, "--state", str(served.service.config.state)]
    output = CliRunner().invoke(app, words, catch_exceptions=False).output
    served.service.readings.catch_up()
    return output


def test_only_what_was_named_goes_and_only_with_yes(serve):
    served = serve(**QUICK)
    for station in "ab":
        hold(served, station, NOW, 600, pm25=lambda age: age, no2=ripple)
    since, until = ((NOW - hours * HOUR).isoformat() for hours in (300, 100))
    assert "would remove 1,200 readings" in remove(served, "a")
    assert "Removed 200 " in remove(served, "a", "--variable", "PM2.5", "--since", since, "--until", until, "--yes")
    assert served.values("a")["pm25"] == 0
    remove(served, "a", "--variable", "pm25", "--since", until, "--yes")
    assert served.values("a") == {"pm25": 300, "no2": 20}
    assert len(served.service.readings.recent(30 * DAY).table) == len(get(served, "readings")) == 2100


@pytest.mark.parametrize("words", [["b"], ["a", "b"], ["a", "--variable", ""], ["a", "--since", ""]])
def test_a_slip_removes_nothing(serve, words):
    hold(served := serve(), "a", NOW, 3, pm25=5)
    with pytest.raises(InputError):
        remove(served, *words, "--yes")
    assert len(get(served, "readings")) == 3


def test_forecasts_come_back_once_the_readings_of_a_wild_clock_are_removed(serve):
    served = serve(**QUICK)
    hold(served, "a", NOW, 60, pm25=ripple)
    hold(served, "a", NOW + 4000 * DAY, 1, pm25=5)
    tick(served)
    remove(served, "a", "--since", "2026-01-01T00:00Z", "--yes")
    tick(served)
    assert get(served, "forecast", station="a")[0]["q50"] == 20


def test_a_removed_room_leaves_nothing_on_the_broker_or_the_pages(serve, mosquitto):
    listener, served = mosquitto.client("#"), serve(**QUICK, mqtt=mosquitto.settings)
    hold(served, "room", NOW, 60, pm25=ripple, co2=lambda age: 2000 + age)

    def retained():
        tick(served, MINUTE / 10)
        last = {message.topic: message.payload for message in list(listener.heard)}
        return {topic for topic, payload in last.items() if payload and "room" in topic and "/alerts/" not in topic}

    with served.service.running():
        eventually(lambda: {"airahead/forecast/room", "airahead/advice/room/vent"} <= retained())
        remove(served, "room", "--yes")
        eventually(lambda: not retained())
    assert get(served, "stations") == get(served, "advice") == get(served, "forecast/status") == []
    assert served.client.get("/api/v1/forecast?station=room").status_code == 404
    hold(served, "new", NOW, 1, o3=5)
    assert [row["station"] for row in get(served, "readings")] == ["new"]
