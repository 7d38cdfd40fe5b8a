"""Units as people write them, and the way from each to the glossary's unit."""

import unicodedata

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from airahead.data.variables import VARIABLES
from airahead.records import record

LITRES_PER_MOLE = 8.314462618 * 298.15 / 101.325
"""An ideal gas at 25 °C and 101.325 kPa, the reference of the US and, since 2018, of China."""
# NOx is reported as NO2.
_GRAMS_PER_MOLE = {"no": 30.0061, "no2": 46.0055, "nox": 46.0055, "o3": 47.9982, "so2": 64.0638, "co": 28.0101}
_CO2_GRAMS_PER_MOLE = 44.0095


@record
class Unit:
    """`(value - zero) * scale` is in the glossary's unit."""

    name: str
    scale: float = 1.0
    zero: float = 0.0

    def convert(self, values: pl.Series) -> pl.Series:
        return values if (self.scale, self.zero) == (1, 0) else (values - self.zero) * self.scale


_MASS = (Unit("ug/m3"), Unit("mg/m3", 1000))
_HEAT = (Unit("C"), Unit("F", 5 / 9, 32), Unit("K", 1, 273.15))
UNITS: dict[str, tuple[Unit, ...]] = {
    **dict.fromkeys(("pm1", "pm25", "pm10"), _MASS),
    **{
        gas: (*_MASS, Unit("ppb", grams / LITRES_PER_MOLE), Unit("ppm", 1000 * grams / LITRES_PER_MOLE))
        for gas, grams in _GRAMS_PER_MOLE.items()
    },
    "co2": (Unit("ppm"), Unit("%", 10_000), Unit("mg/m3", LITRES_PER_MOLE / _CO2_GRAMS_PER_MOLE)),
    "iaq": (Unit("index"),),
    "temperature": _HEAT,
    "dew_point": _HEAT,
    "humidity": (Unit("%"), Unit("fraction", 100)),
    "pressure": (Unit("hPa"), Unit("Pa", 0.01), Unit("kPa", 10), Unit("mmHg", 1.33322387), Unit("inHg", 33.8638864)),
    "wind_speed": (Unit("m/s"), Unit("km/h", 1 / 3.6), Unit("mph", 0.44704), Unit("knots", 1852 / 3600)),
    "wind_direction": (Unit("degrees"),),
    "rain": (Unit("mm"), Unit("cm", 10), Unit("inches", 25.4)),
}

# As `_plain` leaves them.
_OTHER_SPELLINGS = {
    "ug/m3": "ugnm3 microgm3 mcgm3 microgramscubicmeter microgramspercubicmeter microgramspercubicmetre",
    "mg/m3": "milligramscubicmeter milligramspercubicmeter milligramspercubicmetre",
    "ppb": "ppbv partsperbillion nmolmol",
    "ppm": "ppmv partspermillion umolmol",
    "%": "%rh rh% rh percent pct percentrelativehumidity",
    "C": "degc oc celsius degcelsius degreec degreesc degreescelsius degreescentigrade",
    "F": "degf of fahrenheit degfahrenheit degreef degreesf degreesfahrenheit",
    "K": "degk kelvin",
    "hPa": "mb mbar millibar millibars hectopascal hectopascals",
    "Pa": "pascal pascals",
    "mmHg": "torr",
    "inHg": "in",
    "m/s": "ms1 mps msec meterspersecond metrespersecond",
    "km/h": "kmh1 kph kmph kmhr",
    "mph": "mih milesperhour",
    "knots": "kn kt kts knot",
    "degrees": "o deg degree degn degreescompass",
    "mm": "millimeters millimetres lm2 kgm2",
    "inches": "in inch",
}


def _plain(text: str) -> str:
    """NFKC makes one letter of the two mus, and digits of superscripts."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("μ", "u").replace("°", "deg")
    return "".join(letter for letter in folded if letter.isalnum() or letter == "%").removesuffix("asno2")


_BY_SPELLING = {
    variable: {
        spelling: unit
        for unit in units
        for spelling in (_plain(unit.name), *_OTHER_SPELLINGS.get(unit.name, "").split())
    }
    for variable, units in UNITS.items()
}


def find_unit(text: str, variable: str | None = None) -> Unit | None:
    """The unit of `variable`, or of any variable, that `text` spells."""
    spelling = _plain(text)
    tables = _BY_SPELLING.values() if variable is None else [_BY_SPELLING.get(variable, {})]
    return next((table[spelling] for table in tables if spelling in table), None)


def unit_names(variable: str | None = None) -> str:
    """The units of `variable`, or of all variables, for a message."""
    groups = UNITS.values() if variable is None else [UNITS[variable]]
    return ", ".join(dict.fromkeys(unit.name for units in groups for unit in units))


# A median in this range can be in this unit only.
_TELLING_MEDIANS = {
    "pressure": (("Pa", 30_000, 110_000), ("kPa", 50, 110), ("inHg", 15, 33)),
    "temperature": (("K", 200, 340),),
    "dew_point": (("K", 200, 320),),
}
# Nine values in ten stay under this only when a gas is given in a unit a thousand times larger.
_TOO_CLEAN = {"co": 30, "no2": 0.3, "nox": 0.5, "o3": 0.3, "no": 0.1, "so2": 0.05}
_TOO_HOT = {"temperature": 52, "dew_point": 36}
SIZE_TELLS = {*_TELLING_MEDIANS, *_TOO_CLEAN, "humidity"}
"""The variables whose values can show that they are in another unit."""
_OPENING = 24


def likely_units(variable: str, values: ArrayLike) -> tuple[Unit, ...]:
    """The units that values with no stated unit may be in: one if that is evident, else the likeliest first.

    `values` are in time order. Only the first few choose a unit, so that later ones never change an earlier reading.
    The earlier half can put that choice in doubt.
    """
    if variable not in SIZE_TELLS:
        return UNITS[variable][:1]
    alive = _alive(values)
    opening = plausible_units(variable, alive[:_OPENING])
    chosen = opening[0] if len(opening) == 1 else UNITS[variable][0]
    return tuple(dict.fromkeys((*plausible_units(variable, alive[: max(_OPENING, len(alive) // 2)]), chosen)))


def _alive(values: ArrayLike) -> NDArray[np.float64]:
    """A dead sensor's zeros say nothing about its unit."""
    numbers = np.asarray(values, float)
    alive: NDArray[np.float64] = numbers[np.abs(numbers) > 0]
    return alive


def plausible_units(variable: str, values: ArrayLike) -> tuple[Unit, ...]:
    """The units that suit the size of these values, the likeliest first."""
    own, *others = UNITS[variable]
    if variable not in SIZE_TELLS:
        return (own,)
    alive = np.sort(_alive(values))
    if not len(alive):
        return (own,)
    median, high = (alive[int(share * (len(alive) - 1) + 0.5)] for share in (0.5, 0.9))
    for name, least, most in _TELLING_MEDIANS.get(variable, ()):
        if least <= median <= most:
            return tuple(unit for unit in others if unit.name == name)
    # A broken DHT22 reports 1 %.
    if variable == "humidity" and 0 < high <= 1 and median < 1:
        return (*others, own)
    if variable in _TOO_CLEAN and 0 < high < _TOO_CLEAN[variable]:
        larger = [unit for unit in others if unit.scale >= 1000]
        # Only CO is commonly given in mg/m³.
        return (*(larger if variable == "co" else reversed(larger)), own)
    if variable in _TOO_HOT and high > _TOO_HOT[variable]:
        return (*others, own)
    if variable == "pressure" and not VARIABLES[variable].low <= median <= VARIABLES[variable].high:
        return UNITS[variable]
    return (own,)
