"""A source's content to a Sheet, whatever kind of file it is. A new kind of file is one more branch."""

from airahead.errors import InputError
from airahead.io.cells import Sheet, naming
from airahead.io.delimited import text_sheet
from airahead.io.frames import frame_columns, parquet_columns
from airahead.io.notes import Notes
from airahead.io.sources import TEXT_SUFFIXES, Source, bare_name


def load_sheet(source: Source, notes: Notes) -> Sheet:
    content = source.content
    suffix = bare_name(source.path).suffix.lower() if source.path else ""
    with naming(source.name):
        if not isinstance(content, bytes):
            return Sheet(frame_columns(content))
        if content.startswith(b"PAR1") or suffix == ".parquet":
            return Sheet(parquet_columns(content))
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise InputError("this is a workbook, and only CSV and Parquet are read. Save the sheet as CSV.")
        return text_sheet(content, source.options, notes, may_be_prose=source.found and suffix in TEXT_SUFFIXES)
