"""The command that reproduces a published study."""

from pathlib import Path
from typing import Annotated, Any

import typer

import airahead
from airahead.cli.options import taking, worker_options
from airahead.cli.terminal import progress_bar, say, table


@taking(worker_options)
def reproduce(
    study: Annotated[str, typer.Argument(metavar="STUDY", help="wardana, bekkar, altamirano, ifcsap or aceves.")],
    data: Annotated[Path, typer.Option(metavar="DIR", help="The study's data, or a folder of data sets.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write to, and to resume from.")
    ],
    budget: Annotated[
        str, typer.Option(metavar="quick|standard|paper", help="A few minutes, under an hour, or the full grid.")
    ] = "standard",
    **arguments: Any,
) -> None:
    """Rerun a paper's experiments, under its own protocol and a leak-free one."""
    from airahead.report.findings import HEADINGS, PAGE
    from airahead.report.wording import counted

    with progress_bar() as progress:
        result = airahead.reproduce(study, data, output, budget=budget, progress=progress, **arguments)
    trials, reused = counted(result.fits.height, "trial"), result.fits["reused"].sum()
    say(f"{result.source}: {result.title}.", f"The {result.budget} budget: {trials}, {reused:,} from an earlier run.")
    table(HEADINGS, (row.cells for row in result.findings.headline))
    for heading, lines in result.remarks.items():
        say("", f"{heading}:", *(f"- {line}" for line in lines))
    say("", f"Wrote {output / PAGE}, and its tables as CSV beside it.")
