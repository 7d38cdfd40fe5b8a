"""Public holidays, on which traffic and offices behave as on a Sunday."""

from collections.abc import Iterable
from datetime import date
from functools import cache
from importlib.resources import files

from airahead.errors import InputError

# The whole kingdom shares only some of the holidays that most of its people have.
_USUAL_PART = {"GB": "GB-ENG"}


def calendar_for(setting: str, timezone: str | None) -> str:
    """A code such as `MX` or `DE-BY`, or "" for no holidays. `auto` is the time zone's country."""
    if setting == "auto":
        rows = (
            line.split("\t") for line in files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines()
        )
        country = next((row[0] for row in rows if row[2:3] == [timezone]), "")
        return _USUAL_PART.get(country, country) if country and _is_known(country) else ""
    if setting == "none":
        return ""
    if not _is_known(setting.upper()):
        raise InputError(
            f"--set holidays={setting}: no such calendar. Give a country such as MX, a part such as DE-BY, or none."
        )
    return setting.upper()


def holidays_in(calendar: str, years: Iterable[int]) -> list[date]:
    return [day for year in years for day in _of_year(calendar, year)]


def _is_known(calendar: str) -> bool:
    try:
        _of_year(calendar, 2000)
    except NotImplementedError:
        return False
    return True


@cache
def _of_year(calendar: str, year: int) -> tuple[date, ...]:
    from holidays import country_holidays

    country, _, part = calendar.partition("-")
    return tuple(country_holidays(country, part or None, year))
