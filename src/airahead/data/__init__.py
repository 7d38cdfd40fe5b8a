"""What the rest of the package speaks in: variables, Readings, Panel, Forecast."""
