"""What the reader dropped or assumed, gathered over all files into one sentence for each kind."""

from collections import Counter, defaultdict
from threading import Lock

from airahead.data.wording import listed

_LOCK = Lock()


def shown(text: str) -> str:
    """Text from a file, fit for a message: on one line, printable and short."""
    text = " ".join(text.split())
    text = text if len(text) <= 80 else f"{text[:30]}…{text[-45:]}"
    return "".join(letter if letter.isprintable() else "?" for letter in text)


class Notes:
    """Sentences are templates with `{count}` and `{names}`. The order of the calls leaves no trace."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._names: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, template: str, *names: str, count: int = 1) -> None:
        if count and names:
            with _LOCK:
                self._counts[template] += count
                self._names[template].update(names)

    def sentences(self) -> tuple[str, ...]:
        return tuple(
            template.format(count=f"{count:,}", names=listed(sorted(map(shown, self._names[template]))))
            for template, count in sorted(self._counts.items())
        )
