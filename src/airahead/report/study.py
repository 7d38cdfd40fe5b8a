"""A reproduction as one page."""

from itertools import groupby

from airahead.report.findings import HEADINGS, Figure, Matrix, Reproduction, Section, Table
from airahead.report.frame import render
from airahead.report.headlines import Headline
from airahead.report.heatmaps import heat_map


def study_page(reproduction: Reproduction) -> str:
    headline = Headline(
        reproduction.title, "The paper’s experiments run again, under its protocol and a leak-free one."
    )
    sections = [(section, _runs(section)) for section in reproduction.findings.sections]
    return render("study.html", headline, study=reproduction, headings=HEADINGS, sections=sections, shaded=heat_map)


def _runs(section: Section) -> list[tuple[str, list[Table | Matrix | Figure]]]:
    """Neighbours of one kind, which are laid out together."""

    def kind(item: Table | Matrix | Figure) -> str:
        return "small" if isinstance(item, Figure) and item.small else type(item).__name__.lower()

    return [(name, list(items)) for name, items in groupby(section.items, kind)]
