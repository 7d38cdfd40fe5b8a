"""Renders a template that extends `page.html` as one HTML file that asks nothing of any host."""

import base64
import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from airahead.data.variables import describe
from airahead.report import wording
from airahead.report.headlines import Headline


def render(
    template: str, headline: Headline, notes: Iterable[str] = (), footnotes: Iterable[str] = (), **context: Any
) -> str:
    """`notes` stand out beneath the headline, and `footnotes` go to the foot of the page."""
    page = _environment().get_template(template)
    return page.render(context, headline=headline, notes=dict.fromkeys(notes), footnotes=dict.fromkeys(footnotes))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    own = (files(__package__) / "templates" / name for name in ("charts.js", "page.js"))
    scripts = [get_plotlyjs(), *(script.read_text(encoding="utf-8") for script in own)]
    # The page's policy lets only these very scripts run.
    hashes = [base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts]
    environment.globals.update(scripts=scripts, script_hashes=hashes, say=wording, describe=describe)
    return environment
