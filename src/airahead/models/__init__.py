"""The architectures, the fitted Forecaster, its calibration and its file. Nothing here needs JAX."""
