"""A network as a value: operations, weights, and their evaluation on NumPy or JAX."""
