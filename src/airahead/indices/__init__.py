"""Air-quality indices and guidelines as tables, one engine for them, and the daily figures that they are read at."""

from airahead.indices.averaging import Figure
from airahead.indices.engine import Index
from airahead.indices.us import US_AQI
from airahead.indices.who import WHO_GUIDELINES

__all__ = ["US_AQI", "WHO_GUIDELINES", "Figure", "Index"]
