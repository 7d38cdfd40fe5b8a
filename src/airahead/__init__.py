"""Calibrated air-quality forecasts from monitoring stations and room sensors."""
