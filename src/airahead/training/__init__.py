"""Fitting and calibrating models. JAX is imported only when a network is trained."""
