"""Forecasts and backtests as single HTML files that work offline."""
