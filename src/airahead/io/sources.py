"""From what the user named (files, folders, globs, frames, a TOML file) to each table's bytes or frame."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any, TypeAlias

from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.io.archives import ARCHIVE_SUFFIXES, Unpacker, is_unpacked_text
from airahead.io.cells import naming
from airahead.io.frames import Frame
from airahead.io.large import LARGE_BYTES
from airahead.io.notes import Notes
from airahead.io.options import PathOrFrame, ReadOptions
from airahead.io.workbooks import WORKBOOK_SUFFIXES, is_workbook, sheets_as_text
from airahead.records import record

TEXT_SUFFIXES = (".txt", ".dat", ".log")
"""Files that may hold a table or prose."""
_READ_SUFFIXES = (".csv", ".tsv", ".parquet", ".pq", ".json", ".jsonl", ".ndjson", *TEXT_SUFFIXES, *WORKBOOK_SUFFIXES)
_UNREAD_SUFFIXES = (".feather", ".nc", ".zst", ".7z", ".rar")
_DOCUMENT = re.compile(r"(?i)(readme|licen[cs]e|copying|notice|changelog)(\.txt)?|.*\.(md|rst|pdf)")


@record(eq=False)
class Source:
    """One table, not yet read."""

    name: str
    content: bytes | Path | Frame
    """A path stands for a large file that is not packed, which is never in memory whole."""
    options: ReadOptions
    path: PurePath | None = None
    found: bool = False
    """Whether it turned up in a folder, glob or archive, where other things lie too."""
    station: str | None = None
    """The station of a table that names none, where a sources file or a download gives it."""
    encoding: str | None = None
    """That of the content, where it is known whatever the options say."""


Data: TypeAlias = PathOrFrame | Source | Sequence[PathOrFrame | Source]


def bare_name(path: PurePath) -> PurePath:
    """A file's name without its archive suffixes."""
    name = PurePath(path.name)
    return bare_name(PurePath(name.stem)) if name.suffix.lower() in ARCHIVE_SUFFIXES else name


def data_name(data: Data) -> str:
    """What messages call the whole of `data`."""
    names = (item.name if isinstance(item, Source) else item for item in _items(data))
    return listed([str(name) if isinstance(name, str | os.PathLike) else "the data frame" for name in names], 3)


def find_sources(data: Data, options: ReadOptions, notes: Notes) -> Iterator[Source]:
    """One at a time, so that only one file's bytes are in memory."""
    items = _items(data)
    for number, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            for pattern, own, station in _patterns(item, options):
                yield from (replace(source, station=station) for source in _path_sources(pattern, own, notes))
        elif isinstance(item, Source):
            yield item
        elif isinstance(item, Frame):
            yield Source("the data frame" if len(items) == 1 else f"frame {number}", item, options)
        else:
            raise InputError(f"Cannot read a {type(item).__name__}. Give paths, or Polars or pandas data frames.")


def find_files(paths: Sequence[str]) -> Iterator[Path]:
    """The files on disk that reading these would open."""
    patterns = (pattern for path in paths for pattern, _, _ in _patterns(path, ReadOptions()))
    return (file for pattern in patterns for file, _ in _files(pattern, Notes()))


def _patterns(item: str | os.PathLike[str], options: ReadOptions) -> Iterable[tuple[str, ReadOptions, str | None]]:
    """The path itself or those that a sources file lists, each with its options and its station."""
    path = Path(os.path.expanduser(item))  # noqa: PTH111 - Path.expanduser raises for an unknown user
    return _listed(path, options) if path.suffix.lower() == ".toml" else [(str(item) and str(path), options, None)]


def _items(data: Data) -> Sequence[Any]:
    if isinstance(data, Sequence) and not isinstance(data, str | bytes):
        if not data:
            raise InputError("No data was given. Name a file, a folder or a data frame.")
        return data
    return [data]


def _is_wanted(file: PurePath, notes: Notes) -> bool:
    if any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in file.parts):
        return False
    name = bare_name(file)
    suffix = name.suffix.lower()
    if suffix in _UNREAD_SUFFIXES:
        notes.add("Passed over, as only CSV, Parquet, JSON and workbooks are read: {names}.", file.name)
        return False
    packed = name.name != file.name
    return (packed or suffix in _READ_SUFFIXES) and not _DOCUMENT.fullmatch(name.name)


def _files(pattern: str, notes: Notes) -> Iterator[tuple[Path, bool]]:
    """Each with whether it was named, rather than found."""
    exists = os.path.lexists(pattern)
    matches = [pattern] if exists else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 - may be absolute
    if not matches:
        raise InputError(f"{pattern or repr(pattern)}: no such file or folder. Check the path.")
    seen: set[str] = set()
    for match in map(Path, matches):
        for path in _walk(match, seen):
            # A shell that expands `*` names the README too.
            named = exists and path == match and not _DOCUMENT.fullmatch(path.name)
            if named or _is_wanted(PurePath(path.name), notes):
                yield path, named


def _path_sources(pattern: str, options: ReadOptions, notes: Notes) -> Iterator[Source]:
    for path, named in _files(pattern, notes):
        try:
            stream = path.open("rb")
        except OSError as error:
            raise _unopened(path, error) from None
        with stream:
            unpacker = Unpacker(
                path, size := os.fstat(stream.fileno()).st_size, partial(_is_wanted, notes=notes), notes
            )
            if size > LARGE_BYTES and is_unpacked_text(stream.peek()):
                yield Source(str(path), path, options, _absolute(path), found=not named)
                continue
            for inner, content in unpacker.files(path, stream):
                absolute = _absolute(inner)
                source = Source(str(inner), content, options, absolute, found=not named or inner != path)
                yield from _sheet_sources(source, content, absolute) if is_workbook(content) else [source]


def _absolute(path: PurePath) -> PurePath:
    return PurePath(os.path.abspath(path))  # noqa: PTH100 - a link keeps its own name


def _sheet_sources(book: Source, content: bytes, path: PurePath) -> Iterator[Source]:
    """A workbook of several sheets is read like a folder of files."""
    with naming(book.name):
        sheets = sheets_as_text(content)
    for name, text in sheets.items():
        sheet = replace(book, content=text, encoding="utf-8")
        file = path.with_name(bare_name(path).stem) / f"{name.replace('/', '-')}.xlsx"
        yield sheet if len(sheets) == 1 else replace(sheet, name=f"{book.name}, sheet {name}", path=file, found=True)


def _walk(path: Path, seen: set[str]) -> Iterator[Path]:
    """The file itself, or all files under the folder. Each comes once, however it is linked."""
    real = os.path.realpath(path)
    if real in seen:
        return
    seen.add(real)
    try:
        if not path.is_dir():
            yield path
            return
        children = sorted(child for child in path.iterdir() if not child.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise _unopened(path, error) from None
    for child in children:
        yield from _walk(child, seen)


def _unopened(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be opened ({error.strerror}). Check the path and its permissions.")


def _listed(path: Path, options: ReadOptions) -> Iterator[tuple[str, ReadOptions, str | None]]:
    """Settings at the top of a sources file hold for each `[[source]]` that does not set its own."""
    import tomllib  # Few commands need it.

    try:
        shared = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise _unopened(path, error) from None
    except ValueError as error:
        raise InputError(f"{path}: not valid TOML ({error}). Correct it, and save it as UTF-8.") from None
    entries = shared.pop("source", None)
    if not isinstance(entries, list) or not all(
        isinstance(e, dict) and isinstance(e.get("path"), str) for e in entries
    ):
        raise InputError(f'{path}: a sources file needs a [[source]] section with path = "..." for each input.')
    options = _with_settings(options, shared, path)
    for entry in entries:
        written, station = entry.pop("path"), str(entry.pop("station", "")).strip()
        # Brackets in the sources file's own folder are no pattern.
        is_pattern = not os.path.lexists(path.parent / written) and re.search(r"[*?[]", written)
        pattern = Path(glob.escape(str(path.parent)) if is_pattern else path.parent, os.path.expanduser(written))  # noqa: PTH111
        yield str(pattern), _with_settings(options, entry, path), station or None


def _with_settings(options: ReadOptions, settings: dict[str, Any], path: Path) -> ReadOptions:
    settings = {name.replace("-", "_"): value for name, value in settings.items()}
    known = [field.name for field in fields(options)]
    if unknown := sorted(set(settings) - set(known)):
        raise InputError(f"{path}: unknown setting {listed(unknown)}. The settings are {', '.join(known)}.")
    if "stations" in settings:
        settings["stations"] = path.parent / str(settings["stations"])
    try:
        own = replace(options, **settings)
        return replace(own, units={**options.units, **own.units}, columns={**options.columns, **own.columns})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
