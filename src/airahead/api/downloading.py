"""Fetching readings and weather from public services."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from airahead.api.arguments import names_of
from airahead.api.outputs import TABLE_SUFFIXES, check_outputs
from airahead.api.reading import given_arguments
from airahead.data.durations import parse_duration
from airahead.data.wording import listed
from airahead.errors import InputError
from airahead.io.downloads.options import OPTIONS, DownloadArguments, refuse
from airahead.io.downloads.results import Download
from airahead.io.notes import Notes
from airahead.io.options import ReadOptions
from airahead.io.writing import write_table
from airahead.models.options import DEFAULT_HORIZON
from airahead.progress import Progress, silent


def download(
    service: str,
    output: str | os.PathLike[str] | None = None,
    *,
    fresh: bool = False,
    progress: Progress = silent,
    **arguments: Unpack[DownloadArguments],
) -> Download:
    """Fetch from "openaq", "open-meteo", "openweather" or "beijing". With an `output`, save the table there too."""
    # HTTPX is slow to import, and no other function needs it.
    from airahead.io.downloads.beijing import download_beijing
    from airahead.io.downloads.client import Client
    from airahead.io.downloads.networks import download_openaq
    from airahead.io.downloads.weather import download_weather

    given = given_arguments(arguments, DownloadArguments)
    if service not in OPTIONS:
        raise InputError(f"{service}: not a service to download from. Choose from {listed(list(OPTIONS))}.")
    refuse(given, [name for name in given if name not in OPTIONS[service]], service)
    for name in given.keys() & {"variables", "location"}:
        entries = given[name] if isinstance(given[name], list | tuple | set) else [given[name]]
        given[name] = names_of(",".join(map(str, entries)), (), name)
    horizon = parse_duration(given.get("horizon", DEFAULT_HORIZON), "--horizon")
    ReadOptions(timezone=given.get("timezone"))  # Refuses an unknown zone.
    if output is not None:
        stations = given.get("stations")
        check_outputs(
            [Path(output)], TABLE_SUFFIXES, [str(stations)] if isinstance(stations, str | os.PathLike) else [], {}
        )
    notes = Notes()
    with Client(fresh=fresh, progress=progress) as client:
        if service == "beijing":
            result = download_beijing(client, notes)
        elif service == "openaq":
            result = download_openaq(client, given, notes)
        else:
            result = download_weather(client, service, given, horizon, notes)
    if client.cache.unwritable:
        lost = f"{client.cache.folder} cannot be written, so nothing was cached. Set AIRAHEAD_CACHE_DIR."
        result = replace(result, notes=(*result.notes, lost))
    if output is not None:
        write_table(result.table, output)
    return result
