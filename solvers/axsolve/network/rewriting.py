"""Moving weights in front of aggregation and pooling, where bounds lose nothing by them."""

from dataclasses import replace

import numpy as np

from axsolve.network.aggregation import Aggregate, Pool
from axsolve.network.network import Network
from axsolve.network.operations import Add, Affine, Filter, Operation, add, affine
from axsolve.numerics.exact import Floats


def weights_first(network: Network) -> Network:
    """The same function up to rounding, so for freezing only, with each matrix as early as it can be."""
    rewritten: dict[Operation, Operation] = {}
    for operation in network.operations:
        sources = tuple(rewritten[source] for source in operation.sources)
        if isinstance(operation, Affine):
            rewritten[operation] = _shifted(_mapped(sources[0], operation.weights), operation.bias)
        elif isinstance(operation, Add) and len(sources) == 1 and isinstance(own := sources[0], Affine):
            factors = operation.factors[0]  # as of batch normalisation
            rewritten[operation] = affine(
                own.sources[0], own.weights * factors, own.bias * factors + operation.bias
            )
        else:
            rewritten[operation] = replace(operation, sources=sources)
    return Network(rewritten[network.output])


def _shifted(operation: Operation, bias: Floats) -> Operation:
    if isinstance(operation, Affine | Add):
        return replace(operation, bias=operation.bias + bias)
    return add([operation], 1.0, bias) if bias.any() else operation


def _mapped(output: Operation, weights: Floats) -> Operation:
    """``output @ weights``. A value that several paths reach with these very weights is mapped once."""
    done: dict[Operation, Operation] = {}

    def mapped(operation: Operation) -> Operation:
        if operation not in done:
            done[operation] = moved(operation)
        return done[operation]

    def moved(operation: Operation) -> Operation:
        match operation:
            case Affine():
                return affine(operation.sources[0], operation.weights @ weights, operation.bias @ weights)
            case Add() if operation.factors.shape[1] == 1:
                return add(list(map(mapped, operation.sources)), operation.factors, operation.bias @ weights)
            case Add():
                terms = zip(operation.sources, operation.factors, strict=True)
                return add(
                    [_mapped(each, row[:, None] * weights) for each, row in terms],
                    1.0,
                    operation.bias @ weights,
                )
            case Filter():
                biases = np.ascontiguousarray(operation.hop_biases @ weights)
                return replace(operation, sources=(mapped(operation.sources[0]),), hop_biases=biases)
            case Aggregate(reduce="sum" | "mean") | Pool(reduce="sum" | "mean"):
                return replace(operation, sources=(mapped(operation.sources[0]),))
        return affine(operation, weights)

    return mapped(output)
