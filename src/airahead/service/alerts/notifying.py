"""Apprise, for a process of its own: its 150 plug-ins would hold 30 MB between one alert and the next."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from airahead.errors import InputError

if TYPE_CHECKING:
    from apprise import Apprise


def check_urls(urls: Sequence[str]) -> None:
    for number, url in enumerate(urls, start=1):
        if not _client(url):
            raise InputError(f"alerts.notify: entry {number} is not a URL that Apprise knows. See its services.")


def notify(url: str, title: str, text: str, is_over: bool) -> bool:
    from apprise import NotifyFormat, NotifyType

    kind = NotifyType.SUCCESS if is_over else NotifyType.WARNING
    return bool(_client(url).notify(text, title, kind, NotifyFormat.TEXT))


def _client(url: str) -> "Apprise":
    from apprise import Apprise

    logging.getLogger("apprise").disabled = True  # Its messages may quote the URL.
    client = Apprise()
    client.add(url)
    return client
