"""Public holidays, on which traffic and offices behave as on a Sunday."""

import re
import warnings
from collections.abc import Iterable
from datetime import date
from functools import cache
from importlib.resources import files

from airahead.errors import InputError

# The whole kingdom shares only some of the holidays that most of its people have.
_USUAL_PART = {"GB": "GB-ENG"}
# The time zone database makes other countries' former names stand for these, since their clocks agree.
_SHARED_CLOCKS = ("Abidjan", "Nairobi", "Panama", "Puerto_Rico", "Berlin", "Guadalcanal", "Port_Moresby")
_ABBREVIATION = re.compile(r"[A-Z\d]+T")


def calendar_for(setting: str, timezone: str | None) -> str:
    """A code such as `MX` or `DE-BY`, or "" for no holidays. `auto` is the time zone's country."""
    if setting == "auto":
        country = timezone and _country_of(timezone)
        return _spelled(_USUAL_PART.get(country, country)) if country else ""
    if setting == "none":
        return ""
    if not (calendar := _spelled(setting)):
        raise InputError(
            f"--set holidays={setting}: no such calendar. Give a country such as MX, a part such as DE-BY, or none."
        )
    return calendar


def holidays_in(calendar: str, years: Iterable[int]) -> list[date]:
    return [day for year in years for day in _of_year(calendar, year)]


def _country_of(timezone: str) -> str | None:
    """Former names count too, such as Asia/Calcutta and US/Eastern, but not CET and its like."""
    database = files("tzdata.zoneinfo")
    rows = (line.split("\t") for line in database.joinpath("zone.tab").read_text("utf-8").splitlines())
    countries = {row[2]: row[0] for row in rows if not row[0].startswith("#")}
    if timezone in countries or _ABBREVIATION.fullmatch(timezone):
        return countries.get(timezone)
    link = re.search(rf"\nL (\S+) {re.escape(timezone)}\n", database.joinpath("tzdata.zi").read_text("utf-8"))
    return countries.get(link[1]) if link and not link[1].endswith(_SHARED_CLOCKS) else None


def _spelled(calendar: str) -> str:
    """As the holidays package has it, or "" if it has not."""
    from holidays import country_holidays
    from holidays.registry import EntityLoader

    country, _, part = calendar.upper().partition("-")
    if country not in EntityLoader.get_country_codes():
        return ""
    if not part:
        return country
    whole = country_holidays(country)
    return next(
        (f"{country}-{at}" for at in (*whole.subdivisions, *whole.subdivisions_aliases) if at.upper() == part), ""
    )


@cache
def _of_year(calendar: str, year: int) -> tuple[date, ...]:
    from holidays import country_holidays

    if not _spelled(calendar):
        raise InputError(
            f"The model follows the public holidays of {calendar}, which the holidays package here does not know. "
            "Upgrade that package."
        )
    country, _, part = calendar.partition("-")
    # It warns of years for which it lacks a lunar calendar's feasts. Those days then count as ordinary ones.
    with warnings.catch_warnings(action="ignore"):
        return tuple(country_holidays(country, part or None, year))
