"""Files and frames to Readings."""

from collections import Counter

from airahead.data.readings import Readings
from airahead.data.variables import VARIABLES
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.io.gathering import gather
from airahead.io.layout import entry_for
from airahead.io.notes import Notes, shown
from airahead.io.options import ReadOptions
from airahead.io.sources import Data, data_name
from airahead.io.spellings import plain, spelled_variable
from airahead.io.tables import Table

__all__ = ["Data", "read_data"]


def read_data(data: Data, options: ReadOptions) -> Readings:
    """Read any mix of files, folders, globs, archives and frames. Raises InputError for what cannot be read."""
    notes = Notes()
    gathered = gather(data, options, notes, weather=False)
    _check_options_were_used(gathered.tables, gathered.variables, data_name(data))
    readings = Readings(
        gathered.rows, gathered.timezone, gathered.stations, data_name(data), daily_means=gathered.daily_means
    )
    if not set(readings.variables) & set(VARIABLES):
        notes.add(
            "No column is a known variable, so all keep their own names: {names}. --column NAME=pm25 says what one is; "
            "if they are stations, --column value=pm25 says what they measure.",
            *readings.variables,
        )
    spellings = Counter(map(plain, readings.stations))
    notes.add(
        "Kept apart, though their names differ only in case or punctuation: {names}. "
        "The aliases column of a stations table joins them.",
        *(name for name in readings.stations if spellings[plain(name)] > 1 and name not in gathered.places.stations),
    )
    places = gathered.places.stations
    if places:
        notes.add("Not in the stations table: {names}.", *(set(readings.stations) - set(places)))
    return readings.with_notes(*notes.sentences())


def _check_options_were_used(tables: list[Table], variables: set[str], source: str) -> None:
    """A mistyped --column or --unit would otherwise leave the data silently as it was."""
    labels = sorted({label for table in tables for label in table.labels if label})
    columns = {key: value for table in tables for key, value in table.given.columns.items()}
    units = {key: value for table in tables for key, value in table.given.units.items()}
    for option, entries, also in (("--column", columns, set[str]()), ("--unit", units, variables)):
        for key, value in entries.items():
            if spelled_variable(key)[0] not in also and not any(entry_for(label, {key: value}) for label in labels):
                raise InputError(
                    f"{source}: {option} {key}={value} matches nothing in the data, which has "
                    f"{listed([shown(label) for label in labels], 30)}. Correct the name or drop the option."
                )
