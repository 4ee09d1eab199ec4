"""Working out what a module computes by watching one call of it.

Every tensor that depends on the features carries the operation that makes it. Every torch function that
touches such a tensor must have a rule, so the module can neither take an unknown step nor branch on a value.
Tensors that are computed from the edges are followed too, as deleting an edge would change them.
"""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import torch
from scipy import special
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch_geometric.nn import MessagePassing

from axkit.arrays import Floats
from axkit.errors import InputError
from axkit.pyg import layers
from axkit.pyg.arguments import edge_numbers, edge_values, edges_of
from axkit.pyg.calling import Caller
from axkit.pyg.messages import Call, weights_name
from axkit.pyg.operations import (
    COMMUTATIVE,
    NEED_ROWS,
    NEUTRAL,
    QUERIES,
    REDUCTIONS,
    RULES,
    Ending,
    Stack,
    Unsupported,
)
from axsolve.network.aggregation import Pool
from axsolve.network.network import Network
from axsolve.network.operations import Activation, Input, Operation

PRECISIONS = (torch.float32, torch.float64)
HEADS: dict[str | None, Callable[[Floats], Floats]] = {
    None: np.asarray,
    "softmax": partial(special.softmax, axis=1),
    "log_softmax": partial(special.log_softmax, axis=1),
    "sigmoid": special.expit,
}
SLACK = 40  # times the rounding error that is expected of the module
_FROM_EDGES = "it uses values that forward computes from the edges outside a layer, such as degrees"


def refusal(what: str, why: object) -> InputError:
    return InputError(
        f"cannot freeze {what}: {why}. "
        "To explain an SGC student of the module instead, use axkit.distill(module, data)"
    )


class Trace(NamedTuple):
    network: Network  # of the logits
    head: str | None  # the softmax, log_softmax or sigmoid that follows them
    weights: str | None  # the attribute of the data that the graph layers take edge weights from


def trace(fresh: Callable[[], Caller], normalized: bool) -> Trace:
    """What a module computes from features that are `normalized` first, or not. Each call spends a caller."""
    traced = (tracer := Tracer(fresh(), None)).run(normalized)
    if tracer.unweighted and traced.weights:  # a layer that ignores weights must know that there are some
        traced = Tracer(fresh(), traced.weights).run(normalized)
    return traced


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _tensors(item)


def _name(function: Any) -> str:
    """One name for ``torch.relu``, ``x.relu_`` and ``F.relu``; for a property, the property's."""
    name = function.__self__.__name__ if function.__name__ == "__get__" else function.__name__
    return name.strip("_")


def _last_sigmoid(ending: Ending) -> Ending:
    """A single output is a logit, or its sigmoid."""
    step = ending.logits
    while step.width == 1 and len(step.sources) == 1 and not (step.hops or isinstance(step, Pool)):
        if isinstance(step, Activation) and step.curve == "sigmoid":
            if step is not ending.logits:
                raise Unsupported("it follows a sigmoid on a single logit, which may only come last")
            return Ending(step.sources[0], "sigmoid")
        step = step.sources[0]
    return ending


class Tracer(TorchFunctionMode):
    def __init__(self, caller: Caller, weights: str | None) -> None:
        super().__init__()
        self.caller, self.data = caller, caller.inputs()
        self.given = copy.copy(self.data)  # forward may rebind the attributes of its own
        self.n_nodes = len(self.data.x)
        # By id. Holding the tensor keeps its id taken, and its version shows a change through a view.
        self.known: dict[int, tuple[Tensor, int, Ending | Stack]] = {}
        # Likewise for the edges and their numbers, with whether each still holds the data's own values.
        self.of_edges: dict[int, tuple[Tensor, int, bool]] = {}
        self.running: list[str] = []  # the modules, innermost last
        self.weights = weights  # the attribute that layers take edge weights from
        self.unweighted = False  # whether a layer took none
        self.paused = False

    def run(self, normalized: bool) -> Trace:
        title = self.caller.title
        # Parents come first, so each graph layer is examined before its parts are touched.
        for name, layer in self.caller.module.named_modules():
            self._watch(layer, f"layer {name!r} ({type(layer).__name__})" if name else title)
        self._start(normalized)
        arguments = self.caller.moved_arguments()
        per_edge = [
            value
            for given in (self.data.to_dict(), arguments)
            for value in edge_values(given, self.data).values()
            if id(value) not in self.known
        ]
        self._mark([edges_of(self.data), *per_edge], own=True)
        with self:
            output = self.caller(self.data, arguments)
        try:
            logits, head = _last_sigmoid(self._ending(output))
            return Trace(Network(logits), head, self.weights)
        except (Unsupported, ValueError) as error:
            raise self.refusal(f"the output of {title}", error) from None

    refusal = staticmethod(refusal)

    def _start(self, normalized: bool) -> None:
        self._record(self.data.x, Input((), self.data.x.shape[1], normalized))

    def _fits(self, tensor: Tensor, operation: Operation) -> bool:
        shapes = [(self.n_nodes, operation.width)] + [(self.n_nodes,)] * (operation.width == 1)
        return tensor.shape in shapes and tensor.dtype in PRECISIONS

    def _rank(self, tensor: Tensor) -> int:
        return tensor.ndim

    def _watch(self, layer: nn.Module, place: str) -> None:
        if isinstance(layer, torch.jit.ScriptModule):
            raise self.refusal(place, "TorchScript hides its steps; pass the module that it was made from")
        forward: Callable[..., Any] = layer.forward
        try:
            layers.check_rows_apart(layer)
            if isinstance(layer, MessagePassing):
                layers.check_layer(layer)
                forward = partial(self._convolve, layer, forward)
        except Unsupported as error:
            forward = partial(_fail, error)  # a layer that is never called does no harm

        def watched(*arguments: Any, **keywords: Any) -> Any:
            self.running.append(place)
            try:
                return forward(*arguments, **keywords)
            except Unsupported as error:
                raise self.refusal(place, error) from None
            finally:
                self.running.pop()

        vars(layer)["forward"] = watched

    def _convolve(self, layer: Any, forward: Callable[..., Tensor], *args: Any, **kwargs: Any) -> Tensor:
        bound = inspect.signature(forward).bind(*args, **kwargs)
        bound.apply_defaults()
        last = layers.LAST_PARTS.get(type(layer))
        self.paused = True
        try:
            result = self._emitted(layer, bound.arguments)
            with patch.dict(vars(layer), {last: _unchanged} if last else {}):
                output = self._record(forward(*args, **kwargs), result)
        finally:
            self.paused = False
        return getattr(layer, last)(output) if last else output

    def _emitted(self, layer: Any, arguments: dict[str, Any]) -> Operation:
        """What a graph layer's output is."""
        if not isinstance(arguments["x"], Tensor):
            raise Unsupported("it is given a pair of feature matrices, as for a bipartite graph")
        if arguments.get("return_attention_weights"):
            raise Unsupported("it returns its attention weights")
        before, edges = self._operation(arguments["x"]), arguments["edge_index"]
        if getattr(layer, "K", 1):  # with no hops it reads no edge
            if edges is not edges_of(self.given) or self._computed(edges):
                raise Unsupported("forward changes the edges; change them in the data instead")
            name = weights_name(arguments.get("edge_weight"), self.given)
            if any(map(self._computed, arguments.values())):
                raise Unsupported(_FROM_EDGES)
            if name and self.weights not in (None, name):
                raise Unsupported(f"it takes data.{name} as weights, and another layer data.{self.weights}")
            self.weights, self.unweighted = name or self.weights, self.unweighted or not name
        weights = edge_numbers(self.given).get(self.weights) if self.weights else None
        call = Call(layer, {key: self._operand(value) for key, value in arguments.items()}, weights)
        return layers.LAYERS[type(layer)](layer, before, call)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        of_edges = any(id(tensor) in self.of_edges for tensor in _tensors((args, kwargs)))
        follows = self._follows((args, kwargs))
        if self.paused or not (follows or of_edges) or (name := _name(func)) in QUERIES:
            return func(*args, **kwargs)
        if name == "expand_as" and not (of_edges or self._follows(args[:1])):  # only the shape is read
            return func(*args, **kwargs)
        try:
            if not follows:
                return self._on_edges(name, args, func(*args, **kwargs))
            result = self._applied(name, args, kwargs)
            if of_edges:
                raise Unsupported(_FROM_EDGES)
            output = func(*args, **kwargs)
            if isinstance(output, tuple):  # a maximum, and where it lies
                self.known[id(output[1])] = output[1], output[1]._version, Ending(Input((), 1), "argmax")
            self._record(output[0] if isinstance(output, tuple) else output, result)
            return output
        except Unsupported as error:
            raise self.refusal(
                f"{name!r} in {self.running[-1] if self.running else 'a hook'}", error
            ) from None

    def _on_edges(self, name: str, args: Any, result: Any) -> Any:
        """Follow a function of the edges. Its result does no harm until it meets the features."""
        if not any(True for _ in _tensors(result)):
            raise Unsupported("it reads values from the edges outside a layer, as for degrees or a branch")
        same = name in NEUTRAL or (name == "getitem" and result.numel() == args[0].numel())
        self._mark(result, own=same and not self._computed(args[0]))
        return result

    def _mark(self, value: Any, *, own: bool) -> None:
        self.of_edges |= {id(tensor): (tensor, tensor._version, own) for tensor in _tensors(value)}

    def _computed(self, value: Any) -> bool:
        """Whether this was computed from the edges, or is theirs and was changed in place."""
        tensor, version, own = self.of_edges.get(id(value), (None, 0, True))
        return tensor is not None and not (own and version == tensor._version)

    def _applied(self, name: str, args: Any, kwargs: dict[str, Any]) -> Operation | Ending | Stack:
        """What a function's result is."""
        if name not in RULES and name not in NEUTRAL:
            raise Unsupported("it is not among the steps that freeze")
        if name in COMMUTATIVE and not self._follows(args[:1]) and "alpha" not in kwargs:
            args = args[::-1]
        if not self._follows(args[:1]):
            raise Unsupported("the features are not its first operand")
        if name in NEUTRAL:
            return self._ending(args[0])
        if name in REDUCTIONS and isinstance(stack := self._value(args[0]), Stack):
            args = stack, *args[1:]
        ranks = {self._rank(tensor) for tensor in _tensors((args, kwargs)) if id(tensor) in self.known}
        if 1 in ranks and (name in NEED_ROWS or len(ranks) > 1):
            raise Unsupported("it mixes nodes")
        try:
            inspect.signature(RULES[name]).bind(*args, **kwargs)
        except TypeError as error:
            raise Unsupported(f"not with these arguments ({error})") from None
        return RULES[name](*map(self._operand, args), **{key: self._operand(v) for key, v in kwargs.items()})

    def _follows(self, value: Any) -> bool:
        return any(id(tensor) in self.known for tensor in _tensors(value))

    def _operand(self, value: Any) -> Any:
        """An argument as a rule takes it."""
        if not self._follows(value):
            return value
        return self._operation(value) if isinstance(value, Tensor) else list(map(self._operand, value))

    def _value(self, tensor: Tensor) -> Ending | Stack:
        if id(tensor) not in self.known:
            raise Unsupported("it does not come from the features x")
        _, version, value = self.known[id(tensor)]
        if version != tensor._version:
            raise Unsupported("a tensor was changed in place through a view of it")
        return value

    def _ending(self, tensor: Tensor) -> Ending:
        if isinstance(value := self._value(tensor), Stack):
            raise Unsupported("only a maximum, a sum or a mean of the layers may follow a stack")
        if value.head == "argmax":
            raise Unsupported("it uses the position of a maximum")
        return value

    def _operation(self, tensor: Tensor) -> Operation:
        """What a tensor is, if it can take another step."""
        operation, head = self._ending(tensor)
        if head:
            raise Unsupported(f"it follows a {head}, which may only come last")
        return operation

    def _record(self, tensor: Tensor, result: Operation | Ending | Stack) -> Tensor:
        value = Ending(result, None) if isinstance(result, Operation) else result
        if isinstance(value, Ending) and not self._fits(tensor, value.logits):
            raise Unsupported(f"it gives {tensor.dtype} of shape {tuple(tensor.shape)}, not a row per node")
        self.known[id(tensor)] = tensor, tensor._version, value
        return tensor


def _unchanged(tensor: Tensor) -> Tensor:
    return tensor


def _fail(error: Unsupported, *arguments: Any, **keywords: Any) -> None:
    raise error
