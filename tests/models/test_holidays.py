from datetime import date, datetime

import numpy as np
import pytest
from made_readings import frame, read

import airahead
from airahead.data.public_holidays import calendar_for, holidays_in
from airahead.errors import InputError
from airahead.models.catalogue import find_model
from airahead.training.history import calendar_of


def traffic(until):
    """Four weeks with rush hours on working days alone."""
    start = datetime(2024, 3, 31, 12)
    hours = np.arange(int((until - start).total_seconds() // 3600))
    hour, weekday = (hours + 12) % 24, (6 + (hours + 12) // 24) % 7
    rush = 50 * (weekday < 5) * np.exp(-(((hour - 12) / 4) ** 2))
    noise = np.random.default_rng(0).normal(0, 1.5, len(hours))
    return read(frame(start=start, no2=20 + rush + noise), timezone="Europe/Berlin")


def noons(until, model="pretrained"):
    table = airahead.forecast(traffic(until), model).table
    return table.filter(table["time"].dt.hour() == 12)["q50"].to_list()


@pytest.mark.parametrize(("until", "holiday"), [(datetime(2024, 4, 30), 1), (datetime(2024, 5, 1), 0)])
def test_labour_day_is_forecast_more_like_a_sunday_and_the_day_beside_it_is_not(until, holiday):
    known, blind = noons(until), noons(until, "pretrained[holidays=none]")
    assert known[holiday] < blind[holiday] - 10
    assert known[1 - holiday] == pytest.approx(blind[1 - holiday], abs=6)


def test_the_model_file_keeps_the_calendar(tmp_path):
    readings = traffic(until := datetime(2024, 4, 30))
    airahead.train(readings, "pretrained", settings={"holidays": "de-by"}).save(path := tmp_path / "model.safetensors")
    assert airahead.load(path).layout.holidays == "DE-BY"
    assert noons(until, path) == noons(until)


@pytest.mark.parametrize(
    ("timezone", "calendar"),
    [
        *[("America/Mexico_City", "MX"), ("Europe/London", "GB-ENG"), ("Europe/Oslo", "NO")],
        *[("Asia/Calcutta", "IN"), ("US/Eastern", "US"), ("GB", "GB-ENG")],
        *[(name, "") for name in ("UTC", "Etc/GMT+6", "CET", "EST", "Africa/Timbuktu", None)],
    ],
)
def test_the_time_zone_tells_the_country(timezone, calendar):
    assert calendar_for("auto", timezone) == calendar


@pytest.mark.parametrize("setting", ["Atlantis", "DE-XX", "utils", "", "__path__", "weekend"])
def test_an_unknown_calendar_is_refused(setting):
    with pytest.raises(InputError, match="no such calendar"):
        calendar_for(setting, "Europe/Berlin")


def test_a_part_may_have_a_name_in_any_case():
    assert date(2025, 8, 8) in holidays_in(calendar_for("de-augsburg", None), [2025])


def test_a_year_without_its_lunar_feasts_keeps_the_others_and_warns_of_nothing(recwarn):
    assert date(2090, 1, 26) in holidays_in(calendar_for("auto", "Asia/Kolkata"), [2090])
    assert not recwarn


def test_a_saved_calendar_that_this_machine_lacks_is_named():
    with pytest.raises(InputError, match="holidays of DE-XX"):
        holidays_in("DE-XX", [2025])


def test_an_ensemble_has_the_calendar_that_any_member_names():
    assert calendar_of(find_model("ridge+pretrained+auto[holidays=DE-BY]"), "Europe/Berlin") == "DE-BY"
    assert calendar_of(find_model("ridge"), "Europe/Berlin") == ""
    with pytest.raises(InputError, match="share one calendar"):
        calendar_of(find_model("pretrained[holidays=AT]+auto[holidays=DE-BY]"), None)
