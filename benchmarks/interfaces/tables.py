"""The stored results as Markdown: the targets, the cases by input, and the parts that a case timed itself."""

from contextlib import suppress
from functools import partial

from .cases import PEERS

_APART = ("general", "race")
_SCALED = ("inspect", "convert", "aqi", "forecast-pretrained", "train", "forecast", "backtest")


def spelled(result):
    return f"{_number(result['seconds'])} s, {_number(result['cpu_seconds'])} CPU s, {result['megabytes']:,.0f} MB"


def lines(results):
    yield from _table(["Figure", "Target", "Measured"], _targets(results))
    yield from _table(["Case", "Result"], ([name, spelled(one)] for (at, name), one in results.items() if at in _APART))
    yield from _by_input({key: spelled(one) for key, one in results.items() if key[0] not in _APART})
    yield from _by_input(
        {
            (group, f"{name}: {part}"): f"{_number(1000 * seconds)} ms"
            for (group, name), result in results.items()
            for part, seconds in result["parts"].items()
        }
    )


def _targets(results):
    def figure(case, measure="seconds"):
        result = results[tuple(case.split("/"))]
        return (result | result["parts"])[measure]

    def ratio(case, other, measure="seconds"):
        return figure(case, measure) / figure(other, measure)

    sensor = "sensor/forecast-pretrained"
    targets = [
        ("`--help` over importing Typer", "at most 2", partial(ratio, "general/help", "general/import-typer")),
        ("One sensor over importing Polars", "at most 2", partial(ratio, sensor, "general/import-polars")),
        ("One sensor, MB", "under 150", partial(figure, sensor, "megabytes")),
        ("Training on 1,000 stations, MB", "under 8,000", partial(figure, "1000x730/train", "megabytes")),
    ]
    for peer in PEERS:
        first = partial(ratio, f"race/first-{peer}", "race/first-auto")
        targets.append((f"First forecast, {peer} over `auto`", "at least 2", first))
    for peer, least in (("NHITS", 10), ("Chronos-2", 100)):
        for measure in ("seconds", "call"):
            saved = partial(ratio, f"race/saved-{peer}", "race/saved-auto", measure)
            targets.append((f"Saved model, {peer} over `auto`, {measure}", f"at least {least}", saved))
    for large, small in (("1000x730", "100x730"), ("100x730", "100x73")):
        for case in _SCALED:
            for measure in ("cpu_seconds", "megabytes"):
                growth = partial(ratio, f"{large}/{case}", f"{small}/{case}", measure)
                targets.append((f"{case}, {large} over {small}, {measure}", "at most 11", growth))
    for page in ("inspect", "forecast", "backtest"):
        usable = partial(figure, f"1000x73/chromium-{page}", "usable")
        targets.append((f"The {page} page of 1,000 stations, seconds", "at most 3", usable))
    for title, target, measured in targets:
        with suppress(KeyError):  # Its cases have not run yet.
            yield [title, target, _number(measured())]


def _by_input(cells):
    groups, names = (list(dict.fromkeys(key[side] for key in cells)) for side in (0, 1))
    rows = ([name, *(cells.get((group, name), "") for group in groups)] for name in names)
    return _table(["Case", *groups], rows) if cells else []


def _table(header, rows):
    return [*(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)), ""]


def _number(value):
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"
