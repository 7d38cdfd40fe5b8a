"""Drift: a tally of how far a model's recent forecasts missed, from which its intervals adapt."""

import zlib

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from airahead.errors import InputError
from airahead.records import record

Counts = NDArray[np.uint16]


@record(eq=False)
class Drift:
    """Its size depends on neither the number of stations nor the length of the history."""

    model: int
    """A checksum of the model whose errors these are."""
    stop: int
    """The slot after the last. Slots are equal spans of time, numbered from 1970."""
    counts: Counts
    """`[slot, pool, band of leads, target, size]`: the errors that became known in each slot."""

    def between(self, start: int, stop: int) -> Counts:
        """The counts of these slots; those outside the tally are empty."""
        counts = np.zeros((stop - start, *self.counts.shape[1:]), np.uint16)
        own = self.stop - len(self.counts)
        if (first := max(start, own)) < (last := min(stop, self.stop)):
            counts[first - start : last - start] = self.counts[first - own : last - own]
        return counts

    def to_bytes(self) -> bytes:
        return zlib.compress(save({"header": np.array([self.model, self.stop], np.int64), "counts": self.counts}))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Drift":
        try:
            arrays = load(zlib.decompress(data))
            model, stop = arrays["header"].tolist()
            return cls(model, stop, arrays["counts"])
        except (zlib.error, SafetensorError, KeyError, ValueError) as error:
            raise InputError(
                "The stored drift is damaged. Leave it out, and it is rebuilt from the readings."
            ) from error
