from itertools import dropwhile, groupby

from fed import HOUR, MINUTE, QUICK, get, hold, tick
from hypothesis import given
from hypothesis import strategies as st
from served import NOW

from airahead.service.advice.control import objection, switch
from airahead.service.advice.settings import AdviceSettings

DEFAULTS, STEP = AdviceSettings(), 5 * MINUTE
HOME = {"stations": {"room": {"kind": "indoor", "outdoor_station": "yard"}}, **QUICK}


def switched(readings, chances=None):
    advice, states = None, []
    for minute, value in enumerate(readings):
        chance = {"pm25": chances[minute]} if chances else {}
        advice = switch("purifier", advice, NOW + minute * MINUTE, {"pm25": value}, chance, DEFAULTS)
        states.append(advice.on)
    return states


def states(served):
    return {row["device"]: row["state"] for row in get(served, "advice", station="room")}


def test_hysteresis_holds_the_purifier_until_the_air_is_well_below_the_limit():
    assert switched([14] * 6 + [16] + [13] * 20 + [11]) == [False] * 6 + [True] * 21 + [False]


def test_the_forecast_starts_the_purifier_before_the_air_turns():
    assert switched([5] * 30, [0.4] * 6 + [0.6] + [0.3] * 22 + [0.2]) == [False] * 6 + [True] * 23 + [False]


@given(st.lists(st.floats(0, 40), max_size=120))
def test_no_run_or_rest_is_shorter_than_its_minimum(readings):
    spells = [(on, len(list(minutes))) for on, minutes in groupby(switched(readings))]
    assert all(length >= (15 if on else 5) for on, length in list(dropwhile(lambda spell: not spell[0], spells))[:-1])


@given(*[st.dictionaries(st.sampled_from(["pm25", "pm10", "o3", "co2"]), st.floats(0, 200))] * 2)
def test_the_vent_is_allowed_only_where_nothing_is_worse_outside(inside, outside):
    if objection(inside, outside, DEFAULTS) is None:
        assert {"pm25", "pm10"} & set(outside)
        assert all(value <= inside[name] for name, value in outside.items() if name in inside)
        assert outside.get("pm25", 0) <= inside.get("pm25", 15)


def test_a_level_called_harmless_may_be_let_in():
    assert objection({"pm25": 2}, {"pm25": 6}, DEFAULTS) == "PM2.5 is worse outdoors."
    assert objection({"pm25": 2}, {"pm25": 6}, AdviceSettings(harmless={"PM2.5": 10})) is None


def test_smoke_outside_shuts_the_vent_at_once_and_stale_readings_give_the_safe_state(serve):
    served = serve(**HOME)
    hold(served, "room", NOW, 10, STEP, co2=1400, pm25=8)
    tick(served, 0 * MINUTE)
    assert states(served) == {"purifier": "OFF", "vent": "OFF"}
    hold(served, "yard", NOW + STEP, 10, STEP, pm25=4)
    tick(served, STEP)
    assert states(served) == {"purifier": "OFF", "vent": "ON"}
    hold(served, "yard", NOW + 2 * STEP, 1, STEP, pm25=90)
    tick(served)
    assert get(served, "advice")[1]["reason"] == "PM2.5 is worse outdoors."
    assert states(served) == {"purifier": "OFF", "vent": "OFF"}
    hold(served, "yard", NOW + HOUR, 1, STEP, pm25=4)
    tick(served, HOUR)
    assert states(served) == {"purifier": "ON", "vent": "OFF"}
    assert "stale" in get(served, "advice")[0]["reason"]


def test_the_minimum_run_time_holds_across_a_restart(serve):
    served = serve(**HOME)
    hold(served, "room", NOW, 10, MINUTE, pm25=30)
    tick(served, 0 * MINUTE)
    served = serve(NOW + STEP, **HOME)
    for minutes, state in ((5, "ON"), (14, "ON"), (15, "OFF")):
        hold(served, "room", NOW + minutes * MINUTE, 1, MINUTE, pm25=2)
        tick(served, NOW + minutes * MINUTE - served.clock.now())
        assert states(served) == {"purifier": state}


def test_a_room_that_is_likely_to_pass_its_limit_is_purified_ahead_of_time(serve):
    served = serve(**HOME, advice={"purifier": {"pm25": 21}, "probability": 0.3})
    hold(served, "room", NOW, 300, STEP, pm25=lambda age: 20 + 3 * (age * 7 % 5 - 2) * bool(age))
    tick(served, 0 * MINUTE)
    assert get(served, "advice")[0]["reason"] == "PM2.5 may pass 21 µg/m³ within 30min."


def test_a_purifier_that_has_never_run_needs_no_rest():
    assert switched([5, 80]) == [False, True]
