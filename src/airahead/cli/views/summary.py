"""What `inspect` prints."""

from airahead.cli.terminal import say, table
from airahead.cli.views import MOST_STATIONS, show_notes, show_rest
from airahead.data.durations import format_duration
from airahead.evaluation.summary import Summary
from airahead.report.wording import amount, counted, fixed, percent

_MOST_FAULTS = 40


def show_summary(summary: Summary) -> None:
    readings = summary.readings
    first, last = map(readings.spell, readings.span)
    say(
        f"{counted(readings.table.height, 'reading')} at {counted(len(readings.stations), 'station')}, "
        f"from {first} to {last}. The step is {format_duration(summary.step)}."
    )
    table(
        ["Variable", "Unit", "Stations", "Readings", "Complete", "Min", "Mean", "Max"],
        (
            [name, unit, fixed(stations), fixed(count), percent(complete), *(amount(value, 3) for value in values)]
            for name, unit, stations, count, *values, complete in summary.variables.iter_rows()
        ),
        text_columns=range(2),
    )
    table(
        ["Station", "Kind", "First", "Last", "Variables", "Complete"],
        (
            [
                *(row["station"], row["kind"], readings.spell(row["first"]), readings.spell(row["last"])),
                *(fixed(len(row["variables"])), percent(row["completeness"])),
            ]
            for row in summary.stations.head(MOST_STATIONS).to_dicts()
        ),
        text_columns=range(4),
    )
    show_rest(len(readings.stations), "--json")
    _show_faults(summary)
    show_notes(readings.notes)


def _show_faults(summary: Summary) -> None:
    faults, spell = summary.faults_by_series, summary.readings.spell
    if faults.is_empty():
        return
    rows = (
        [station, variable, rule, spell(first), "still stuck" if ongoing else spell(last), fixed(times), fixed(count)]
        for station, variable, rule, times, count, first, last, ongoing in faults.head(_MOST_FAULTS).iter_rows()
    )
    table(["Station", "Variable", "Fault", "First", "Last", "Times", "Readings"], rows, text_columns=range(5))
    if faults.height > _MOST_FAULTS:
        say(f"... and {faults.height - _MOST_FAULTS:,} more; --json gives them all.")
