"""C source as text: its templates, and users' names made safe for it."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined


def templates(package: str) -> Environment:
    found = Environment(
        loader=PackageLoader(package),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    found.filters["quoted"] = quoted
    return found


def identifier(name: str) -> str:
    """ASCII letters and digits with single underscores between them, and a letter first."""
    words = "_".join(re.findall(r"[A-Za-z0-9]+", name))[:40].rstrip("_")
    return words if words[:1].isalpha() else f"model_{words}".rstrip("_")


def quoted(text: str) -> str:
    """A C string literal that is also safe inside a comment."""
    plain = re.compile(r"[\w .,:;=+()\[\]-]", re.ASCII)
    return '"' + "".join(chr(b) if plain.match(chr(b)) else f"\\{b:03o}" for b in text.encode(errors="replace")) + '"'
