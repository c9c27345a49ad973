"""The likeliest sequence of keys, chords or parts, where each change has a cost."""

import numpy as np

from stylebridge.engine.music.clip import Floats, Ints


def best_path(evidence: Floats, change_cost: Floats | float) -> Ints:
    """A state for each step. `evidence` is [step, state], and the cost of changing to a state at
    a step has that shape too, or one that broadcasts to it."""
    cost, totals = np.broadcast_to(change_cost, evidence.shape), evidence.copy()
    totals[0] -= cost[0]
    for step in range(1, len(totals)):
        before = totals[step - 1]
        totals[step] += np.maximum(before, before[before.argmax()] - cost[step])
    path = totals.argmax(1)
    for step in range(len(totals) - 1, 0, -1):
        before, state = totals[step - 1], path[step]
        if before[state] >= before[path[step - 1]] - cost[step, state]:
            path[step - 1] = state
    return path
