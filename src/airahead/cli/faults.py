"""The table of sensor faults that `inspect` prints."""

from airahead.cli.terminal import say, table
from airahead.evaluation.summary import Summary
from airahead.report.wording import fixed

_MOST_ROWS = 40


def show_faults(summary: Summary) -> None:
    faults, spell = summary.faults_by_series, summary.readings.spell
    if faults.is_empty():
        return
    rows = (
        [station, variable, rule, spell(first), "still stuck" if ongoing else spell(last), fixed(times), fixed(count)]
        for station, variable, rule, times, count, first, last, ongoing in faults.head(_MOST_ROWS).iter_rows()
    )
    table(["Station", "Variable", "Fault", "First", "Last", "Times", "Readings"], rows, text_columns=range(5))
    if faults.height > _MOST_ROWS:
        say(f"... and {faults.height - _MOST_ROWS:,} more; --json gives them all.")
