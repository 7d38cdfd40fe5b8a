"""What column names mean: the spellings of variables, and of the columns that are not variables."""

import re
import unicodedata
from functools import lru_cache

from airahead.data.units import find_unit
from airahead.data.variables import VARIABLES

# All spellings are as `plain` leaves them.
_VARIABLES = {
    "pm1": "pm01",
    "pm25": "pm2p5 pm2dot5 fineparticulatematter particulatematter25 particulatematter25μm feinstaubpm25",
    "pm10": "particulatematter10 particulatematter10μm feinstaubpm10",
    "no": "nitricoxide nitrogenmonoxide stickstoffmonoxid",
    "no2": "nitrogendioxide stickstoffdioxid",
    "nox": "nitrogenoxides oxidesofnitrogen noxasno2 nitrogenoxidesasnitrogendioxide",
    "o3": "ozone ozon ozono",
    "so2": "sulphurdioxide sulfurdioxide schwefeldioxid",
    "co": "carbonmonoxide kohlenmonoxid",
    "co2": "carbondioxide rco2",
    "iaq": "iaqindex",
    "temperature": "t temp tmp airtemp airtemperature temperature2m t2m temperatur temperatura",
    "dew_point": "dewp dewpt dewpoint2m dewpointtemperature d2m taupunkt",
    "humidity": "rh hum rhum relhum relhumidity relativehumidity relativehumidity2m luftfeuchtigkeit humedad",
    "pressure": "pres press airpressure barometricpressure atmosphericpressure surfacepressure luftdruck presion",
    "wind_speed": "ws wsp wspd wspm windspd windspeed10m windgeschwindigkeit",
    "wind_direction": "wd wdr wdir winddir winddeg winddirection10m windrichtung",
    "rain": "rainfall precip precipitation prcp niederschlag",
}
# Where a table has several columns for one role, the earliest spelling wins.
_ROLES = {
    "time": "time datetime timestamp dateandtime validtime timeending timebeginning datededebut "
    "datetimebegin datetimefrom starttime start begin from "
    "measurementtime observationtime createdat lastchanged epoch unixtime unixtimestamp dt ts ds "
    "timeofday zeit zeitstempel zeitpunkt uhrzeit fechahora hora heure 时间",
    "date": "date measurementdate validdate fromdate startdate datum fecha 日期",
    "end": "endtime end datetimeend datetimeto todate enddate datedefin to",
    "issued": "issued issuedat issuetime issuedtime inittime referencetime forecastreferencetime",
    "year": "year yr yyyy",
    "month": "month",
    "day": "day",
    "hour": "hour hours hourofday hourending hourbeginning stunde",
    "minute": "minute minutes",
    "second": "second seconds",
    "zone": "timezone tz",
    "station": "station stationid stationcode idstation cvestation stationname stationno stationnumber "
    "monitoringstation site siteid sitecode aqsid airqualitystationeoicode monitoringsite "
    "sitename estacion messstation stationscode stationsname nomsite codesite 站点 测站 "
    "deviceid device sensorid sensorindex locationid location locationname room sensor "
    "esp8266id esp32id sensorname devicename nodeid node monitor entityid cityname city 监测点 监测点id",
    "variable": "variable parameter parametername pollutant airpollutant species metric parametro "
    "schadstoff polluant 测项 field",
    "value": "value concentration samplemeasurement measurement reading valor wert messwert valeur",
    "unit": "unit units unitofmeasurement unitsofmeasure unidad einheit unitedemesure",
    "latitude": "latitude lat breite breitengrad latitud 纬度",
    "longitude": "longitude lon long lng lange langengrad longitud 经度",
    "ignore": "index idx row rownumber rowid n nr num number counter entryid indexlevel0 level0 elevation altitude "
    "weekday dayofweek dayofyear week",
}
OFFSET_HEADER = re.compile(
    r"(?:(?:utc|gmt|tz|timezone)offset|offset(?:from|to)?(?:utc|gmt))(?:h|hours?|min\w*|s|sec\w*)?"
)
TIME_ROLES = ("time", "date", "end", "issued", "year", "month", "day", "hour", "minute", "second")

_VARIABLE_OF = {spelling: name for name in VARIABLES for spelling in (name.replace("_", ""), *_VARIABLES[name].split())}
_ROLE_OF = {spelling: (role, rank) for role, names in _ROLES.items() for rank, spelling in enumerate(names.split())}
_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]{0,80})[)\]}]")
_FILLERS = re.compile(r"^(?:indoor|ambient|mean|avg)|(?:(?:mass)?concentration|conc|value|level|mean|average|avg)$")


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Lower-case letters and digits only, without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


@lru_cache(maxsize=4096)
def bare(label: str) -> str:
    """`plain`, without what stands in brackets."""
    return plain(_BRACKETS.sub("", label))


def _known_variable(text: str) -> str | None:
    # Without their points, PM0.1 would be PM1, and PM1.0 would be PM10.
    if re.search(r"(?i)pm[ _]?0[._,]1", text):
        return None
    spelling = plain(re.sub(r"(?i)(pm[ _]?10?)[._, -]0(?!\d)", r"\1", text))
    return _VARIABLE_OF.get(spelling) or _VARIABLE_OF.get(_FILLERS.sub("", spelling))


@lru_cache(maxsize=4096)
def spelled_variable(label: str) -> tuple[str, str | None]:
    """The glossary's name for a label, or else the label's own, and the unit written in it."""
    label = " ".join(label.split())
    if known := _known_variable(label):
        return known, "%" if "%" in label else None
    if brackets := list(_BRACKETS.finditer(label)):
        last = brackets[-1]
        name, unit = (label[: last.start()] + label[last.end() :]).strip(), last[1].strip(" '\"-")
        # "Ozone (O3) [ppb]" names its variable twice.
        known = _known_variable(_BRACKETS.sub("", label))
        if known and "aqi" not in plain(label):
            return known, None if _known_variable(unit) == known and not find_unit(unit, known) else unit or None
        if name and (not unit or find_unit(unit)) and len(brackets) == 1:
            return name, unit or None
    for gap in re.finditer(r"(?i) in |[ _,/.-]|(?=[°%]|pp[bm]|[uµμm]g)|(?<=[a-z])(?=(?-i:[CFK])$)", label[:80]):
        known, unit = _known_variable(label[: gap.start()]), label[gap.end() :]
        # A bare "in" means indoors more often than inches.
        if known and find_unit(unit, known) and (plain(unit) != "in" or known == "rain"):
            return known, unit
    return label, None


@lru_cache(maxsize=4096)
def spelled_role(label: str) -> tuple[str, int] | None:
    """The role of a column that is not a variable, and the rank of this spelling among that role's."""
    spelling = bare(label)
    if spelling in _ROLE_OF:
        return _ROLE_OF[spelling]
    on_a_clock = _ROLE_OF.get(re.sub(r"utc|gmt|local|iso$", "", spelling) or "time") if spelling else None
    if on_a_clock and on_a_clock[0] in TIME_ROLES:
        return on_a_clock
    is_id = re.search(r"(?i)(?:^|[ _.-])(?:uu)?id$|(?-i:[a-z]I[Dd]$)", label)
    is_unnamed = re.fullmatch(r"(?:unnamed\d+)?", plain(label))
    return ("ignore", 0) if is_id or is_unnamed or OFFSET_HEADER.fullmatch(spelling) else None


def header_zone(label: str) -> str | None:
    """The offset that a time column's name states: "Z" for `utc_time`, "+08:00" for `time (UTC+8)`."""
    stated = re.search(r"(?i)(?:utc|gmt)(?: ?([+-])(\d\d?):?(\d\d)?)?", label)
    return stated and (f"{stated[1]}{stated[2]:0>2}:{stated[3] or '00'}" if stated[1] else "Z")
