"""The stored results as Markdown: the targets, the growth, the cases by input, and the routes."""

from dataclasses import dataclass
from operator import ge, le, lt

from .cases import GROWING, PEERS

_APART = ("general", "race")
_GROWTHS = {"Stations": ("1000x730", "100x730"), "History": ("100x730", "100x73")}
_MOST_GROWTH = 11
_BOUNDS = {"At most": le, "At least": ge, "Under": lt}
_UNITS = {"seconds": "s", "call": "s", "usable": "s", "megabytes": "MB"}


@dataclass(frozen=True)
class Target:
    what: str
    bound: str
    limit: float
    cases: tuple[str, ...]
    """One, or two whose ratio counts."""
    measure: str = "seconds"

    def row(self, results):
        figures = [(results[case] | results[case]["parts"])[self.measure] for case in self.cases]
        unit = _UNITS[self.measure]
        value, measured = figures[0], " against ".join(f"{_number(figure)} {unit}" for figure in figures)
        if len(figures) == 2:
            value, unit = value / figures[1], "times"
            measured = f"{_number(value)} times: {measured}"
        met = _BOUNDS[self.bound](value, self.limit)
        return [self.what, f"{self.bound} {self.limit:,} {unit}", measured, "Yes" if met else "No"]


_SENSOR = "sensor/forecast-pretrained"
_TARGETS = [
    *(
        Target(f"`{words}` against importing Typer and Rich", "At most", 2, (f"general/{case}", "general/import-typer"))
        for words, case in (("--help", "help"), ("forecast --help", "forecast-help"))
    ),
    Target("One sensor against importing Polars and NumPy", "At most", 2, (_SENSOR, "general/import-polars")),
    Target("One sensor's memory", "Under", 150, (_SENSOR,), "megabytes"),
    *(
        Target(f"First forecast, {peer} against `auto`", "At least", 2, (f"race/first-{peer}", "race/first-auto"))
        for peer in PEERS
    ),
    *(
        Target(f"{what}, {peer} against `auto`", "At least", least, (f"race/saved-{peer}", "race/saved-auto"), measure)
        for peer, least in (("NHITS", 10), ("Chronos-2", 100))
        for what, measure in (("Saved model", "seconds"), ("Its forecast call", "call"))
    ),
    Target("Training on 1,000 stations for two years", "Under", 8000, ("1000x730/train",), "megabytes"),
    *(
        Target(f"The `{page}` page of 1,000 stations", "At most", 3, (f"1000x73/chromium-{page}",), "usable")
        for page in ("inspect", "forecast", "backtest")
    ),
]
TARGETED = {case for target in _TARGETS for case in target.cases} | {
    f"{group}/{case}" for pair in _GROWTHS.values() for group in pair for case in GROWING
}


def spelled(result):
    if "refused" in result:
        return f"refused. {result['refused']}"
    return f"{_number(result['seconds'])} s, {_number(result['cpu_seconds'])} CPU s, {result['megabytes']:,.0f} MB"


def lines(results):
    ran = {name: result for name, result in results.items() if "refused" not in result}
    targets = (target.row(ran) for target in _TARGETS if ran.keys() >= set(target.cases))
    yield from _table("Targets", ["What", "Target", "Measured", "Met"], targets, figures=False)
    columns = [f"{what}: {measure}" for what in _GROWTHS for measure in ("time", "memory")]
    yield from _table(f"Growth at ten times the size, at most {_MOST_GROWTH} times", ["Case", *columns], _growth(ran))
    cells = {tuple(name.split("/")): _cell(result) for name, result in results.items()}
    apart = ([f"`{case}`", cell] for (group, case), cell in cells.items() if group in _APART)
    yield from _table("Cases with no input of their own", ["Case", "Seconds, MB"], apart)
    yield from _by_input("Seconds and MB", "Case", {key: cell for key, cell in cells.items() if key[0] not in _APART})
    routes = {
        (name.partition("/")[0], route): _number(1000 * seconds)
        for name, result in ran.items()
        if name.endswith("/http")
        for route, seconds in result["parts"].items()
    }
    yield from _by_input("Milliseconds", "Route", routes)
    yield from (f"- `{name}` is refused: {results[name]['refused']}" for name in results if name not in ran)


def _growth(results):
    for case in GROWING:
        ratios = [
            _number(results[f"{large}/{case}"][measure] / results[f"{small}/{case}"][measure])
            if results.keys() >= {f"{large}/{case}", f"{small}/{case}"}
            else ""
            for large, small in _GROWTHS.values()
            for measure in ("seconds", "megabytes")
        ]
        if any(ratios):
            yield [f"`{case}`", *ratios]


def _cell(result):
    """A page's time is that until it is usable, and its memory that of the whole browser."""
    if "refused" in result:
        return "refused"
    return f"{_number(result['parts'].get('usable', result['seconds']))}, {result['megabytes']:,.0f}"


def _by_input(title, corner, cells):
    groups, names = (list(dict.fromkeys(key[side] for key in cells)) for side in (0, 1))
    rows = ([f"`{name}`", *(cells.get((group, name), "") for group in groups)] for name in names)
    return _table(title, [corner, *(f"`{group}`" for group in groups)], rows)


def _table(title, header, rows, figures=True):
    head, *body = (f"| {' | '.join(row)} |" for row in (header, *rows))
    rule = "|---|" + ("--:|" if figures else "---|") * (len(header) - 1)
    return [f"### {title}", "", head, rule, *body, ""] if body else []


def _number(value):
    return f"{value:,.{3 if value < 0.2 else 2 if value < 10 else 1 if value < 100 else 0}f}"
