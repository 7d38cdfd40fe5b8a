"""What `train` and `backtest` print."""

from typing import Any

from airahead.cli.terminal import say, table
from airahead.cli.views import show_notes
from airahead.data.durations import format_duration
from airahead.evaluation.results import Backtest
from airahead.models.forecaster import Forecaster
from airahead.report.events import event_rows, fairmode_rows
from airahead.report.skill import MEASURES, held_back_skill
from airahead.report.wording import counted, fixed

_SCORES = ("cases", "mae", "persistence_mae", "relative_mae", "rmse", "bias", "r2", "coverage80")


def show_model(model: Forecaster) -> None:
    layout = model.layout
    say(
        f"Trained {model.name} on {layout.days:,.0f} days at {counted(len(model.surroundings.places), 'station')}, "
        f"to forecast {format_duration(model.horizon)} ahead in steps of {format_duration(layout.step)}. "
        "On the time held back from its fit:"
    )
    _show_scores(held_back_skill(model.skill), _SCORES[:4])
    show_notes(model.notes)


def show_backtest(backtest: Backtest, *, notes: bool = True) -> None:
    timeline = backtest.measured.timeline
    first, last = (timeline.spell(int(origin)) for origin in backtest.origins[[0, -1]])
    horizon = format_duration(backtest.mean.shape[2] * timeline.step)
    say(
        f"Backtest of {backtest.model}, {horizon} ahead: {counted(len(backtest.origins), 'origin')}, {first} to {last}."
    )
    _show_scores(backtest.scores().to_dicts(), _SCORES)
    say(
        "",
        f"Relative MAE {fixed(backtest.relative_mae, 3)} (persistence is 1). "
        f"The 80 % interval held {fixed(100 * backtest.coverage, 1)} % of what was measured.",
    )
    if backtest.events.height:
        checked = backtest.reliability.origins
        thinned = f", from {checked:,} of the origins" * (checked < len(backtest.origins))
        say("", f"Events{thinned}. Persistence's scores are in brackets.")
        table(*event_rows(backtest), text_columns=range(2))
    if backtest.fairmode.height:
        say("", "FAIRMODE's forecast indicator: lower is better, and the objective is 1 or less.")
        table(*fairmode_rows(backtest))
    show_notes(backtest.notes if notes else ())


def _show_scores(rows: list[dict[str, Any]], measures: tuple[str, ...]) -> None:
    table(
        ["Variable", *(MEASURES[name].heading for name in measures)],
        ([row["variable"], *(MEASURES[name].write(row[name]) for name in measures)] for row in rows),
    )
