"""What the reader dropped or assumed, gathered over all files into one sentence for each kind."""

from collections import Counter, defaultdict
from collections.abc import Iterable


def listed(names: Iterable[str], most: int = 6) -> str:
    """Names for a message, cut short where they are many or long."""
    shown = [" ".join(name.split()) for name in names]
    shown = [name if len(name) <= 80 else f"{name[:30]}…{name[-45:]}" for name in shown]
    text = ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")
    return "".join(letter if letter.isprintable() else "?" for letter in text)


class Notes:
    """Sentences are templates with `{count}` and `{names}`. The order of the calls leaves no trace."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._names: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, template: str, *names: str, count: int = 1) -> None:
        if count and names:
            self._counts[template] += count
            self._names[template].update(names)

    def sentences(self) -> tuple[str, ...]:
        return tuple(
            template.format(count=f"{count:,}", names=listed(sorted(self._names[template])))
            for template, count in sorted(self._counts.items())
        )
