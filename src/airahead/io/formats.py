"""Known layouts whose files leave something unsaid. A format is one entry here; the general reader does the rest."""

from dataclasses import replace

from airahead.data.durations import HOUR
from airahead.io.options import ReadOptions
from airahead.io.recognition import Format

# OpenAQ stamps the end of each period, and nothing in its files says so.
_OPENAQ = (
    Format(
        "OpenAQ archive",
        ("location_id", "sensors_id", "datetime", "parameter", "units", "value"),
        ReadOptions(stamps="end"),
    ),
    Format(
        "OpenAQ explorer",
        ("location_id", "datetimeUtc", "datetimeLocal", "parameter", "unit", "value"),
        ReadOptions(stamps="end", columns={"location_name": "station"}),
    ),
)

_KDD_UNITS = {**dict.fromkeys(("no2", "o3", "so2"), "ug/m3"), "co": "mg/m3", "pressure": "hPa", "wind_speed": "m/s"}
_BEIJING = ReadOptions(timezone="Asia/Shanghai", stamps_zone="UTC", units=_KDD_UNITS)
_LONDON = replace(_BEIJING, timezone="Europe/London")
_KDD_WEATHER = ("station_id", "temperature", "pressure", "humidity", "wind_direction", "wind_speed", "weather")
_KDD_GRID = ("temperature", "pressure", "humidity", "wind_direction")
_BEIJING_NAMES = (
    "东四=dongsi 天坛=tiantan 官园=guanyuan 万寿西宫=wanshouxigong 奥体中心=aotizhongxin 农展馆=nongzhanguan "
    "万柳=wanliu 北部新区=beibuxinqu 植物园=zhiwuyuan 丰台花园=fengtaihuayuan 云岗=yungang 古城=gucheng "
    "房山=fangshan 大兴=daxing 亦庄=yizhuang 通州=tongzhou 顺义=shunyi 昌平=pingchang 门头沟=mentougou "
    "平谷=pinggu 怀柔=huairou 密云=miyun 延庆=yanqin 定陵=dingling 八达岭=badaling 密云水库=miyunshuiku "
    "东高村=donggaocun 永乐店=yongledian 榆垡=yufa 琉璃河=liulihe 前门=qianmen 永定门内=yongdingmennei "
    "西直门北=xizhimenbei 南三环=nansanhuan 东四环=dongsihuan"
)
_DERIVED = ("AQI", "O3_8h", *(f"{name}_24h" for name in ("PM2.5", "PM10", "SO2", "NO2", "CO", "O3", "O3_8h")))
_KDD = (
    Format("KDD Cup Beijing", ("stationId", "utc_time"), _BEIJING, stations=r"\w+_(aq|meo)"),
    Format("KDD Cup Beijing", ("station_id", "time", "PM25_Concentration"), _BEIJING, stations=r"\w+_aq"),
    Format("KDD Cup London", ("station_id", "time", "PM25_Concentration"), _LONDON, stations=r"[A-Z]{2}\d"),
    Format(
        "KDD Cup London",
        ("station_id", "MeasurementDateGMT"),
        replace(_LONDON, columns={"MeasurementDateGMT": "time"}),
        stations=r"[A-Z]{2}\w",
    ),
    Format(
        "KDD Cup weather",
        _KDD_WEATHER,
        _BEIJING,
        stations=r"\w+_meo|beijing|chaoyang|daxing|fangshan|fengtai\w*|hadian|huairou|mentougou|miyun|pingchang|"
        r"pinggu|shangdianzi|shijingshan|shunyi|tongzhou|xiayunling|yanqing|zhaitang",
    ),
    *(
        Format("KDD Cup weather grid", _KDD_GRID, replace(city, units={"wind_speed": "km/h"}), stations=pattern)
        for city, pattern in ((_BEIJING, r"beijing_grid_\d+"), (_LONDON, r"london_grid_\d+"))
    ),
    Format(
        "Beijing daily archive",
        ("date", "hour", "type"),
        replace(
            _BEIJING, stamps_zone="Asia/Shanghai", columns={"type": "variable", **dict.fromkeys(_DERIVED, "ignore")}
        ),
        stations=r"[\u4e00-\u9fff]+|\d{4}A",
        station_columns=True,
        aliases=dict(f"{pair}_aq".split("=") for pair in _BEIJING_NAMES.split()),
        daily=True,
    ),
)

# SIMAT keeps standard time all year.
_MEXICO = ReadOptions(timezone="America/Mexico_City", stamps_zone="Etc/GMT+6", date_order="dmy")
_SIMAT_UNITS = {
    **dict.fromkeys(("no", "no2", "nox", "o3", "so2"), "ppb"),
    **{"co": "ppm", "pressure": "mmHg", "wind_speed": "m/s"},
}
_SIMAT_VARIABLES = {
    **{name: name for name in ("PM10", "PM25", "PM2.5", "PMCO", "NO", "NO2", "NOX", "O3", "SO2", "CO")},
    **{name: name for name in ("TMP", "RH", "WSP", "WDR", "UVA", "UVB")},
    "PA": "pressure",
}
_SIMAT_STATIONS = (
    "ACO|AJM|AJU|ARA|ATI|AZC|BJU|CAM|CCA|CES|CFE|CHA|CHO|COR|COY|CUA|CUI|CUT|DIC|EAC|EAJ|EDL|FAC|FAN|FAR|GAM|HAN|"
    "HGM|IBM|IMP|INN|IZT|LAA|LAG|LLA|LOM|LPR|LVI|MCM|MER|MGH|MIN|MON|MPA|NET|NEZ|PED|PER|PLA|POT|SAC|SAG|SFE|SHA|"
    "SJA|SNT|SS1|SUR|TAC|TAH|TAX|TEC|TLA|TLI|TPN|UAX|UIZ|UNM|VAL|VIF|XAL|XCH"
)
_SIMAT_LONG = {"unit": "ignore", "id_parameter": "variable", "cve_parameter": "variable", "PA": "pressure"}
_SINAICA_NAMES = {"HR": "humidity", "VV": "wind_speed", "DV": "wind_direction", "PB": "pressure", "PP": "rain"}
_MEXICAN = (
    *(
        Format(
            "SIMAT sheet",
            (date, hour),
            replace(_MEXICO, units=_SIMAT_UNITS, columns={hour: "hour"}),
            stations=_SIMAT_STATIONS,
            station_columns=True,
            aliases={code.lower(): code for code in _SIMAT_STATIONS.split("|")},
            variables=_SIMAT_VARIABLES,
            ending=HOUR,
        )
        for date, hour in (("FECHA", "HORA"), ("date", "hour"))
    ),
    *(
        Format(
            "SIMAT long table",
            ("date", station, "value", "unit"),
            replace(_MEXICO, units=_SIMAT_UNITS, columns=_SIMAT_LONG),
            stations=_SIMAT_STATIONS,
            ending=HOUR,
        )
        for station in ("cve_station", "id_station")
    ),
    Format(
        "SINAICA",
        ("Parámetro", "Fecha", "Hora", "Valor", "Unidad"),
        # Unlike SIMAT, it follows summer time.
        ReadOptions(timezone=_MEXICO.timezone, columns=_SINAICA_NAMES),
        station_in_name=r"SINAICA - (.+) - \S+ - \d{4}-\d\d-\d\d - ",
        # The date is that of the range's end: 23:00 - 0:00 carries the next day's.
        litter={"Hora": r"^\s*\d\d?:\d\d\s*[-–]\s*"},
        ending=HOUR,
        caution="times are on the local clock, which is Mexico City's unless --timezone says otherwise",
    ),
)

# The index rests at 25 until the sensor has calibrated itself.
_BME680 = Format(
    "BME680 log",
    ("IAQ", "iaqAccuracy"),
    ReadOptions(columns={"iaqAccuracy": "ignore"}),
    kind="indoor",
    flags={"IAQ": ("iaqAccuracy", "0")},
)
HOUSE_OUTDOORS = (
    *("NO", "CO", "NO2", "NOx", "O3", "PM10", "PM2.5", "SO2"),
    *("temperature_outdoor", "feels_like", "pressure_outdoor", "humidity_outdoor", "wind_speed", "wind_deg"),
)
_HOUSE = replace(
    _BME680,
    name="the Mexico City house's merged table",
    signature=(*_BME680.signature, "gasResistance", *HOUSE_OUTDOORS),
    options=ReadOptions(
        timezone="America/Mexico_City",
        units={**dict.fromkeys(("no", "no2", "nox", "o3", "so2", "co"), "ppm"), "wind_speed": "m/s"},
        columns=dict.fromkeys(("iaqAccuracy", *HOUSE_OUTDOORS), "ignore"),
    ),
    caution="the outdoor columns are left out, as they are mostly interpolated from later readings",
)

FORMATS = (*_OPENAQ, *_KDD, *_MEXICAN, _HOUSE, _BME680)

STATION_FORMATS = (
    Format(
        "KDD Cup London stations",
        ("api_data", "need_prediction", "SiteName"),
        ReadOptions(columns={"": "station", "Unnamed: 0": "station"}),
    ),
    Format(
        "SIMAT stations",
        ("station_code", "station_id"),
        ReadOptions(columns={"station_code": "station"}),
        stations=_SIMAT_STATIONS,
    ),
)
"""Stations tables in which the likeliest column is not the one that the provider's readings use."""
