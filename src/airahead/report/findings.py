"""What a reproduction found: its headline figures, tables and charts."""

from collections.abc import Mapping, Sequence
from dataclasses import field

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from airahead.records import record
from airahead.report.plots import Chart
from airahead.report.wording import fixed

PAGE = "report.html"
HEADINGS = ("Measure", "Paper", "Its protocol", "Leak-free", "Persistence", "auto")


@record
class Comparison:
    """A row of the headline table. The last three figures are on the same, measured cases. None is a dash."""

    measure: str
    published: float | None
    its_protocol: float | None
    leak_free: float | None
    persistence: float | None
    auto: float | None
    decimals: int = 2

    @property
    def figures(self) -> tuple[float | None, ...]:
        return self.published, self.its_protocol, self.leak_free, self.persistence, self.auto

    @property
    def cells(self) -> list[str]:
        return [self.measure, *(fixed(figure, self.decimals) for figure in self.figures)]


@record(eq=False)
class Table:
    name: str
    """Of its CSV file, without the extension."""
    title: str
    rows: pl.DataFrame
    """Its columns' names are the page's headings."""
    detail: str = ""
    decimals: int | Mapping[str, int] = 2
    """On the page, for all columns or by column. Whole numbers have none."""

    @property
    def numeric(self) -> list[bool]:
        return [dtype.is_numeric() for dtype in self.rows.dtypes]

    @property
    def cells(self) -> list[list[str]]:
        return [[self._cell(*entry) for entry in row.items()] for row in self.rows.to_dicts()]

    def _cell(self, column: str, value: object) -> str:
        if value is None or isinstance(value, float):
            return fixed(value, self.decimals if isinstance(self.decimals, int) else self.decimals.get(column, 2))
        if isinstance(value, bool):
            return "yes" if value else "no"
        return fixed(value) if isinstance(value, int) else str(value)


@record(eq=False)
class Matrix:
    """Correlations, shown as a heat map."""

    name: str
    """Of its CSV file, without the extension."""
    title: str
    labels: Sequence[str]
    values: ArrayLike
    detail: str = ""

    @property
    def rows(self) -> pl.DataFrame:
        table = pl.DataFrame(np.asarray(self.values, float), list(self.labels), orient="row")
        return table.insert_column(0, pl.Series("with", self.labels))


@record(eq=False)
class Figure:
    title: str
    chart: Chart
    detail: str = ""
    small: bool = False
    """Small figures that follow one another are set side by side."""


@record(eq=False)
class Section:
    title: str
    text: str
    items: Sequence[Table | Matrix | Figure]
    leak: str = ""
    """That of the data behind its scores. It heads the section, and is a column of its CSV files."""


@record(eq=False)
class Findings:
    headline: Sequence[Comparison]
    sections: Sequence[Section]
    left_out: Sequence[str] = ()
    """What the budget left out, a sentence each."""
    notes: Sequence[str] = ()
    """Deviations from the paper, what did not reproduce and the likely cause, a sentence or two each."""


@record(eq=False)
class Reproduction:
    """A study's findings, with how they came about."""

    title: str
    source: str
    budget: str
    findings: Findings
    leaks: Sequence[str] = ()
    failures: Sequence[str] = ()
    fits: pl.DataFrame = field(default_factory=pl.DataFrame)
    """`trial, parameters, seconds, reused, leak, failure`"""

    @property
    def headline(self) -> pl.DataFrame:
        rows = [(row.measure, *row.figures) for row in self.findings.headline]
        figures = dict.fromkeys(("paper", "its_protocol", "leak_free", "persistence", "auto"), pl.Float64)
        return pl.DataFrame(rows, {"measure": pl.String, **figures}, orient="row")

    @property
    def remarks(self) -> dict[str, Sequence[str]]:
        """What must be read with the headline table, under its headings."""
        remarks = {
            "Not leak-free, in the paper’s protocol": self.leaks,
            f"Left out by the {self.budget} budget": self.findings.left_out,
            "Diverged": self.failures,
            "Notes": self.findings.notes,
        }
        return {heading: lines for heading, lines in remarks.items() if lines}
