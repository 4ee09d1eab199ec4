"""The least margin of a ReLU model by a big-M mixed-integer program. It shares no code with the solvers."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp


def _dense(layer, steps):
    """A layer's nodes x nodes propagation and its nodes x outputs bias."""
    power, propagation, bias = np.eye(steps.shape[0]), 0, 0
    for hop, (weight, hop_bias) in enumerate(zip(layer.hop_weights, layer.hop_biases, strict=True)):
        power = steps @ power if hop else power
        propagation = propagation + weight * power
        bias = bias + np.outer(power.sum(axis=1), hop_bias)
    return propagation, bias


class Milp:
    """A model with the default propagation, on a graph that is small enough for dense matrices."""

    def __init__(self, model, graph):
        weights = graph.adjacency.toarray().T + np.eye(graph.n_nodes)
        steps = sparse.csr_array(weights / np.sqrt(np.outer(weights.sum(axis=1), weights.sum(axis=1))))
        self.first, self.first_bias = _dense(model.hidden, steps)
        self.second, self.second_bias = _dense(model.output, steps)
        self.hidden, self.output = model.hidden.weights, model.output.weights
        self.features = graph.features.toarray()
        self.z = self.first @ (self.features @ self.hidden) + self.first_bias

    def margin(self, node, prediction, features):
        z = self.first @ (features @ self.hidden) + self.first_bias
        logits = self.second[node] @ np.maximum(z, 0) @ self.output + self.second_bias[node]
        return logits[prediction] - np.delete(logits, prediction).max()

    def over_pairs(self, node, prediction, pairs, ends, binary=False):
        """The least margin when every other pair ranges between its two ends."""
        sites = np.flatnonzero(self.second[node])
        free = (ends[0] != ends[1]) & self.first[sites].any(axis=0)[:, None]
        free[tuple(np.reshape(pairs, (-1, 2)).astype(int).T)] = False
        nodes, columns = np.nonzero(free)
        slopes = self.first[sites][:, None, nodes] * self.hidden[columns].T
        moves = [(end - self.features)[free] for end in ends]
        return self._least(node, prediction, sites, slopes, np.minimum(*moves), np.maximum(*moves), binary)

    def over_rows(self, node, prediction, rows):
        """The least margin when every other row is scaled by a factor from 0 to 1."""
        sites = np.flatnonzero(self.second[node])
        nodes = np.setdiff1d(np.flatnonzero(self.first[sites].any(axis=0)), rows)
        slopes = self.first[sites][:, None, nodes] * (self.features[nodes] @ self.hidden).T
        return self._least(node, prediction, sites, slopes, -np.ones(len(nodes)), np.zeros(len(nodes)), False)

    def _least(self, node, prediction, sites, slopes, low, high, binary):
        """The unknowns are the moves, each unit's output, and whether it is active."""
        z = self.z[sites].ravel()
        m, n = len(z), len(low)
        if not m:
            return self.margin(node, prediction, self.features)
        slopes, eye, zero = slopes.reshape(m, n), np.eye(m), np.zeros((m, n))
        lower = z + np.minimum(slopes * low, slopes * high).sum(axis=1)
        upper = z + np.maximum(slopes * low, slopes * high).sum(axis=1)
        constraints = [
            LinearConstraint(np.hstack([-slopes, eye, 0 * eye]), z, np.inf),
            LinearConstraint(np.hstack([-slopes, eye, -lower * eye]), -np.inf, z - lower),
            LinearConstraint(np.hstack([zero, eye, -upper * eye]), -np.inf, 0),
        ]
        bounds = Bounds(np.r_[low, np.zeros(m), lower > 0], np.r_[high, np.maximum(upper, 0), upper > 0])
        margins = []
        for rival in np.delete(np.arange(self.output.shape[1]), prediction):
            gains = np.outer(self.second[node, sites], self.output[:, prediction] - self.output[:, rival])
            cost = np.r_[np.zeros(n), gains.ravel(), np.zeros(m)]
            # A unit that adds to the cost sinks to its ReLU unaided; only the others need a whole switch.
            integrality = np.r_[
                np.full(n, binary), np.zeros(m), (gains.ravel() < 0) & (lower < 0) & (upper > 0)
            ]
            options = {"mip_rel_gap": 0, "presolve": False}
            result = milp(
                cost, constraints=constraints, bounds=bounds, integrality=integrality, options=options
            )
            assert result.success, result.message
            margins.append(result.fun + self.second_bias[node, prediction] - self.second_bias[node, rival])
        return min(margins)
