"""Data, forecasts and backtests as single HTML files that work offline."""
