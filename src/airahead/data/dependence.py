"""How a forecast's errors hang together across leads and variables: a Gaussian copula.

Each variable's error, as a normal score, is a mix of a few first-order autoregressions, from white noise to one
that lasts the whole horizon. Some turn with the clock, as an afternoon's error comes back the next afternoon. The
variables share one correlation matrix.
"""

from dataclasses import field, replace

import numpy as np

from airahead.data.panel import Floats
from airahead.records import record


def _zeros() -> Floats:
    return np.zeros(1, np.float32)


@record(eq=False)
class Dependence:
    memories: Floats
    """`[component]`: each autoregression's correlation from one step to the next."""
    shares: Floats
    """`[component, variable]`: the share of the variance in each; they sum to 1 over components."""
    correlation: Floats
    """`[variable, variable]`, positive definite."""
    turns: Floats = field(default_factory=_zeros)
    """`[component]`: radians per step."""
    growing: Floats = field(default_factory=_zeros)
    """`[component]`: 1 for an error that builds up from nothing at the origin, and 0 for one that is there at once."""

    def select(self, variables: list[int]) -> "Dependence":
        return replace(
            self, shares=self.shares[:, variables], correlation=self.correlation[np.ix_(variables, variables)]
        )

    def kept(self, leads: int) -> Floats:
        """`[lead, component]`: the correlation with the lead before, turns aside. A young error is soon outgrown."""
        variance = 1 - self.growing * self.memories.astype(float) ** (2 * np.arange(leads + 1)[:, None])
        return np.asarray(self.memories * np.sqrt(variance[:-1] / variance[1:]), np.float32)

    def draw(self, count: int, leads: int, seed: int) -> Floats:
        """`[path, lead, variable]` standard normal scores. Paths come in mirrored pairs, which steadies means."""
        random = np.random.default_rng(seed)
        # One that turns is a pair of autoregressions, weighted by the cosine and the sine.
        components = np.append(np.arange(len(self.memories)), np.flatnonzero(self.turns))
        angles = np.arange(leads)[:, None] * np.broadcast_to(self.turns, self.memories.shape)[components]
        waves = np.where(np.arange(len(components)) < len(self.memories), np.cos(angles), np.sin(angles))
        variables, shape = len(self.correlation), (leads, (count + 1) // 2, -1)
        shocks = random.standard_normal((leads * shape[1] * len(components), variables), np.float32)
        # Components and variables share the last axis, since NumPy is slow along a short one.
        states = (shocks @ np.linalg.cholesky(self.correlation).T).reshape(shape)
        kept = self.kept(leads)[:, components].repeat(variables, axis=1)
        renewal = np.sqrt(1 - kept**2)
        for lead in range(1, leads):
            states[lead] = kept[lead] * states[lead - 1] + renewal[lead] * states[lead]
        weights = waves[..., None].astype(np.float32) * np.sqrt(self.shares[components])
        mixing = (weights[..., None] * np.eye(variables, dtype=np.float32)).reshape(leads, -1, variables)
        scores = (states @ mixing).swapaxes(0, 1)
        return np.concatenate([scores, -scores])[:count]
