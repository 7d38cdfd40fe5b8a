"""Made-up readings that behave like real ones, for the demo, tests and scale benchmarks."""

from airahead.data.simulator.network import simulate_network
from airahead.data.simulator.room import simulate_room

__all__ = ["simulate_network", "simulate_room"]
