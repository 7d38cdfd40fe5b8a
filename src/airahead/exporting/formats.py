"""The formats, their precisions, and the refusal of a pairing that cannot work."""

from importlib import import_module
from pathlib import Path
from typing import Protocol

from airahead.errors import InputError
from airahead.exporting.source import Source
from airahead.extras import require
from airahead.graph.graphs import Graph
from airahead.models.exported.runtimes import check_runtime
from airahead.records import record

CALIBRATED = ("int8", "int8-only")
"""The precisions whose ranges come from readings."""


class Writer(Protocol):
    """The package that writes a format."""

    def refusal(self, graph: Graph, precision: str) -> str | None:
        """Why this graph cannot be written so, if it cannot."""

    def write(self, source: Source, precision: str, path: Path) -> list[Path]:
        """The files written, all beside `path`. The first is the one to open."""


@record
class Format:
    name: str
    """Also the file's extension."""
    package: str
    precisions: tuple[str, ...]
    needs: tuple[str, ...] = ()
    """To write it, beside what runs it."""

    @property
    def suffix(self) -> str:
        return f".{self.name}"

    def writer(self) -> Writer:
        require(f"Exporting to {self.name}", "export", *self.needs)
        writer: Writer = import_module(f"{__package__}.{self.package}")
        return writer


FORMATS = {
    kind.name: kind
    for kind in (
        Format("onnx", "onnx", ("float32",), ("onnx", "onnxruntime")),
        Format("tflite", "litert", ("float32", "float16", "dynamic", *CALIBRATED), ("ai_edge_litert",)),
        Format("c", "c", ("float32", "int8")),
    )
}


def chosen_format(name: str | None, precision: str, output: Path) -> Format:
    """By its name or else by the output's extension, and installed."""
    suffix = "" if output.is_dir() else output.suffix.lower()
    if name is None and suffix[1:] not in FORMATS:
        raise InputError(f"{output}: its extension names no format. Give --format {' or '.join(FORMATS)}.")
    if (kind := FORMATS.get((name or suffix[1:]).lower())) is None:
        raise InputError(f"--format {name}: no such format. Choose from {', '.join(FORMATS)}.")
    if precision not in kind.precisions:
        everything = {other.name: other.precisions for other in FORMATS.values()}
        raise InputError(f"--precision {precision}: {kind.name} does not come in it. {_choices(everything)}")
    if suffix not in ("", kind.suffix):
        raise InputError(f"{output}: a file in this format ends in {kind.suffix}. Change -o or --format.")
    check_runtime(kind.suffix)
    kind.writer()
    return kind


def check_pairing(model: str, graph: Graph, kind: Format, precision: str) -> None:
    if reason := kind.writer().refusal(graph, precision):
        working = {other.name: _working(other, graph) for other in FORMATS.values()}
        raise InputError(f"{model} cannot be exported as {kind.name} in {precision}: {reason}. {_choices(working)}")


def _working(kind: Format, graph: Graph) -> tuple[str, ...]:
    try:
        writer = kind.writer()
    except InputError:
        return ()
    return tuple(precision for precision in kind.precisions if not writer.refusal(graph, precision))


def _choices(working: dict[str, tuple[str, ...]]) -> str:
    pairings = [f"{name} in {', '.join(precisions)}" for name, precisions in working.items() if precisions]
    return f"These work: {'; '.join(pairings)}." if pairings else "No format that is installed can hold it."
