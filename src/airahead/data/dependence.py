"""How a forecast's errors hang together across leads and variables: a Gaussian copula.

Each variable's error, as a normal score, is a mix of a few first-order autoregressions, from white noise to one
that lasts the whole horizon. The variables share one correlation matrix.
"""

from dataclasses import dataclass

import numpy as np

from airahead.data.panel import Floats


@dataclass(frozen=True, eq=False)
class Dependence:
    memories: Floats
    """`[component]`: each autoregression's correlation from one step to the next."""
    shares: Floats
    """`[component, variable]`: the share of the variance in each; they sum to 1 over components."""
    correlation: Floats
    """`[variable, variable]`, positive definite."""

    def select(self, variables: list[int]) -> "Dependence":
        return Dependence(self.memories, self.shares[:, variables], self.correlation[np.ix_(variables, variables)])

    def draw(self, count: int, leads: int, seed: int) -> Floats:
        """`[path, lead, variable]` standard normal scores. Paths come in mirrored pairs, which steadies means."""
        random = np.random.default_rng(seed)
        shocks = random.standard_normal((leads, (count + 1) // 2, *self.shares.shape), np.float32)
        states = shocks @ np.linalg.cholesky(self.correlation).T
        memory = self.memories[:, None]
        renewal = np.sqrt(1 - memory**2)
        for lead in range(1, leads):
            states[lead] = memory * states[lead - 1] + renewal * states[lead]
        scores = np.einsum("lpcv,cv->plv", states, np.sqrt(self.shares))
        return np.concatenate([scores, -scores])[:count]
