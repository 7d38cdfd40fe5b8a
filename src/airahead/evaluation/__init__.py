"""Backtests: how a model would have done."""
