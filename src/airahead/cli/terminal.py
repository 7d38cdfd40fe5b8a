"""Plain tables, and a progress bar where someone is watching."""

import sys
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.cells import cell_len

from airahead.progress import Progress, silent


def printable(text: str) -> str:
    """A name from a file must not be able to steer the terminal."""
    return "".join(char if char.isprintable() else " " if char.isspace() else "?" for char in text)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, text_columns: Container[int] = (0,)) -> None:
    """Text is set flush left and the rest flush right. Nothing is cut to fit."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    print()
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (cell + gaps[rank] if rank in text_columns else gaps[rank] + cell for rank, cell in enumerate(line))
        print("  ".join(cells).rstrip())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    columns = "{task.description}", progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        # Short of 1, or the clock would stop with the first stage.
        yield lambda stage, done: bar.update(task, description=f"{stage:<11}", completed=min(done, 0.999))
