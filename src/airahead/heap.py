"""Fewer page faults, which are a tenth of a short command's time."""

import numpy as np

_LARGEST_BLOCK = 31 << 20


def widen_heap() -> None:
    """Neither block is touched, so they take no memory."""
    # Once glibc has freed a block this large, it keeps smaller ones for the next use instead of unmapping them.
    np.empty(_LARGEST_BLOCK, np.uint8)
    # So this one lies in the heap, and what comes after it gets the huge pages that NumPy asks for.
    np.empty(_LARGEST_BLOCK - (1 << 20), np.uint8)
