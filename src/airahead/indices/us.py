"""The United States Air Quality Index of May 2024: EPA-454/B-24-002."""

from airahead.data.units import UNITS
from airahead.indices.averaging import Figure
from airahead.indices.engine import Category, Index, Scale


def _unit(gas: str, name: str) -> float:
    return next(unit.scale for unit in UNITS[gas] if unit.name == name)


# fmt: off
US_AQI = Index(
    "US AQI",
    (
        Category("Good", 0, 50, "Little or no risk."),
        Category("Moderate", 51, 100, "Some risk for unusually sensitive people."),
        Category("Unhealthy for Sensitive Groups", 101, 150, "Sensitive groups may feel effects on their health."),
        Category("Unhealthy", 151, 200, "Some of the general public may feel effects."),
        Category("Very Unhealthy", 201, 300, "The risk to health is raised for everyone."),
        Category("Hazardous", 301, 500, "An emergency: everyone is more likely to be affected."),
    ),
    (
        Scale(Figure("pm25", 24), 1, 1,
              ((0, 9.0), (9.1, 35.4), (35.5, 55.4), (55.5, 125.4), (125.5, 225.4), (225.5, 325.4))),
        Scale(Figure("pm10", 24), 1, 0,
              ((0, 54), (55, 154), (155, 254), (255, 354), (355, 424), (425, 604))),
        Scale(Figure("no2", 1), _unit("no2", "ppb"), 0,
              ((0, 53), (54, 100), (101, 360), (361, 649), (650, 1249), (1250, 2049))),
        Scale(Figure("o3", 8, first_start=7), _unit("o3", "ppm"), 3,
              ((0, 0.054), (0.055, 0.070), (0.071, 0.085), (0.086, 0.105), (0.106, 0.200), None)),
        Scale(Figure("o3", 1), _unit("o3", "ppm"), 3,
              (None, None, (0.125, 0.164), (0.165, 0.204), (0.205, 0.404), (0.405, 0.604))),
        Scale(Figure("so2", 1), _unit("so2", "ppb"), 0,
              ((0, 35), (36, 75), (76, 185), (186, 304), None, None)),
        Scale(Figure("so2", 24), _unit("so2", "ppb"), 0,
              (None, None, None, None, (305, 604), (605, 1004))),
        Scale(Figure("co", 8), _unit("co", "ppm"), 1,
              ((0, 4.4), (4.5, 9.4), (9.5, 12.4), (12.5, 15.4), (15.5, 30.4), (30.5, 50.4))),
    ),
)
# fmt: on
