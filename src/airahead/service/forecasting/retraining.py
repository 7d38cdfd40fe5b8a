"""Retraining on a schedule. The work is done by `contest`, in a process of its own."""

import logging
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter, HTTPException, Response

from airahead.data.durations import DAY, MICROSECOND, MINUTE, format_duration
from airahead.errors import InputError
from airahead.extras import lacking
from airahead.models.catalogue import find_model
from airahead.models.forecaster import Forecaster
from airahead.service.child import run_apart
from airahead.service.core import Service
from airahead.service.forecasting.contest import Terms, contest
from airahead.service.forecasting.cycle import Cycle, View
from airahead.service.forecasting.groups import SPAN, Group
from airahead.service.forecasting.lineup import cause_of
from airahead.service.forecasting.shelf import Outcome
from airahead.training.fitting import check_installed

log = logging.getLogger(__name__)

_MOST_READINGS = 10_000_000


class Retraining:
    def __init__(self, service: Service, cycle: Cycle) -> None:
        self._service, self._cycle, self._settings = service, cycle, service.config.retraining
        self._held_back = max(self._settings.held_back, 2 * cycle.horizon)
        self._tried: dict[Group, datetime] = {}
        self.off = None if self._settings.enabled else "retraining.enabled is false."
        """Why there is no retraining."""
        if self.off:
            return
        try:
            recipe = find_model(self._settings.model).with_settings(self._settings.set)
        except InputError as error:
            raise InputError(f"retraining: {error}".replace("--", "")) from None
        try:
            check_installed(recipe)
        except InputError:
            self.off = lacking(f"Retraining {recipe.name}", "train")
            return
        service.schedule.every(10 * MINUTE, "Retraining", self._run_due, offset=3 * MINUTE)

    def _run_due(self) -> None:
        for group in self._cycle.view.duties:
            view = self._cycle.view
            if view.duties.get(group) and not self._service.stopping.is_set() and (until := self._due(view, group)):
                self._retrain(view, group, until)

    def _due(self, view: View, group: Group) -> datetime | None:
        """The end of the group's readings, if it is time and the models in service have seen none of their last."""
        now, events = self._service.clock.now(), self._cycle.lineup.shelf.events()
        if last := next((event for event in events if event["group"] == group.name), None):
            wait = min(self._settings.every, DAY) if last["outcome"] == "failed" else self._settings.every
            if timedelta() <= now - last["time"] < wait:
                return None
        # A full disk keeps no record of an attempt.
        if group in self._tried and abs(now - self._tried[group]) < min(self._settings.every, DAY):
            return None
        until = max((batch.times[1] for batch in view.batches if batch.group == group), default=None)
        steps = max(max(own.values()) for own in view.survey.groups[group].values())
        if until is None or now - until > self._held_back or steps * group.step < min(3 * self._held_back, 0.8 * SPAN):
            return None
        seen = max(duty.model.trained_until.replace(tzinfo=until.tzinfo) for duty in view.duties[group])
        return until if seen <= until - self._held_back else None

    def _retrain(self, view: View, group: Group, until: datetime) -> None:
        self._tried[group] = self._service.clock.now()
        try:
            result = self._challenge(view, group, until)
        except InputError as error:
            result = "failed", cause_of(error)
        if result:
            self._cycle.lineup.shelf.record(group.name, self._service.clock.now(), *result)
            log.log(
                logging.WARNING if result[0] == "failed" else logging.INFO, "Retraining %s: %s. %s", group.name, *result
            )

    def _challenge(self, view: View, group: Group, until: datetime) -> tuple[Outcome, str] | None:
        lineup, settings = self._cycle.lineup, self._settings
        with TemporaryDirectory(prefix="airahead-") as folder:
            challenger = Path(folder, "challenger.safetensors")
            work = partial(contest, self._terms(view, group, until, Path(folder)), challenger)
            if (verdict := run_apart(work, settings.timeout, self._service.stopping)) is None:
                return None
            if has_won := verdict.challenger < verdict.holder * (1 - settings.margin):
                lineup.shelf.add(
                    group.name, "retrained", lineup.key, self._service.clock.now(), Forecaster.load(challenger), {}
                )
        return "promoted" if has_won else "rejected", (
            f"On the last {format_duration(self._held_back)} ({verdict.cases:,} cases), a new {settings.model} had "
            f"{verdict.challenger:.3f} of persistence's error, and the model in service {verdict.holder:.3f}."
        )

    def _terms(self, view: View, group: Group, until: datetime, folder: Path) -> Terms:
        service, holders = self._service, []
        for rank, duty in enumerate(view.duties[group]):
            if duty.model.graph is getattr(self._cycle.lineup.own, "graph", None):
                path = Path(service.config.forecast.model).resolve()
            else:
                duty.model.save(path := folder / f"holder-{rank}.safetensors")
            holders.append((path, duty.members))
        extents = [extent for own in service.readings.extents(SPAN).values() for extent in own.values()]
        daily = sum(count / max((last - first) * MICROSECOND / DAY, 1) for count, first, last in extents)
        return Terms(
            store=service.database.path.resolve(),
            timezone=service.config.timezone,
            resolutions=service.readings.resolutions,
            places=service.readings.places | view.survey.places,
            stations=view.survey.informants(group),
            members=view.survey.groups[group],
            holders=holders,
            model=self._settings.model,
            settings=self._settings.set,
            step=group.step,
            horizon=self._cycle.horizon,
            history=max(min(self._settings.history, _MOST_READINGS / daily * DAY), 3 * self._held_back),
            test_from=until - self._held_back,
            until=until,
        )


def model_routes(service: Service, cycle: Cycle, retraining: Retraining) -> APIRouter:
    router, shelf = APIRouter(prefix="/api/v1", tags=["models"]), cycle.lineup.shelf

    @router.get("/models")
    def models() -> dict[str, object]:
        """The models in service, and what came of each retraining."""
        in_service = [
            {
                "group": group.name,
                "id": duty.number,
                "model": duty.model.name,
                "trained_until": duty.model.trained_until,
                "targets": duty.model.layout.targets,
                "stations": len(duty.members),
            }
            for group, duties in cycle.view.duties.items()
            for duty in duties
        ]
        return {"in_service": in_service, "retraining_off": retraining.off, "events": shelf.events()}

    @router.get("/models/{id}/file")
    def file(id: int) -> Response:
        """As a model file, for `airahead export` or `airahead forecast`."""
        if not 0 < id < 2**63 or (content := shelf.file(id)) is None:
            raise HTTPException(404, "No such model is kept.")
        headers = {"Content-Disposition": f'attachment; filename="model-{id}.safetensors"'}
        return Response(content, media_type="application/octet-stream", headers=headers)

    @router.post("/models/rollback")
    def roll_back(group: str | None = None) -> dict[str, str]:
        """Drop a group's newest retrained model for the one before."""
        return {"detail": shelf.roll_back(group, service.clock.now())}

    return router
