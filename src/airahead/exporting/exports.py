"""Making an export: write it aside, check it, and only then put it in its place."""

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from airahead.atomic import replacing
from airahead.data.readings import Readings
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.exporting.checking import Comparison
from airahead.exporting.formats import CALIBRATED, Format, check_pairing
from airahead.exporting.samples import Samples
from airahead.exporting.simplifying import simplified
from airahead.exporting.source import Source
from airahead.exporting.windows import count
from airahead.graph.graphs import Graph
from airahead.models.exported.loading import ExportedForecaster, load_model, packed
from airahead.models.forecaster import Forecaster
from airahead.models.regions import RegionalGraph
from airahead.progress import Progress
from airahead.records import record

_FROM_NEIGHBOURS = ("neighbours", "neighbours_mask", "peers", "peers_mask", "bearings")
_NOTABLE_COST = 0.01


@dataclass(frozen=True, eq=False)
class Export:
    """What `airahead.export` wrote, and how it compares with the trained model."""

    model: str
    format: str
    precision: str
    station: str | None
    files: dict[Path, int]
    """Each one's size in bytes. The first is the one to open."""
    inputs: dict[str, tuple[int, ...]]
    cases: int
    """The windows that it was compared on, none of which calibration saw."""
    errors: pl.DataFrame
    """By `variable`: the largest `difference` from the model and, given data, `model_rmse`, `export_rmse`, and the
    shares of RMSE lost by leaving out the neighbours (`station_cost`) and then by rounding (`precision_cost`)."""
    notes: tuple[str, ...]

    @property
    def path(self) -> Path:
        return next(iter(self.files))


@record
class Plan:
    """An export that can be made."""

    model: Forecaster
    graph: Graph
    kind: Format
    precision: str
    station: str | None
    absent: tuple[str, ...]

    @classmethod
    def of(cls, model: Forecaster, kind: Format, precision: str, station: str | None) -> "Plan":
        if isinstance(model, ExportedForecaster):
            raise InputError(f"{model.source}: already an export. Give the model file that it was made from.")
        model = _of_one_region(model, station)
        absent = () if station is None else tuple(name for name in _FROM_NEIGHBOURS if name in model.graph.inputs)
        graph = simplified(model.graph, absent)
        if not all(graph.nodes[position].batched for position in graph.outputs.values()):
            raise InputError(f"{model.source}: its forecast depends on no reading. Train it with other --inputs.")
        check_pairing(model.name, graph, kind, precision)
        if station is not None:
            note = f"This export is for {station} and reads no neighbours. Its held-back skill was measured with them."
            notes = model.notes + (note,) * bool(absent)
            model = replace(model, layout=replace(model.layout, at=(station,)), notes=notes)
        return cls(model, graph, kind, precision, station, absent)

    def carry_out(
        self, readings: Readings | None, path: Path, check_paths: Callable[[list[Path]], None], progress: Progress
    ) -> Export:
        """`check_paths` sees all the files' final paths before any is touched."""
        self._check_station(readings)
        model, random = self.model, np.random.default_rng(0)
        samples = Samples.made_up(model, random) if readings is None else Samples.of(model, readings, random)
        if self.precision in CALIBRATED:
            model = replace(model, trained_until=samples.calibrated_until)
        if self.absent:
            lone: dict[str, tuple[str, ...]] = dict.fromkeys(model.surroundings.neighbours, ())
            model = replace(model, surroundings=replace(model.surroundings, neighbours=lone))
        cases = {name: samples.calibration[name] for name in self.graph.inputs}
        source = Source(self.graph, model.layout, model.name, packed(model, self.precision), cases)
        with TemporaryDirectory(prefix="airahead-") as scratch:
            progress("Exporting", 0)
            written = self.kind.writer().write(source, self.precision, Path(scratch, path.name))
            check_paths(paths := [path.with_name(file.name) for file in written])
            progress("Checking", 0.5)
            export = load_model(written[0])
            errors = Comparison(self.model, export, self.precision, self.absent).check(samples.unseen, random)
            with ExitStack() as together:
                for file, final in zip(written, paths, strict=True):
                    shutil.copyfile(file, together.enter_context(replacing(final)))
        files = {final: final.stat().st_size for final in paths}
        inputs, windows = export.graph.inputs, count(samples.unseen)
        notes = (*samples.notes, *source.notes, *self._notes(errors, readings, model))
        return Export(model.name, self.kind.name, self.precision, self.station, files, inputs, windows, errors, notes)

    def _check_station(self, readings: Readings | None) -> None:
        known, where = (
            (tuple(self.model.surroundings.places), self.model.source)
            if readings is None
            else (readings.stations, readings.source)
        )
        if self.station is not None and self.station not in known:
            raise InputError(f"--station {self.station}: not in {where}. Choose from {listed(known, 20)}.")

    def _notes(self, errors: pl.DataFrame, readings: Readings | None, exported: Forecaster) -> list[str]:
        notes = []
        if readings is None and self.absent:
            notes.append("It reads no neighbours, which may cost accuracy. Give --data to measure how much.")
        if readings is None and self.precision != "float32":
            notes.append(f"Give --data to measure what {self.precision} costs in accuracy.")
        if (cost := errors.select(pl.col("precision_cost").mean()).item() or 0) > _NOTABLE_COST:
            notes.append(f"{self.precision} costs this model {100 * cost:.1f} % of RMSE. float32 costs nothing.")
        if readings is not None and exported.trained_until != self.model.trained_until:
            until = readings.spell(exported.trained_until)
            notes.append(f"Its ranges come from readings up to {until}, so a backtest of it can start no earlier.")
        return notes


def _of_one_region(model: Forecaster, station: str | None) -> Forecaster:
    """A file holds one network, and a model that was trained in regions has one for each."""
    if not isinstance(graph := model.graph, RegionalGraph):
        return model
    if station is None:
        raise InputError(
            f"{model.source}: it has a network for each of {len(graph.regions):,} regions, and an export holds one. "
            "Give --station, to export that station's."
        )
    return replace(model, graph=graph.regions[graph.ranks([station], model.surroundings.places)[0]].graph)
