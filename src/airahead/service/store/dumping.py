"""The stored readings as one table, a batch at a time: a year of them would not fit in a small computer's memory."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from airahead.atomic import replacing
from airahead.io.writing import lazy_readings_table, write_table
from airahead.service.store.readings import ReadingStore

_BATCH = 100_000


def dump(store: ReadingStore, path: Path, since: datetime | None = None, until: datetime | None = None) -> int:
    """Returns how many there were."""
    suffix, counts = path.suffix.lower(), list[int]()

    def parts(folder: str) -> Iterator[Path]:
        for batch in store.batches(_BATCH, since, until):
            if batch.table.height or not counts:
                write_table(lazy_readings_table(batch), part := Path(folder, f"{len(counts)}{suffix}"))
                counts.append(batch.table.height)
                yield part

    # Beside the output, since the system's temporary folder may lie in memory.
    with replacing(path) as scratch, TemporaryDirectory(prefix=".airahead-", dir=scratch.parent) as folder:
        if suffix == ".parquet":
            pl.scan_parquet(list(parts(folder)), glob=False).sink_parquet(scratch)
        else:
            with scratch.open("wb") as file:
                file.writelines((_joined_csv if suffix == ".csv" else _joined_json)(map(_taken, parts(folder))))
    return sum(counts)


def _taken(part: Path) -> bytes:
    content = part.read_bytes()
    part.unlink()
    return content


def _joined_csv(parts: Iterable[bytes]) -> Iterator[bytes]:
    return (part.partition(b"\n")[2] if number else part for number, part in enumerate(parts))


def _joined_json(parts: Iterable[bytes]) -> Iterator[bytes]:
    records = filter(None, (part[1:-1] for part in parts))
    yield b"["
    yield from (b"," + some if number else some for number, some in enumerate(records))
    yield b"]"
