"""A network as arrays that kernels can run: a list of steps, each filling some columns of a node's row."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from axsolve.network.activations import CURVES
from axsolve.network.aggregation import Aggregate, Attention, Gathering, Weights
from axsolve.network.network import Network
from axsolve.network.operations import (
    Activation,
    Add,
    Affine,
    Filter,
    Input,
    Normalize,
    Operation,
    Product,
    add,
    affine,
)
from axsolve.network.propagation import Propagation
from axsolve.numerics.exact import Floats, Ints
from axsolve.problem import LimitError

# The kinds of step. Those from MAX on gather over links; DEGREE is a sum normalised by the degrees.
SOURCE, AFFINE, ADD, ACTIVATION, PRODUCT, NORMALIZE, MAX, ATTENTION, SUM, MEAN, DEGREE = range(11)
# Where linear bounds narrow a step's intervals.
NOWHERE, AROUND_ZERO, EVERYWHERE = range(3)
MAX_RAW_FEATURES = 4000  # where something other than a linear layer reads them

STEP = np.dtype(
    [
        ("kind", "i8"),
        ("at", "i8"),  # its first column
        ("width", "i8"),
        ("first", "i8"),  # its run of `Program.sources`
        ("last", "i8"),
        ("numbers", "i8"),  # where its own begin in `Program.numbers`
        (
            "variant",
            "i8",
        ),  # the curve, the power of a norm, the number of heads, or a source's first column of weights
        ("links", "i8"),  # its convention
        (
            "gain",
            "f8",
        ),  # the sum of an output's absolute terms is at most gain * (the largest input) + offset
        ("offset", "f8"),
        ("reach", "i8"),  # it is needed up to this many hops from a target
        ("narrowed", "i8"),
        ("hinge", "?"),  # whether it is an activation of two lines that meet at the origin
        ("varies", "?"),  # whether it depends on any variable
    ],
    align=True,
)


class Convention(NamedTuple):
    """How a step turns edges into links."""

    propagation: Propagation
    weights: Weights


class Program(NamedTuple):
    steps: Any
    sources: Ints
    numbers: Floats
    weights: Floats  # features x the columns of all SOURCE steps
    normalized: bool
    conventions: list[Convention]
    link_reach: list[int]  # per convention, how far from a target the links of a node matter


def _copied(operation: Operation) -> Operation:
    """Only an affine step can read the sparse features, so other readers get a dense copy."""
    if not isinstance(operation, Input):
        return operation
    if operation.width > MAX_RAW_FEATURES:
        raise LimitError(f"it reads over {MAX_RAW_FEATURES:,} features with no linear layer first")
    return affine(operation, np.eye(operation.width))


def _expanded(operation: Operation, sources: tuple[Operation, ...]) -> Operation:
    """The operation on these sources, in those that have a step. No number changes."""
    if not isinstance(operation, Affine):
        sources = tuple(map(_copied, sources))
    if not isinstance(operation, Filter):
        return replace(operation, sources=sources)
    total: list[Operation] = []
    for weight, bias in zip(
        operation.hop_weights[::-1], operation.hop_biases[::-1], strict=True
    ):  # Horner's rule
        terms: list[Any] = [
            (Aggregate((each,), operation.propagation, "counts", "sum"), 1.0) for each in total
        ]
        terms += [(sources[0], weight)] * bool(weight or not terms)
        parts, factors = zip(*terms, strict=True)
        total = [parts[0] if factors == (1,) and not bias.any() else add(parts, factors, bias)]
    return total[0]


def expanded(network: Network) -> Network:
    """The very same function with no filter, and with features that only affine operations read."""
    made: dict[Operation, Operation] = {}
    for operation in network.operations:
        made[operation] = _expanded(operation, tuple(made[source] for source in operation.sources))
    return Network(_copied(made[network.output]))


def _described(operation: Operation) -> tuple[int, int, list[Any], float, float]:
    """A step's kind, variant, numbers, gain and offset."""
    match operation:
        case Affine(sources=(Input(),)):
            return SOURCE, 0, [operation.bias], 1, np.abs(operation.bias).max()
        case Affine(weights=weights, bias=bias):
            return AFFINE, 0, [bias, weights], np.abs(weights).sum(axis=0).max(), np.abs(bias).max()
        case Add(factors=factors, bias=bias):
            spelled = np.broadcast_to(factors, (len(factors), len(bias)))
            return ADD, 0, [bias, spelled], np.abs(factors).sum(axis=0).max(), np.abs(bias).max()
        case Activation(curve=curve, parameter=parameter):
            steepest = 4 * max(2, np.abs(parameter).max())
            return ACTIVATION, list(CURVES).index(curve), [parameter], steepest, steepest
        case Product():
            return PRODUCT, 0, [], 1, 0
        case Normalize():
            return NORMALIZE, operation.power, [[operation.padding, operation.floor]], 0, 1
        case Attention(mix=mix):
            return ATTENTION, len(mix), [[operation.slope], mix], np.abs(mix).sum(axis=1).max(), 0
        case Aggregate(reduce=reduce):
            kind = (
                DEGREE if operation.propagation.normalize else {"sum": SUM, "mean": MEAN, "max": MAX}[reduce]
            )
            return kind, 0, [], 1, 0
    raise NotImplementedError(type(operation).__name__)


def compiled(network: Network, *, structural: bool) -> Program:
    """The variables delete links if `structural`, and else change features."""
    operations = expanded(network).operations[1:]
    number = {operation: position for position, operation in enumerate(operations)}
    steps = np.zeros(len(operations), STEP).view(np.recarray)
    sources: list[int] = []
    numbers, weights, conventions = [np.zeros(0)], [np.zeros((network.input.width, 0))], []
    for step, operation in zip(steps, operations, strict=True):
        step.kind, step.variant, own, step.gain, step.offset = _described(operation)
        step.at, step.width, step.numbers = steps.width.sum(), operation.width, sum(map(len, numbers))
        numbers += map(np.ravel, own)
        step.first = len(sources)
        sources += [number[source] for source in operation.sources if source in number]
        step.last = len(sources)
        varies = step.kind >= MAX if structural else step.kind == SOURCE
        step.varies = varies or steps.varies[sources[step.first :]].any()
        if step.kind == SOURCE:
            step.variant = sum(each.shape[1] for each in weights)
            weights.append(operation.weights)  # type: ignore[attr-defined]
        if isinstance(operation, Gathering):
            convention = Convention(operation.propagation, operation.weights)
            conventions += [convention] * (convention not in conventions)
            step.links = conventions.index(convention)
    link_reach = _plan(steps, sources, len(conventions))
    arrays = np.array(sources, np.int64), np.concatenate(numbers), np.ascontiguousarray(np.hstack(weights))
    return Program(np.asarray(steps).view(STEP), *arrays, network.input.normalized, conventions, link_reach)


def _plan(steps: Any, sources: list[int], n_conventions: int) -> list[int]:
    """Settle how far each step is needed, and whose intervals are worth narrowing."""
    link_reach = [0] * n_conventions
    for step in steps[::-1]:
        gathers = int(step.kind >= MAX)
        for source in sources[step.first : step.last]:
            steps.reach[source] = max(steps.reach[source], step.reach + gathers)
        if gathers:
            link_reach[step.links] = max(link_reach[step.links], step.reach + int(step.kind == DEGREE))
    loose = np.zeros(len(steps), bool)  # whether columns that move together have been mixed
    curves = list(CURVES.values())
    for position, step in enumerate(steps):
        own = sources[step.first : step.last]
        loose[position] = step.kind == AFFINE or loose[own].any()
        if step.kind in (ACTIVATION, PRODUCT, NORMALIZE, MAX, ATTENTION):
            curve = curves[step.variant] if step.kind == ACTIVATION else None
            step.hinge = curve is not None and (curve.slope, curve.bends, curve.value(0, 1)) == (
                None,
                (0,),
                0,
            )
            for source in own[int(step.kind == ATTENTION) :]:
                wanted = (
                    (AROUND_ZERO if step.hinge else EVERYWHERE)
                    * loose[source]
                    * (steps.kind[source] != ACTIVATION)
                )
                steps.narrowed[source] = max(steps.narrowed[source], wanted)
    return link_reach
