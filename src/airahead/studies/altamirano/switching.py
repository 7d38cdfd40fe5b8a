"""The use that the paper proposes: a purifier that is switched on for a step if the forecast for it passes a level."""

from collections.abc import Mapping

import polars as pl

from airahead.report.findings import Section, Table
from airahead.studies.trials import Outcome

# Where the sensor maker's moderate and heavy pollution begin.
LEVELS = (150, 200)


def switched(outcome: Outcome, level: float) -> dict[str, float | None]:
    """Percentages. A rise is a step above the level whose last reading was not."""
    on, bad = pl.col("q50") > level, pl.col("observed") > level
    shares = {
        "Rises met in advance, %": on.filter(bad & (pl.col("persistence") <= level)),
        "Bad air covered, %": on.filter(bad),
        "Time on, %": on,
        "On for nothing, % of that": (~bad).filter(on),
    }
    scored = outcome.cases.drop_nulls("observed")
    return scored.select(**{name: 100 * share.mean() for name, share in shares.items()}).row(0, named=True)


def purifier(outcomes: Mapping[str, Outcome]) -> Section:
    rows = [
        {"Level": level, "Switched by": name, **switched(outcome, level)}
        for level in LEVELS
        for name, outcome in outcomes.items()
    ]
    text = (
        "Leak-free, on the long span's test. The purifier runs for the next step if the median forecast is above the "
        "level. A rise is a step above the level after one that was not, so reacting to the last reading meets none. "
        "No purifier ran in the house: its effect on the air is not in these figures."
    )
    table = pl.DataFrame(rows, infer_schema_length=None)
    return Section("Switching a purifier", text, [Table("purifier", "One step ahead", table, decimals=1)])
