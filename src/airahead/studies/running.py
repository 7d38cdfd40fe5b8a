"""A study from its data to its output folder."""

from pathlib import Path

import polars as pl

from airahead.atomic import check_writable, replacing
from airahead.errors import InputError
from airahead.execution import Executor
from airahead.progress import Progress
from airahead.report.findings import PAGE, Figure, Reproduction
from airahead.report.study import study_page
from airahead.studies.budgets import Budget
from airahead.studies.lab import Lab
from airahead.studies.recipes import Study

_FITS = {
    "trial": pl.String,
    "parameters": pl.Int64,
    "seconds": pl.Float64,
    "reused": pl.Boolean,
    "leak": pl.String,
    "failure": pl.String,
}


def run_study(
    study: Study, data: Path, output: Path, budget: Budget, progress: Progress, executor: Executor
) -> Reproduction:
    for need in study.needs:
        if output.resolve().is_relative_to(need.find(data).resolve()):
            raise InputError(f"-o {output}: lies within the study's data, and would be read as such. Choose another.")
    try:
        (output / "fits").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"-o {output}: cannot be made a folder ({error.strerror}). Choose another path.") from error
    check_writable(output / PAGE)

    progress("Reading", 0)
    lab = Lab(data, output / "fits", budget, progress, executor)
    findings = study.run(lab)
    fits = _fits(lab)
    leaks = [*fits["leak"].drop_nulls(), *(section.leak for section in findings.sections if section.leak)]
    failures = [f"{trial}: {cause}" for trial, cause in fits.select("trial", "failure").drop_nulls().iter_rows()]
    reproduction = Reproduction(study.title, study.source, budget, findings, sorted(set(leaks)), failures, fits)
    progress("Writing", 0)
    _write(reproduction, output)
    return reproduction


def _fits(lab: Lab) -> pl.DataFrame:
    rows = [
        (trial.label, done.parameters, done.seconds, path in lab.reused, trial.leak or None, done.failure or None)
        for path, (trial, done) in lab.outcomes.items()
    ]
    return pl.DataFrame(rows, _FITS, orient="row").sort("trial", "leak")


def _write(reproduction: Reproduction, output: Path) -> None:
    tables = {"headline": reproduction.headline, "fits": reproduction.fits}
    for section in reproduction.findings.sections:
        # A table that is passed on without the page must still say so.
        label = {"leak": pl.lit(section.leak)} if section.leak else {}
        tables |= {item.name: item.rows.with_columns(**label) for item in section.items if not isinstance(item, Figure)}
    for name, table in tables.items():
        with replacing(output / f"{name}.csv") as scratch:
            table.write_csv(scratch)
    with replacing(output / PAGE) as scratch:
        scratch.write_text(study_page(reproduction), encoding="utf-8")
