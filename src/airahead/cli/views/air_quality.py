"""What `aqi` prints."""

from typing import Any

from airahead.cli.terminal import say, table
from airahead.cli.views import MOST_STATIONS, show_notes, show_rest
from airahead.data.variables import describe
from airahead.indices.measured import AirQuality
from airahead.report.wording import counted, fixed


def show_air_quality(result: AirQuality) -> None:
    """Each station's last hour and day, and how its days divide among the categories."""
    index, readings = result.index, result.readings
    stations = result.latest["station"].to_list()
    shown = stations[:MOST_STATIONS]
    first, last = map(readings.spell, readings.span)
    say(f"{index.name} at {counted(len(stations), 'station')}, from {first} to {last}.")

    def cells(row: dict[str, Any] | None) -> list[str]:
        if row is None:
            return ["", ""]
        when = str(row["date"]) if row["period"] == "day" else readings.spell(row["time"])[: len("2024-03-21 08:00")]
        if row["aqi"] is None:
            parts = (
                f"{describe(name).label} {row[key]}"
                for name in index.variables
                if row.get(key := f"aqi_{name}") is not None
            )
            return [when, f"Sub-indices only: {', '.join(parts)}"]
        leading = ", ".join(describe(name).label for name in (row["leading"] or "").split("+"))
        return [
            when,
            f"{row['aqi']:3} {row['category']}" + f" ({leading})" * bool(leading and len(index.variables) > 1),
        ]

    is_rolling = "24h" in result.daily["period"].head(1)
    periods = {
        "Last step" if index.by_step else "Last hour": result.hourly,
        "24 h from" if is_rolling else "Last day": result.daily,
    }
    ends = {
        heading: rows.unique("station", keep="last").rows_by_key("station", named=True, unique=True)
        for heading, rows in periods.items()
        if len(rows)
    }
    header = ["Station", *(text for heading in ends for text in (heading, index.name))]
    rows = ([name, *(cell for end in ends.values() for cell in cells(end.get(name)))] for name in shown)
    table(header, rows, text_columns=range(len(header)))
    if counts := {
        row[:2]: row[2] for row in result.daily.drop_nulls("aqi").group_by("station", "category").len().rows()
    }:
        names = [category.name for category in index.categories]
        table(
            ["24 h periods" if is_rolling else "Days", *names],
            ([station, *(fixed(counts.get((station, name), 0)) for name in names)] for station in shown),
        )
    show_rest(len(stations), "-o")
    show_notes(result.notes)
