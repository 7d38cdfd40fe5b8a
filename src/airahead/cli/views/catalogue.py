"""What `models` prints."""

from typing import Any

from airahead.cli.terminal import say, table
from airahead.report.wording import fixed


def show_models(models: list[dict[str, Any]]) -> None:
    rows = ([model["name"], model["source"], fixed(model["parameters"]), model["description"]] for model in models)
    table(["Model", "Source", "Parameters", "What it is"], rows, text_columns={0, 1, 3})
    if len(models) == 1:
        settings = ([name, str(value)] for name, value in models[0]["settings"].items())
        table(["--set", "Default"], settings, text_columns={0, 1})
    else:
        say("", "Parameters are for the data of the model's source. `airahead models NAME` lists its settings.")
