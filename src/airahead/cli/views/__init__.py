"""What the commands print. Each result has its own module, so that a command imports only what it shows."""

from collections.abc import Iterable

from airahead.cli.terminal import say

MOST_STATIONS = 40


def show_notes(notes: Iterable[str]) -> None:
    if lines := [f"Note: {note}" for note in notes]:
        say("", *lines)


def show_rest(stations: int, option: str) -> None:
    if stations > MOST_STATIONS:
        say(f"... and {stations - MOST_STATIONS:,} more; {option} gives them all.")
