"""Source: all that an emitter is given."""

from dataclasses import field

from airahead.graph.graphs import Graph
from airahead.models.cases import Batch
from airahead.models.layout import Layout
from airahead.records import record


@record
class Source:
    graph: Graph
    """Simplified, from raw readings to `mean` and `quantiles`."""
    layout: Layout
    title: str
    """The model's name, which may be a user's own text."""
    description: bytes
    """Travels inside the file, and comes back as its Runner's `description`."""
    cases: Batch
    """The graph's inputs, for calibrating integer ranges and for self-tests."""
    notes: list[str] = field(default_factory=list)
    """The emitter adds what the user should know of its file."""
