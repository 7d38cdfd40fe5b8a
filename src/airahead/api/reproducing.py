"""Reproducing a published study."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from airahead.execution import executing
from airahead.extras import require
from airahead.progress import Progress, silent

if TYPE_CHECKING:
    from airahead.report.findings import Reproduction


def reproduce(
    study: str,
    data: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    budget: str = "standard",
    jobs: int | None = None,
    ray: str | None = None,
    progress: Progress = silent,
) -> "Reproduction":
    """Run a paper's experiments and write its tables and figures to `output`, resuming from the fits found there."""
    require("A reproduction", "train", "jax", "optuna", "sklearn")
    # These are slow to import, and need the extra.
    from airahead.studies.budgets import Budget
    from airahead.studies.recipes import find_study
    from airahead.studies.running import run_study

    found, chosen = find_study(study), Budget.named(budget)
    with executing(jobs, ray) as executor:
        return run_study(found, Path(data), Path(output), chosen, progress, executor)
