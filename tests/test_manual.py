"""The examples and links of the README and docs/, taken from the pages themselves."""

import io
import re
import shlex
import shutil
import sys
import tomllib
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest
from made_services import location, stand_ins, this_hour

import airahead
from airahead.cli import main
from airahead.indices import INDICES
from airahead.io import tables
from airahead.models.catalogue import CATALOGUE
from airahead.service.config import checked_config

ROOT = Path(__file__).parents[1]
PAGES = {str(path.relative_to(ROOT)): path.read_text() for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
EXAMPLE = re.compile(
    r"^```python\n(?P<code>[\s\S]*?)^```|^(?: {4}|\$ )?(?:~/air/bin/)?(?P<line>airahead [a-z].*)", re.M
)
# These train networks, serve, or have a test of their own.
COSTLY = re.compile(r"airahead[ .](?:demo|serve|tune|reproduce)|--model \S*/|--resume|\bray\b|ai_edge_litert")
START = datetime(2023, 12, 18, tzinfo=UTC)


def examples(page):
    """Prose may begin a line with the project's name too, but only outside code."""
    text = PAGES[page].replace("\\\n", "")
    return [
        found
        for found in EXAMPLE.finditer(text)
        if found["code"] or found[0].startswith(" ") or text.count("```", 0, found.start()) % 2
    ]


def run(line, monkeypatch):
    monkeypatch.setattr(sys, "argv", shlex.split(line, comments=True))
    with pytest.raises(SystemExit) as stopped:
        main()
    assert not stopped.value.code, line


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """The files that the examples name. They are too short for `auto` to train on, which keeps this quick."""
    folder = tmp_path_factory.mktemp("inputs")
    town = airahead.simulate_network(stations=2, days=19, start=START, faults=False)
    names = dict(zip(town.stations, ("Dongsi", "Tiantan"), strict=True))
    rows = town.table.with_columns(pl.col("station").cast(pl.String).replace(names))
    rows = rows.filter(pl.col("variable").is_in(["pm25", "pm10", "o3", "co", "temperature"]))
    street = rows.filter(station="Dongsi")
    room = airahead.simulate_room(days=2, start=START + timedelta(days=17)).table
    weather = street.filter(variable="temperature")
    files = {
        **dict.fromkeys(("data/town.csv", "readings/town.csv", "new-readings/town.csv"), rows),
        **dict.fromkeys(("log.csv", "readings.csv", "street.csv"), street),
        **dict.fromkeys(("bedroom/log.csv", "logs/log.csv"), room),
        "weather.csv": weather,
        "runs.csv": weather.with_columns(issued=pl.lit(START)),
    }
    for name, table in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        table.write_csv(folder / name)
    with zipfile.ZipFile(folder / "21RAMA.zip", "w") as archive:
        archive.write(folder / "street.csv", "street.csv")
    city = airahead.train(folder / "data", "ridge", until="2024-01-01", horizon="6h", timezone="Europe/Rome")
    city.save(folder / "city.safetensors")
    return folder


@pytest.fixture
def folder(inputs, tmp_path, monkeypatch):
    """A user's folder, from which every service's address leads to a stand-in."""
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("CFLAGS", "-O0")  # It compiles in a fraction of the time.
    with stand_ins(monkeypatch, tmp_path) as services:
        since = {"utc": (this_hour() - timedelta(days=5)).isoformat()}
        services.locations = [location(1, "Mill", "pm25", datetimeFirst=since)]
        services.places = [{"name": "Leeds", "country_code": "GB", "latitude": 52.5, "longitude": 13.4}]
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            rows = "".join(f"{hour + 1},2013,3,1,{hour},4,300,-0.7,4.4,Dongsi\n" for hour in range(24))
            archive.writestr("PRSA_Data_Dongsi.csv", "No,year,month,day,hour,PM2.5,CO,TEMP,WSPM,station\n" + rows)
        services.archive = content.getvalue()
        yield tmp_path


@pytest.mark.parametrize("page", sorted(filter(examples, PAGES)))
def test_a_pages_examples_run_in_their_order(page, folder, monkeypatch):
    readings = airahead.read("data", timezone="Europe/Rome")
    names = {"airahead": airahead, "model": airahead.load("city.safetensors"), "frame": pl.read_csv("log.csv")}
    names |= {"readings": readings, "newer_readings": readings}
    for example in examples(page):
        is_costly = COSTLY.search(example[0])
        if example["line"]:
            line = example["line"].partition(" #")[0]
            # An unknown command or option is refused before the help is printed.
            run(f"{line} --help" if is_costly else line, monkeypatch)
        else:
            code = compile(example["code"], page, "exec")
            if not is_costly:
                exec(code, names)


@pytest.mark.parametrize("page", [page for page in sorted(PAGES) if "/service" in page and "```toml" in PAGES[page]])
def test_the_service_takes_a_pages_settings(page):
    for block in re.findall(r"(?s)```toml\n(.*?)```", PAGES[page]):
        assert checked_config(settings := tomllib.loads(block)).model_fields_set == set(settings)


@pytest.fixture
def recipes():
    names = {}
    for example in examples("docs/extending.md"):
        exec(example["code"], names)
    return names


def test_the_recipe_for_a_format_reads_what_it_says(recipes, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "FORMATS", recipes["FORMATS"])
    (path := tmp_path / "a.csv").write_text(
        "\n".join(re.findall(r"(?:SiteRef|Mill),\S.*", PAGES["docs/extending.md"])[:3])
    )
    assert airahead.read(path).table.rows() == [(datetime(2024, 3, 1, 12, tzinfo=UTC), "Mill", "pm10", 21)]


def test_the_recipe_for_an_index_rates_what_it_says(recipes, monkeypatch):
    monkeypatch.setitem(INDICES, "town", recipes["TOWN"])
    day = pl.DataFrame({"time": [datetime(2024, 3, 1, hour) for hour in range(24)], "pm25": 18})
    assert airahead.aqi(day, "town").daily.select("aqi", "category").rows() == [(2, "Fair")]


def test_the_recipe_for_a_model_trains(recipes, inputs, monkeypatch):
    monkeypatch.setitem(CATALOGUE, "filters", recipes["FILTERS"])
    model = airahead.train(inputs / "log.csv", "filters", horizon="1h", settings={"units": 2, "steps": 50})
    assert model.parameters == (3 * 5 + 1) * 2 + (2 + 1) * 4


def test_the_help_and_the_manual_name_every_index(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "200")
    run("airahead aqi --help", monkeypatch)
    for text in (capsys.readouterr().out, PAGES["docs/indices.md"]):
        assert set(INDICES) <= set(re.findall(r"[\w-]+", text))


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", text))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_its_file_and_heading():
    broken = []
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
            target = (ROOT / page).parent / file if file else ROOT / page
            if not target.exists() or (anchor and anchor not in anchors(target.read_text())):
                broken.append(f"{page}: {file}#{anchor}")
    assert not broken
