"""What is timed. Each case is one process, which starts in an empty folder beside its input's other cases."""

import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from .inputs import inputs

AIRAHEAD = str(Path(sys.executable).with_name("airahead"))
MODEL = "../train/model.safetensors"
CONFIG = "--config ../recent/airahead.toml --state"
PEERS = ("LightGBM", "NHITS", "TSMixerx")
GROWING = ("forecast-pretrained", "train", "forecast", "backtest")
"""Whose growth with the stations and the history is reported."""

_COMMANDS = {
    "inspect": "inspect {data}",
    "inspect-page": "inspect {data} -o page.html",
    "convert": "convert {data} -o readings.parquet",
    "aqi": "aqi {data} --index {index} -o index.parquet",
    "forecast-pretrained": "forecast {data} --model pretrained -o forecast.csv",
    "train": "train {data} --horizon {horizon} --until {test_from} -o model.safetensors",
    "forecast": f"forecast {{data}} --model {MODEL} -o forecast.csv",
    "forecast-page": f"forecast {{data}} --model {MODEL} -o page.html",
    "backtest": f"backtest {{data}} --model {MODEL} --test-from {{test_from}} --report page.html",
    "tune": "tune {data} --horizon {horizon} --model ridge --search grid -o model.safetensors",
    "export-onnx": f"export {MODEL} -o model.onnx",
    "export-tflite": f"export {MODEL} -o model.tflite",
    "export-c": f"export {MODEL} -o model.c",
    "bench": "bench ../export-onnx/model.onnx {data_options}",
    "serve-import": f"serve import ../recent/readings.parquet {CONFIG} state",
    "serve-export": f"serve export -o readings.parquet {CONFIG} ../serve-import/state",
    "serve-backup": f"serve backup -o copy.sqlite {CONFIG} ../serve-import/state",
    "serve-link": f"serve link {CONFIG} ../serve-import/state",
}
# With the case whose store each changes.
_CHANGES = {
    "serve-secret": ("serve secret {station}", "serve-import"),
    "serve-remove": ("serve remove {station} --yes", "serve-import"),
    "serve-rollback": ("serve rollback", "http"),
}
_DOWNLOADS = {
    "openaq": "--near 52.5,13.4",
    "open-meteo": "--near 52.5,13.4 --kind history",
    "openweather": "--near 52.5,13.4 --kind history",
    "beijing": "",
}
_FUNCTIONS = {
    "read": "read({data})",
    "write": "write(airahead.read({data}), 'readings.parquet')",
    "inspect": "inspect({data})",
    "aqi": "aqi({data}, index={index!r})",
    "train": "train({data}, horizon={horizon!r}, until={test_from!r})",
    "load": f"load({MODEL!r})",
    "forecast": f"write(airahead.forecast({{data}}, model={MODEL!r}), 'forecast.csv')",
    "backtest": f"backtest({{data}}, model={MODEL!r}, test_from={{test_from!r}}).scores()",
    "tune": "tune({data}, horizon={horizon!r}, model='ridge', search='grid')",
    "export": f"export({MODEL!r}, 'model.onnx')",
    "bench": "bench('../export-onnx/model.onnx', {data})",
}


@dataclass(frozen=True)
class Case:
    command: list[str]
    changes: str | None = None
    """A service's state folder, of which it gets a copy called `state`."""
    downloads: bool = False

    @property
    def needs(self):
        """The cases whose files it reads."""
        return re.findall(r"""[ '"]\.\./([\w-]+)/""", " ".join([*self.command, self.changes or ""]))


def every(data, peers_python):
    """By INPUT/CASE."""
    groups = {"general": general(data), "race": races(data, peers_python)}
    groups |= {name: on(given) for name, given in inputs(data).items()}
    return {f"{group}/{name}": case for group, cases in groups.items() for name, case in cases.items()}


def is_usual(group, name):
    """Whether a run with no pattern has it. That leaves out the long cases that tell nothing new."""
    if group in ("100x73", "100x730", "1000x730"):
        return name in GROWING
    if name == "tune":
        return group not in ("simat", "1000x73")
    return group == "sensor" or name not in ("python-train", "python-tune", "python-reproduce")


def general(data):
    """Those that take no readings."""
    commands = {
        "help": "--help",
        "forecast-help": "forecast --help",
        "models": "models",
        "demo": "demo",
        "reproduce": f"reproduce wardana --data {shlex.quote(str(data))} --budget quick -o study",
    }
    programs = {
        "import-typer": "import typer, rich",
        "import-polars": "import polars, numpy",
        "python-simulate-network": "import airahead; airahead.simulate_network()",
        "python-simulate-room": "import airahead; airahead.simulate_room()",
        "python-reproduce": f"import airahead; airahead.reproduce('wardana', {str(data)!r}, 'study', budget='quick')",
    }
    return {
        **{name: _command(text) for name, text in commands.items()},
        **{
            f"download-{service}": _command(f"download {service} {where} -o table.parquet", downloads=True)
            for service, where in _DOWNLOADS.items()
        },
        **{name: _program(text) for name, text in programs.items()},
        "python-download": _program("import airahead; airahead.download('openaq', near=(52.5, 13.4))", downloads=True),
    }


def on(given):
    """Those that each input gets."""
    paths = [str(path) for path in given.paths]
    options = [word for name, value in given.options.items() for word in (f"--{name}", value)]
    words = vars(given) | {"data": shlex.join(paths + options)}
    words["data_options"] = shlex.join([word for path in paths for word in ("--data", path)] + options)
    arguments = words | {"data": f"{paths!r}, **{given.options!r}"}
    station = shlex.quote(given.station)
    pages = {"inspect": "inspect-page", "forecast": "forecast-page", "backtest": "backtest"}
    return {
        **{name: _command(text.format(**words)) for name, text in _COMMANDS.items()},
        **{
            name: _command(f"{text.format(station=station)} {CONFIG} state", changes=f"../{case}/state")
            for name, (text, case) in _CHANGES.items()
        },
        **{
            f"python-{name}": _program(f"import airahead; airahead.{text.format(**arguments)}")
            for name, text in _FUNCTIONS.items()
        },
        **{f"chromium-{name}": _module("pages", f"../{case}/page.html") for name, case in pages.items()},
        "recent": _module("recent", "../convert/readings.parquet", "--index", given.index, *options),
        "http": _module("routes", *CONFIG.split(), "state", changes="../serve-import/state"),
    }


def races(data, peers_python):
    """On Beijing, from the raw files to one forecast: with training, and from a saved model."""

    def peer(*words):
        return _module("peers", str(data), *words, python=peers_python)

    return {
        "first-auto": _module("racing", str(data)),
        **{f"first-{name}": peer(name) for name in PEERS},
        "saved-auto": _module("racing", str(data), "../first-auto/model.safetensors"),
        "saved-NHITS": peer("NHITS", "../first-NHITS/model"),
        "saved-Chronos-2": peer("Chronos-2"),
    }


def _command(text, **fields):
    return Case([AIRAHEAD, *shlex.split(text)], **fields)


def _program(text, **fields):
    return Case([sys.executable, "-c", text], **fields)


def _module(name, *words, python=sys.executable, **fields):
    return Case([str(python), "-m", f"interfaces.{name}", *words], **fields)
