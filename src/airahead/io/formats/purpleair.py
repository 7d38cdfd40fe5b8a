"""PurpleAir: the SD card, the download tool and the API. Its two channels check each other."""

from functools import partial

import polars as pl

from airahead.io.cells import NotDataError, Sheet
from airahead.io.coding import unpacked
from airahead.io.numbers import decimal_marks, parse_numbers
from airahead.io.options import ReadOptions
from airahead.io.recognition import Format, Request
from airahead.io.spellings import spelled_variable

_APART, _APART_SHARE = 5.0, 0.7
"""The EPA's test of the channels (Barkjohn et al. 2021): µg/m³, and a share of their mean. A fault passes both."""
_ASSUMED_HUMIDITY = 50.0


def corrected_2021(cf_1: pl.Expr, humidity: pl.Expr) -> pl.Expr:
    """Barkjohn et al. 2021, https://doi.org/10.5194/amt-14-4617-2021."""
    return (0.524 * cf_1 - 0.0862 * humidity + 5.75).clip(0)


def corrected_for_smoke(atm: pl.Expr, humidity: pl.Expr) -> pl.Expr:
    """The form of the EPA's Fire and Smoke Map: three curves, blended from 30 to 50 and from 210 to 260 µg/m³."""
    steeper, smoky = ((atm - 30) / 20).clip(0, 1), ((atm - 210) / 50).clip(0, 1)
    line = (0.524 + (0.786 - 0.524) * steeper) * atm - 0.0862 * humidity + 5.75
    return ((1 - smoky) * line + smoky * (2.966 + 0.69 * atm + 0.000884 * atm**2)).clip(0)


def _channels(sheet: Sheet, request: Request, name: str) -> list[pl.Series]:
    """Without a suffix, a column is channel A on the SD card, and the channels' mean elsewhere."""
    headers = (f"{name}_a|{name}|{name}_ug/m3", f"{name}_b|{name}_b_ug/m3")
    columns = [unpacked(cells) for cells in map(sheet.find, headers) if cells is not None]
    marks = decimal_marks(columns, request.options.decimal, sheet.separator)
    found = (
        parse_numbers(cells, mark)[0].alias(str(at))
        for at, (cells, mark) in enumerate(zip(columns, marks, strict=True))
    )
    return [cells.set(cells < 0, None) for cells in found if cells.count()]


def _mean(channels: list[pl.Series]) -> pl.Series:
    return pl.select(pl.mean_horizontal(*channels)).to_series()


def _disagreeing(channels: list[pl.Series], request: Request) -> pl.Series:
    first, second = channels[0], channels[-1]
    lone = first.is_not_null() if len(channels) == 1 else first.is_null() != second.is_null()
    request.notes.add(
        "PurpleAir readings with no second channel to check them: {count} ({names}).",
        request.file,
        count=int(lone.sum()),
    )
    gap = (first - second).abs()
    apart = ((gap > _APART) & (gap > _APART_SHARE * _mean(channels))).fill_null(False)
    request.notes.add(
        "PurpleAir readings left out because channels A and B disagree: {count} ({names}).",
        request.file,
        count=int(apart.sum()),
    )
    return apart


def _with_particles(sheet: Sheet, request: Request) -> Sheet:
    channels_of = partial(_channels, sheet, request)
    atm = channels_of("pm2.5_atm")
    cf_1 = [] if atm else channels_of("pm2.5_cf_1")
    channels = atm or cf_1 or channels_of("pm2.5_alt")
    if not channels:
        return sheet
    apart = _disagreeing(channels, request)
    sizes = {"pm1": "pm1.0", "pm10": "pm10.0"}
    others = {name: channels_of(f"{size}_atm") or channels_of(f"{size}_cf_1") for name, size in sizes.items()}
    particles = {name: _mean(found).set(apart, None) for name, found in others.items() if found}
    if "pm25" in {spelled_variable(target)[0] for target in request.options.columns.values()}:
        return sheet.with_columns(particles)
    raw = _mean(channels).set(apart, None)
    if not atm and not cf_1:
        request.notes.add(
            "PurpleAir PM2.5 is its ALT output, which the EPA's correction does not suit: {names}.", request.file
        )
        return sheet.with_columns({"pm25": raw, **particles})
    damp = channels_of("current_humidity") or channels_of("humidity") or [raw.clear(len(raw))]
    humidity = _mean(damp).set(_mean(damp) > 100, None)
    request.notes.add(
        f"PurpleAir readings with no humidity, corrected at {_ASSUMED_HUMIDITY:.0f} %: {{count}} ({{names}}).",
        request.file,
        count=int((humidity.is_null() & raw.is_not_null()).sum()),
    )
    correct, form = (
        (corrected_for_smoke, "Fire and Smoke Map form, on atm") if atm else (corrected_2021, "2021, on cf_1")
    )
    request.notes.add("PurpleAir PM2.5 has the US EPA's correction ({names}); PM1 and PM10 have none.", form)
    pm25 = pl.select(correct(pl.lit(raw), pl.lit(humidity.fill_null(_ASSUMED_HUMIDITY)))).to_series()
    return sheet.with_columns({"pm25": pm25, **particles})


def _refuse_counts(sheet: Sheet, request: Request) -> Sheet:
    raise NotDataError("this is a Secondary file of PurpleAir's, with counts and no PM2.5. Give the Primary ones.")


FORMATS = (
    Format(
        "PurpleAir",
        (
            "|".join(
                f"pm2.5_{output}{suffix}" for output in ("atm", "cf_1", "alt") for suffix in ("", "_a", "_b", "_ug/m3")
            ),
        ),
        # The IAQ of older downloads is experimental, and would make a room of an outdoor sensor.
        ReadOptions(units={"temperature": "F", "dew_point": "F"}, columns={"IAQ": "ignore"}),
        # Other loggers have the same Plantower sensor, and spell its outputs almost alike.
        mark=r"UTC.?Date.?Time|\btime[_ ]stamp|sensor.index|entry.id|pm2\.5.(?:atm|cf.1|alt)",
        reshape=_with_particles,
        picks={
            "station": "sensor_index|mac_address",
            # In a list of sensors, the values of one that is offline are old.
            "time": "last_seen",
            "temperature": "current_temp_f|temperature|temperature_a|temperature_b",
            "humidity": "current_humidity|humidity|humidity_a|humidity_b",
            "dew_point": "current_dewpoint_f",
            "pressure": "pressure|pressure_a|pressure_b",
        },
        closed=True,
        daily=b"UTCDateTime,mac_address,",
        station_in_name=r"^(.+?) (?:\d{4}-\d\d-\d\d \d{4}-\d\d-\d\d \d+-Minute|\((?:outside|inside)\)|B \(undefined\))",
        caution="temperature and humidity are those inside the housing",
    ),
    Format("PurpleAir particle counts", ("created_at", "entry_id", "0.3um/dl"), reshape=_refuse_counts),
)
