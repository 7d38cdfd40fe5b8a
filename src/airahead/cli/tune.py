"""The command that searches for a model's settings."""

from pathlib import Path
from typing import Annotated, Any

import typer

import airahead
from airahead.cli.options import Data, data_options, model_options, pairs_of, taking, worker_options
from airahead.cli.terminal import progress_bar, say, table

_MOST_TRIALS = 10


def _search(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Search")


@taking(model_options, data_options, worker_options)
def tune(
    data: Data,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="The model file; the trials are kept beside it.")
    ],
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Use only the readings before this.")] = None,
    search: Annotated[
        str, _search("pso|tpe|grid", "A particle swarm, a Parzen estimator or every combination.")
    ] = "tpe",
    vary: Annotated[list[str] | None, _search("KEY=A,B", "Values to try. Repeatable. Default: the model's.")] = None,
    trials: Annotated[int | None, _search("N", "Combinations to try. Default: 30, or the whole grid.")] = None,
    particles: Annotated[int, _search("N", "The size of the swarm.")] = 6,
    folds: Annotated[int, _search("N", "Periods to score on, each fitted on what came before it.")] = 3,
    measure: Annotated[str, _search("NAME", "mae, rmse, smape or quantile_loss.")] = "mae",
    every: Annotated[str | None, _search("SPAN", "The time between origins. Default: by the data's size.")] = None,
    **arguments: Any,
) -> None:
    """Search for a model's best settings and save it with them. Run it again to resume."""
    from airahead.api.outputs import check_outputs
    from airahead.api.tuning import files_beside

    journal, listing = files_beside(output)
    check_outputs([output], None, data, arguments)
    plan = {"search": search, "trials": trials, "particles": particles, "folds": folds, "measure": measure}
    arguments |= {"vary": pairs_of("--vary", vary), "every": every, "until": until, **plan}
    with progress_bar() as progress:
        tuning = airahead.tune(data, output=output, progress=progress, **arguments)
    _show(tuning)
    say("", f"Wrote {output}, the trials as {listing}, and their journal as {journal}.")


def _show(tuning: "airahead.Tuning") -> None:
    from airahead.cli.views import show_notes
    from airahead.report.skill import MEASURES
    from airahead.report.wording import counted, fixed
    from airahead.training.space import spell

    trials, measure, names = tuning.trials, MEASURES[tuning.measure], list(tuning.settings)
    failed = trials.drop_nulls("failure")
    resumed = f" {counted(tuning.reused, 'fit')} came from an earlier run." * bool(tuning.reused)
    say(
        f"{counted(trials.height, 'trial')} of {tuning.model.name} on {counted(len(tuning.periods), 'fold')}; "
        f"{failed.height:,} failed.{resumed}",
        f"A score is the {measure.heading} over that of persistence, averaged over the targets. The best trials:",
    )
    best = trials.drop_nulls("score").sort("score", "trial").head(_MOST_TRIALS).to_dicts()
    table(
        ["Trial", *names, "Score"],
        ([str(row["trial"]), *(str(row[name]) for name in names), fixed(row["score"], 4)] for row in best),
        text_columns=(),
    )
    say("", f"With {spell(tuning.settings)}, over the folds:")
    table(
        ["Variable", measure.heading, "Persistence"],
        ([name, *map(measure.write, errors)] for name, *errors in tuning.errors.iter_rows()),
    )
    first = [f"Trial {row['trial']} failed. {row['failure']}" for row in failed.head(1).to_dicts()]
    flattered = "The best of many scores flatters. For a fair one, give --until and backtest from there."
    show_notes([*tuning.model.notes, *first, flattered])
