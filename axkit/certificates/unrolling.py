"""A piecewise-linear network at one node, as terms over its free variables.

It follows the definitions of the operations, and uses no solver: not even to find which variables matter.
"""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from scipy import sparse

from axkit.certificates.terms import ONE, ROOT_BITS, ZERO, Condition, Script, Term, inverse_root, size_of
from axsolve.network.aggregation import Aggregate, Attention
from axsolve.network.inputs import LimitError
from axsolve.network.network import Network
from axsolve.network.operations import Activation, Add, Affine, Filter, Input, Operation
from axsolve.network.propagation import Propagation

MAX_DEGREES = 4096  # the values that one node's degree may take
Row = Mapping[int, Term]  # by column; one that is left out is 0
Rows = dict[int, Row]  # by node


class Link(NamedTuple):
    sender: int
    weight: Fraction
    present: Condition


def curved_step(network: Network) -> str | None:
    """What to call the first operation that is not piecewise linear."""
    for operation in network.operations:
        match operation:
            case (
                Input() | Affine() | Add() | Filter() | Aggregate() | Activation(curve="relu" | "leaky_relu")
            ):
                continue
            case Activation():
                return operation.curve
            case Attention():
                return "attention"
        return f"a {type(operation).__name__} step"
    return None


class Unrolling:
    """Writes to a script as it goes.

    Parameters
    ----------
    features : gives a node's row
    present : gives the condition on which the edge from a sender to a receiver is there
    matrix : S, for a model whose meaning is that float64 matrix and not the roots themselves
    """

    def __init__(
        self,
        script: Script,
        adjacency: sparse.csr_array,
        features: Callable[[int], Row],
        present: Callable[[int, int, bool], Condition],
        budget: int | None = None,
        matrix: sparse.csr_array | None = None,
    ) -> None:
        self.script, self.features, self.present = script, features, present
        self.budget, self.matrix = budget, matrix
        self.incoming = {False: adjacency.T.tocsr(), True: adjacency}  # by whether messages run in reverse
        self.links, self.degree = cache(self._links), cache(self._degree)

    def _links(self, node: int, propagation: Propagation, weighted: bool) -> list[Link]:
        if self.matrix is not None:
            return [Link(sender, Fraction(weight), True) for sender, weight in _entries(self.matrix, node)]
        loops, loop_weight = propagation.loops, Fraction(propagation.loop_weight)
        links = [Link(node, loop_weight, True)] * (loops != "none")
        for sender, given in _entries(self.incoming[propagation.reverse], node):
            weight = Fraction(given) if weighted else ONE
            if sender == node:  # a loop of the graph's own: what it changes beside the added one
                weight -= {"fill": loop_weight, "replace": weight}.get(loops, ZERO)
            links.append(Link(sender, weight, self.present(sender, node, propagation.reverse)))
        return links

    def _degree(self, node: int, propagation: Propagation, weighted: bool) -> tuple[Term, list[Fraction]]:
        """A node's degree, and the values that it can take."""
        links = self.links(node, propagation, weighted)
        deletions = {sum((link.weight for link in links), ZERO): 0}  # the fewest that leave each value
        for link in (link for link in links if link.present is not True):
            for value, count in list(deletions.items()):
                if self.budget is None or count < self.budget:
                    deletions[value - link.weight] = min(
                        count + 1, deletions.get(value - link.weight, count + 1)
                    )
            if len(deletions) > MAX_DEGREES:
                raise LimitError(f"a degree within its reach can take over {MAX_DEGREES:,} values")
        total = self.script.sum((1, self.script.either(link.present, link.weight)) for link in links)
        return total, sorted(deletions)

    def logits(self, network: Network, target: int) -> tuple[Row, float]:
        """The target's logits, and how far the cut roots may have moved each."""
        needed: dict[Operation, set[int]] = {operation: set() for operation in network.operations}
        needed[network.output].add(target)
        for operation in reversed(network.operations):
            for source in operation.sources:
                needed[source] |= self._rings(operation, needed[operation])[-1]
        values: dict[Operation, tuple[Rows, float]] = {}
        for step, nodes in needed.items():
            sources = [values[source][0] for source in step.sources]
            error = max((values[source][1] for source in step.sources), default=0.0)
            match step:
                case Filter():
                    values[step] = self._filtered(step, nodes, sources[0], error)
                case Aggregate(reduce="sum", propagation=own):
                    values[step] = self._propagated(own, step.weights != "ignored", nodes, sources[0], error)
                case _:
                    rows = {node: self._row(step, node, sources) for node in sorted(nodes)}
                    values[step] = rows, error and error * self._gain(step, nodes)
        rows, error = values[network.output]
        if not error < 1e300:
            raise LimitError("its numbers overflow")
        return rows[target], 2 * error  # the spare half covers the rounding of the bound itself

    def _rings(self, operation: Any, nodes: set[int]) -> list[set[int]]:
        """The nodes whose rows are needed 0, 1, 2... hops back."""
        rings = [nodes]
        for _ in range(operation.hops):
            links = (self.links(node, operation.propagation, True) for node in sorted(rings[-1]))
            rings.append(rings[-1] | {link.sender for each in links for link in each})
        return rings

    def _row(self, operation: Operation, node: int, sources: list[Rows]) -> Row:
        script, columns = self.script, range(operation.width)
        match operation:
            case Input():
                row = self.features(node)
                if not operation.normalized:
                    return row
                total = script.sum((1, term) for term in row.values())
                assert isinstance(total, Fraction)  # else it is no linear step
                return {j: script.sum([(1 / max(total, ONE), term)]) for j, term in row.items()}
            case Affine():
                row = sources[0][node]
                terms, weights = [*row.values(), ONE], operation.weights[list(row)].T.tolist()
                return {
                    j: script.sum(zip([*weights[j], operation.bias[j]], terms, strict=True)) for j in columns
                }
            case Add():
                rows, factors = [each[node] for each in sources], operation.factors.T.tolist()
                return {
                    j: self._mixed(factors[j % len(factors)], rows, j, operation.bias[j]) for j in columns
                }
            case Activation():
                slopes = operation.parameter * (operation.curve == "leaky_relu")
                return {j: script.leaky(term, slopes[j]) for j, term in sources[0][node].items()}
            case Aggregate():
                return self._aggregated(operation, node, sources[0])
        raise NotImplementedError(type(operation).__name__)

    def _mixed(self, factors: Iterable[float], rows: list[Row], column: int, bias: float) -> Term:
        terms = (row.get(column, ZERO) for row in rows)
        return self.script.sum([*zip(factors, terms, strict=True), (bias, ONE)])

    def _summed(self, links: list[Link], rows: Rows) -> Row:
        script = self.script
        return {
            j: script.sum(
                (weight, script.either(present, rows[s].get(j, ZERO))) for s, weight, present in links
            )
            for j in sorted({j for link in links for j in rows[link.sender]})
        }

    def _aggregated(self, step: Aggregate, node: int, rows: Rows) -> Row:
        script, propagation, weighted = self.script, step.propagation, step.weights != "ignored"
        links = self.links(node, propagation, weighted)
        if step.reduce == "mean":
            count, values = self.degree(node, propagation, step.weights == "counts")
            shares = {value: value and 1 / value for value in values}
            return {j: script.scaled(term, count, shares) for j, term in self._summed(links, rows).items()}
        best: dict[int, Term] = {}
        some: Condition = False
        for sender, _, present in sorted(links, key=lambda link: link.present is not True):
            for j in range(step.width):
                term, so_far = rows[sender].get(j, ZERO), best.get(j, ZERO)
                joined = term if some is False else script.either(some, script.larger(term, so_far), term)
                best[j] = script.either(present, joined, so_far)
            some = some is True or script.holds("or", some, present)
        return best

    def _roots(self, node: int, propagation: Propagation, weighted: bool) -> dict[Fraction, Fraction]:
        values = self.degree(node, propagation, weighted)[1]
        if values[0] < 0:
            raise LimitError(f"a degree within its reach can be {float(values[0]):g}, which has no root")
        return {value: value and inverse_root(value) for value in values}

    def _propagated(
        self, propagation: Propagation, weighted: bool, nodes: set[int], rows: Rows, error: float
    ) -> tuple[Rows, float]:
        """``S @ rows`` at some nodes, and its error if that of the rows is this."""
        links = {node: self.links(node, propagation, weighted) for node in sorted(nodes)}
        gain = float(max((sum(abs(link.weight) for link in own) for own in links.values()), default=0))
        if self.matrix is not None or not propagation.normalize:
            return {node: self._summed(own, rows) for node, own in links.items()}, gain * error
        senders = sorted({link.sender for own in links.values() for link in own})
        roots = {node: self._roots(node, propagation, weighted) for node in {*nodes, *senders}}

        def rooted(node: int, row: Row) -> Row:
            degree = self.degree(node, propagation, weighted)[0]
            return {j: self.script.scaled(term, degree, roots[node]) for j, term in row.items()}

        used = [pair for each in roots.values() for pair in each.items()]
        if any(value and root * root * value != 1 for value, root in used):
            size = max((size_of(term) for sender in senders for term in rows[sender].values()), default=0)
            error += 2.0 ** (1 - ROOT_BITS) * size  # each term holds two roots
        sent = {sender: rooted(sender, rows[sender]) for sender in senders}
        result = {node: rooted(node, self._summed(own, sent)) for node, own in links.items()}
        return result, gain * float(max((root for _, root in used), default=0)) ** 2 * error

    def _filtered(self, step: Filter, nodes: set[int], rows: Rows, error: float) -> tuple[Rows, float]:
        """By Horner's rule."""
        total: Rows = {}
        carried = 0.0
        for hop, ring in reversed(list(enumerate(self._rings(step, nodes)))):
            if hop < step.hops:
                total, carried = self._propagated(step.propagation, True, ring, total, carried)
            factors, biases = (step.hop_weights[hop], 1), step.hop_biases[hop]
            carried += abs(factors[0]) * error
            total = {
                node: {
                    j: self._mixed(factors, [rows[node], total.get(node, {})], j, biases[j])
                    for j in range(step.width)
                }
                for node in sorted(ring)
            }
        return total, carried

    def _gain(self, operation: Operation, nodes: set[int]) -> float:
        """The most by which one of the other operations enlarges an error in its sources."""
        match operation:
            case Affine(weights=factors) | Add(factors=factors):
                return abs(factors).sum(axis=0).max()
            case Activation():
                return max(1.0, abs(operation.parameter).max())
            case Aggregate(reduce="mean", propagation=own, weights=weights):
                totals = (
                    abs(each.weight) for v in nodes for each in self.links(v, own, weights != "ignored")
                )
                counts = (each for v in nodes for each in self.degree(v, own, weights == "counts")[1])
                return float(sum(totals) / min(map(abs, filter(None, counts)), default=ONE))
        return 1.0


def _entries(matrix: sparse.csr_array, row: int) -> Iterable[tuple[int, float]]:
    run = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return zip(matrix.indices[run].tolist(), matrix.data[run].tolist(), strict=True)
