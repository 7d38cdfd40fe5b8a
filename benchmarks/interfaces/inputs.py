"""The readings that everything is timed on."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "build" / "interfaces"
_SIMULATED_FROM = date(2025, 1, 6)


@dataclass(frozen=True)
class Input:
    paths: tuple[Path, ...]
    options: dict[str, str]
    test_from: str
    station: str
    """One that has readings in the last weeks."""
    simulation: tuple[int, int, str] | None = None
    """Stations, days and the files' format, if it is simulated."""
    index: str = "us"
    horizon: str = "48h"
    """Of the models that are trained."""


def _simulated(stations, days, form="csv"):
    folder = FOLDER / "simulated" / f"{stations}x{days}"
    options = {"timezone": "Europe/Berlin", "stations": str(folder / "stations.csv")}
    test_from = str(_SIMULATED_FROM + timedelta(days - days // 10))
    return Input((folder / "readings",), options, test_from, "City Centre", (stations, days, form))


def inputs(data):
    mexico, london = data / "mexico-city-simat", data / "kdd-cup-2018" / "london"
    return {
        "sensor": _simulated(1, 30),
        "beijing": Input(
            (data / "beijing-multisite",),
            {"timezone": "Asia/Shanghai", "stations": str(data / "beijing-uci-station-coordinates" / "stations.csv")},
            "2016-03-21",
            "Dongsi",
        ),
        "simat": Input(
            tuple(mexico / "agency-zips" / f"{year}RAMA.zip" for year in range(20, 24)),
            {"stations": str(mexico / "stations.csv")},
            "2023-01-01",
            "AJM",
        ),
        "logs": Input(
            (data / "mexico-city-indoor-bme680" / "raw-3s",), {}, "2021-08-28", "air", index="bosch", horizon="2h"
        ),
        "london": Input(
            (london / "London_historical_aqi_other_stations_20180331.csv.xz",),
            {"stations": str(london / "London_AirQuality_Stations.csv")},
            "2018-01-01",
            "BX1",
        ),
        "100x73": _simulated(100, 73),
        "100x730": _simulated(100, 730),
        "1000x73": _simulated(1000, 73, "parquet"),
        "1000x730": _simulated(1000, 730),
    }
