"""Which unit some values are in: the file's, the user's, or the one that their size shows."""

import polars as pl
from numpy.typing import ArrayLike

from airahead.data.units import SIZE_TELLS, UNITS, Unit, find_unit, likely_units, plausible_units, unit_names
from airahead.data.variables import VARIABLES
from airahead.errors import InputError
from airahead.io.coding import microseconds
from airahead.io.layout import entry_for
from airahead.io.notes import Notes, shown
from airahead.io.options import ReadOptions
from airahead.io.ordering import rises
from airahead.io.spellings import spelled_variable

_OFTEN_OTHERWISE = ("no", "no2", "nox", "o3", "so2", "wind_speed")
"""Values in ppb or km/h look like those in the glossary's unit, so the assumption is told."""
_SAMPLE, _EARLIEST = 20_000, 50


def units_of(
    label: str,
    variable: str,
    written: str | None,
    times: pl.Series,
    values: pl.Series,
    options: ReadOptions,
    notes: Notes,
) -> tuple[Unit, ...]:
    """One unit if it is settled, several if in doubt, none for a variable outside the glossary."""
    if variable not in UNITS or not values.count():
        return ()
    units = options.units
    key = entry_for(label, units) or next((key for key in units if spelled_variable(key)[0] == variable), None)
    stated = find_unit(written, variable) if written else None
    if key:
        given = find_unit(units[key], variable)
        if given is None:
            raise InputError(f"--unit {key}={units[key]} does not suit {variable}. Use {unit_names(variable)}.")
        # `--unit co=mg/m3` is for the files that lack a unit. Only a whole header overrules the unit in it.
        if stated is None or (key == label and spelled_variable(label)[1]):
            return (given,)
        if given != stated:
            notes.add("The unit in the file was used, not that of --unit: {names}.", f"{label} in {written}")
    # A spreadsheet keeps 45 % as 0.45.
    is_percent = stated and variable == "humidity" and "%" in label and not key
    if is_percent and (likely := likely_units(variable, _sample_in_time_order(times, values))[0]) != stated:
        notes.add("Unit told from the size of the values: {names}.", f"{variable} as a {likely.name}")
        return (likely,)
    if stated:
        return (stated,)
    if written:
        raise InputError(
            f"'{shown(written)}' is not a known unit for {shown(label)}. Give --unit {variable}=UNIT with one of "
            f"{unit_names(variable)}, or keep it apart with --column '{shown(label)}=NAME'."
        )
    return _unstated_units(variable, _sample_in_time_order(times, values) if variable in SIZE_TELLS else (), notes)


def _unstated_units(variable: str, in_order: ArrayLike, notes: Notes) -> tuple[Unit, ...]:
    own = VARIABLES[variable]
    likely = likely_units(variable, in_order)
    if likely == plausible_units(variable, in_order):
        if likely[0] != UNITS[variable][0]:
            notes.add("Unit told from the size of the values: {names}.", f"{variable} in {likely[0].name}")
        elif variable in _OFTEN_OTHERWISE:
            notes.add("Assumed, as no unit is given: {names}. --unit says otherwise.", f"{variable} in {own.unit}")
    else:
        notes.add(
            "Later values do not suit the unit of the earlier ones: {names}. Check it, and give it with --unit.",
            f"{variable} in {likely[0].name}",
        )
    return likely


def _sample_in_time_order(times: pl.Series, values: pl.Series) -> ArrayLike:
    """All the values of a short table. Of a long one, the earliest and an even sample of the rest."""
    if len(values) <= 2 * _SAMPLE and rises(microseconds(times)):
        return values.filter(values != 0).to_numpy()
    rows, alive = pl.DataFrame({"time": times, "value": values}), pl.col("value") != 0
    if len(rows) > 2 * _SAMPLE:
        sample = rows.sample(_SAMPLE, seed=0, with_replacement=True).filter(alive).sort("time")
        if len(sample) > _SAMPLE // 10:
            early = pl.col("time") <= sample["time"][_EARLIEST]
            rows = pl.concat([rows.filter(early), sample.filter(~early)])
    return rows.sort("time", "value")["value"].to_numpy()
