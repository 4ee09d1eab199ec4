"""Verdicts on small random PyG modules, against brute force in torch.

python benchmarks/soundness.py [CASES] [FIRST_SEED]

A case is one call of `axkit.verify`, at a margin just above or just below the true worst lead of its set.
Every counterexample is run on the module, with columns of `edge_index` deleted. Where variables range over
intervals, brute force tries the corners and some inner points: it can contradict a proof, but not confirm it.
"""

import sys
import time
from collections import Counter
from itertools import count, product

import numpy as np
import torch
from common import print_table
from random_modules import pick, random_data, random_module

import axkit

OPEN = 8  # variables that a set may leave free
ALIKE = 8  # sets with one worst lead, asked at the same two margins
PIVOTS = 4  # worst leads for each module and domain
NEAR = 1e-7  # of the logits' size: how far a margin is from the worst lead
SECONDS = 0.003  # for one case, where variables range over intervals
OUTCOMES = "proved", "refuted", "undecided", "wrong"


class Space:
    """A domain's variables as the module sees them. It shares no code with axkit."""

    def __init__(self, module, data, domain, normalized):
        self.module, self.data, self.domain, self.normalized = module, data, domain, normalized
        x, ends = data.x.numpy(), data.edge_index.numpy().T
        self.finite = domain in ("edges", "nodes", "boolean")
        if domain == "edges":
            matrix = axkit.Graph.from_pyg(data).adjacency.toarray()
            named = np.sort(ends, axis=1) if np.array_equal(matrix, matrix.T) else ends
            self.rows, self.of_column = np.unique(named, axis=0, return_inverse=True)
        elif domain in ("nodes", "rows"):
            self.rows = np.arange(len(x))
        else:
            self.rows = np.argwhere(x if domain == "present" else np.ones_like(x))
        self.of_pairs = domain not in ("edges", "nodes", "rows")
        self.value = value = x[tuple(self.rows.T)] if self.of_pairs else np.ones(len(self.rows))
        known = {"boolean": (0, 1), "around:0.25": (value - 0.25, value + 0.25), "box:-6:6": (-6, 6)}
        self.ends = np.sort(np.broadcast_arrays(*known.get(domain, (0, value)), value)[:2], axis=0)

    def logits(self, points):
        """Points x nodes x classes, from one graph that holds a copy for each point."""
        data, copies = self.data, len(points)
        x, ends = np.tile(data.x.numpy(), (copies, 1, 1)), data.edge_index.numpy()
        kept = np.ones((copies, ends.shape[1]), bool)
        if self.domain == "edges":
            kept = points[:, self.of_column] != 0
        elif self.domain == "nodes":
            kept = np.all(points[:, ends] != 0, axis=1)
        elif self.domain == "rows":
            x *= points[:, :, None]
        else:
            x[:, self.rows[:, 0], self.rows[:, 1]] = points
        if self.normalized:
            x /= x.sum(axis=2, keepdims=True).clip(min=1)
        copy, column = np.nonzero(kept)
        weights = {} if data.edge_weight is None else {"edge_weight": data.edge_weight[column]}
        edge_index = torch.tensor(ends[:, column] + copy * data.num_nodes)
        output = self.module(torch.tensor(x).flatten(0, 1), edge_index, **weights)
        return output.numpy().reshape(copies, data.num_nodes, -1)

    def points(self, random, free):
        """The input first; then every choice of these variables, moved to an end, and to inner values."""
        moved = np.zeros((2 ** len(free), len(self.value)), bool)
        moved[:, free] = list(product((False, True), repeat=len(free)))
        low, high = self.ends
        if self.finite:
            return np.where(moved, 1 - self.value, self.value)
        moved = np.tile(moved, (3, 1))
        shares = random.integers(2, size=moved.shape) * 1.0
        shares[: len(moved) // 3] = np.abs(low - self.value) < np.abs(high - self.value)
        shares[-len(moved) // 3 :] = random.random(shares[-len(moved) // 3 :].shape)
        return np.where(moved, low * (1 - shares) + high * shares, self.value)

    def point_of(self, verdict):
        """A verdict's counterexample, from its public attributes."""
        if self.domain in ("edges", "nodes"):
            removed = verdict.removed.tolist()
            return np.array([row not in removed for row in self.rows.tolist()], float)
        changed, x = verdict.counterexample.toarray(), self.data.x.numpy()
        if self.of_pairs:
            return changed[tuple(self.rows.T)]
        return np.divide(
            *(np.abs(each).sum(axis=1) for each in (changed, x)), np.ones(len(x)), where=x.any(axis=1)
        )


def leads(logits, label):
    return logits[..., label] - np.delete(logits, label, axis=-1).max(axis=-1)


def worst_leads(moved, lead):
    """For each set of free variables, as a bit mask: the least lead of the points that move no others."""
    worst = np.full(2 ** moved.shape[1], np.inf)
    np.minimum.at(worst, moved @ 2 ** np.arange(moved.shape[1]), lead)
    for bit in range(moved.shape[1]):
        halves = worst.reshape(-1, 2, 2**bit)
        halves[:, 1] = halves.min(axis=1)
    return worst


def cases(random, model, graph, space):
    """Each case's outcome, and the call that gave it."""
    free = random.permutation(len(space.rows))[:OPEN]
    bits, points = 2 ** np.arange(len(free)), space.points(random, free)
    logits, moved, replays = space.logits(points), (points != space.value)[:, free], []
    seconds = None if space.finite else SECONDS
    for _ in range(PIVOTS if space.finite else PIVOTS // 2):
        target, deletes = int(random.integers(graph.n_nodes)), space.domain in ("edges", "nodes")
        budget = int(random.integers(1, 4)) if deletes and random.random() < 0.4 else None
        allowed = moved.sum(axis=1) <= (budget or OPEN)
        if space.domain == "nodes":
            allowed &= points[:, target] == 1
        label, near = logits[0, target].argmax(), NEAR * (1 + np.abs(logits[:, target]).max())
        worst = worst_leads(moved[allowed], leads(logits[allowed, target], label))
        if worst[0] <= near:
            continue  # a tie at the input, so there is no class to speak of
        pivot = random.choice(worst[worst > near] if random.random() < 0.9 else worst)
        masks = random.permutation(np.flatnonzero(np.abs(worst - pivot) < near / 100))[:ALIKE]
        for margin, mask in product({max(pivot - near, 0), max(pivot + near, 0)}, masks):
            fixed = np.ones(len(space.rows), bool)
            fixed[free[mask & bits > 0]] = False
            options = {"domain": space.domain, "budget": budget, "margin": margin}
            verdict = axkit.verify(model, graph, target, space.rows[fixed], time_limit=seconds, **options)
            call = target, space.rows[fixed].tolist(), options
            if verdict.sufficient is False:
                replays.append(
                    (space.point_of(verdict), fixed, target, label, budget, margin + near / 100, call)
                )
            elif verdict.sufficient is None:
                yield "undecided", call
            else:
                members = bits[fixed[free] & ((free != target) | (space.domain != "nodes"))]
                spare = space.finite and np.any(worst[mask | members] > margin + near / 100)
                right = worst[mask] > margin - near / 100 and verdict.worst_margin <= worst[mask] + near / 100
                right = right and verdict.prediction == label and not (verdict.minimal and spare)
                yield "proved" if right else "wrong", call
    outputs = space.logits(np.array([each[0] for each in replays])) if replays else []
    for (point, fixed, target, label, budget, margin, call), output in zip(replays, outputs, strict=True):
        changed = point != space.value
        inside = np.isin(point, (0, 1)) if space.finite else np.clip(point, *space.ends) == point
        legal = inside.all() and not changed[fixed].any() and changed.sum() <= (budget or np.inf)
        legal = legal and not (space.domain == "nodes" and changed[target])
        yield "refuted" if legal and leads(output[target], label) <= margin else "wrong", call


def drawn(seed):
    random = np.random.default_rng(seed)
    module = random_module(random)
    return random, module, random_data(random, module.supports_edge_weight and random.random() < 0.4)


def run(n_cases, first_seed=0):
    """The counts by (domain, outcome), the number of modules drawn, and those refused by cause."""
    counts, refused = Counter(), Counter()
    for seed in count(first_seed):
        if counts.total() >= n_cases:
            break
        random, module, data = drawn(seed)
        graph = axkit.Graph.from_pyg(data)
        normalized = graph.is_boolean and random.random() < 0.25
        try:
            model = axkit.from_pyg(module, data, normalize_features=normalized)
        except axkit.InputError as error:
            refused[str(error).split(": ", 1)[-1].partition(". ")[0]] += 1
            continue
        ranged = pick(random, "present", "rows", *() if normalized else ("around:0.25", "box:-6:6"))
        for domain in ["edges", "edges", "nodes", ranged] + ["boolean"] * graph.is_boolean:
            for outcome, call in cases(random, model, graph, Space(module, data, domain, normalized)):
                counts[domain.partition(":")[0] + ", with a budget" * bool(call[2]["budget"]), outcome] += 1
                if outcome == "wrong":
                    print("WRONG (seed, target, set, options):", seed, *call, flush=True)
    return counts, seed - first_seed, refused


def main(n_cases=100_000, first_seed=0):
    torch.set_num_threads(1)
    counts, modules, refused = run(int(n_cases), int(first_seed))
    domains = sorted({domain for domain, _ in counts})
    print_table(["domain", *OUTCOMES], ([d, *(f"{counts[d, each]:,}" for each in OUTCOMES)] for d in domains))
    frozen, seconds = modules - refused.total(), time.process_time()
    print(f"{counts.total():,} cases on {frozen:,} modules in {seconds:.0f} CPU s")
    for cause, times in refused.most_common():
        print(f"Refused {times} times: {cause}")
    sys.exit(any(counts[domain, "wrong"] for domain in domains))


if __name__ == "__main__":
    main(*sys.argv[1:])
