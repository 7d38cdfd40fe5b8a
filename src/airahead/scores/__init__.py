"""Error measures and time splits."""
