"""Working out what a module computes by watching one call of it.

Every tensor that depends on the features carries the operation that makes it. Every torch function that
touches such a tensor must have a rule, so the module can neither take an unknown step nor branch on a value.
"""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch_geometric.nn import MessagePassing

from axkit.errors import InputError
from axkit.pyg import layers
from axkit.pyg.arguments import edges_of
from axkit.pyg.calling import Caller
from axkit.pyg.operations import COMMUTATIVE, NEUTRAL, QUERIES, RULES, Ending, Unsupported
from axsolve.network.network import Network
from axsolve.network.operations import Input, Operation

PRECISIONS = (torch.float32, torch.float64)
DIFFERS = "its self loops, direction, weights or normalisation differ from those of"


def refusal(what: str, why: object) -> InputError:
    return InputError(
        f"cannot freeze {what}: {why}. "
        "To explain an SGC student of the module instead, use axkit.distill(module, data)"
    )


class Trace(NamedTuple):
    network: Network  # of the logits
    head: str | None  # the softmax, log_softmax or sigmoid that follows them
    weights: str | None  # the attribute of the data that the graph layers take edge weights from
    places: dict[Operation, str]  # the layer or function that each operation came from


def trace(caller: Caller) -> Trace:
    """What a module computes. This spends the caller."""
    return _Tracer(caller).run()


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


class _Tracer(TorchFunctionMode):
    def __init__(self, caller: Caller) -> None:
        super().__init__()
        self.caller, self.data = caller, caller.inputs()
        self.given = copy.copy(self.data)  # forward may rebind the attributes of its own
        self.n_nodes = len(self.data.x)
        # By id. Holding the tensor keeps its id taken, and its version shows a change through a view.
        self.known: dict[int, tuple[Tensor, int, Ending]] = {}
        self.running: list[str] = []  # the modules, innermost last
        self.places: dict[Operation, str] = {}
        self.weights: dict[str | None, str] = {}  # each attribute, and the first layer that took it
        self.paused = False

    def run(self) -> Trace:
        title = self.caller.title
        # Parents come first, so each graph layer is examined before its parts are touched.
        for name, layer in self.caller.module.named_modules():
            self._watch(layer, f"layer {name!r} ({type(layer).__name__})" if name else title)
        self._record(self.data.x, Input((), self.data.x.shape[1]), "the features")
        with self:
            output = self.caller(self.data)
        try:
            logits, head = self._ending(output)
            return Trace(Network(logits), head, next(iter(self.weights), None), self.places)
        except Unsupported as error:
            raise refusal(f"the output of {title}", error) from None

    def _watch(self, layer: nn.Module, place: str) -> None:
        if isinstance(layer, torch.jit.ScriptModule):
            raise refusal(place, "TorchScript hides its steps; pass the module that it was made from")
        forward: Callable[..., Any] = layer.forward
        if isinstance(layer, MessagePassing):
            try:
                layers.check_layer(layer)
                forward = partial(self._convolve, layer, forward)
            except Unsupported as error:
                forward = partial(_fail, error)  # a layer that is never called does no harm

        def watched(*arguments: Any, **keywords: Any) -> Any:
            self.running.append(place)
            try:
                return forward(*arguments, **keywords)
            except Unsupported as error:
                raise refusal(place, error) from None
            finally:
                self.running.pop()

        vars(layer)["forward"] = watched

    def _convolve(
        self, layer: Any, forward: Callable[..., Tensor], x: Tensor, edge_index: Any, edge_weight: Any = None
    ) -> Tensor:
        self.paused = True
        try:
            before, place = self._operation(x), self.running[-1]
            output = forward(x, edge_index, edge_weight)
            after = layers.LAYERS[type(layer)](layer, before, layers.Call(layer, edge_index, edge_weight))
            if Network(after).hops > Network(before).hops:
                if edge_index is not edges_of(self.given):
                    raise Unsupported("forward changes the edges; change them in the data instead")
                self.weights.setdefault(layers.weights_name(edge_weight, self.given), place)
            if len(self.weights) > 1:
                raise Unsupported(f"{DIFFERS} {next(iter(self.weights.values()))}")
            return self._record(output, after, place)
        finally:
            self.paused = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if self.paused or not self._follows((args, kwargs)) or _name(func) in QUERIES:
            return func(*args, **kwargs)
        place = f"{_name(func)!r} in {self.running[-1] if self.running else 'a hook'}"
        try:
            result = self._applied(_name(func), args, kwargs)
            return self._record(func(*args, **kwargs), result, place)
        except Unsupported as error:
            raise refusal(place, error) from None

    def _applied(self, name: str, args: Any, kwargs: dict[str, Any]) -> Operation | Ending:
        """What a function's result is."""
        if name not in RULES and name not in NEUTRAL:
            raise Unsupported("it is not among the linear steps and the one ReLU that freeze")
        if name in COMMUTATIVE and not self._follows(args[:1]):
            args = args[::-1]
        if not self._follows(args[:1]):
            raise Unsupported("the features are not its first operand")
        if name in NEUTRAL:
            return self._ending(args[0])
        if name == "getitem":  # it may follow a sigmoid
            logits, head = self._ending(args[0])
            RULES[name](logits, args[1])
            return Ending(logits, head)
        if name in ("linear", "matmul") and args[0].ndim == 1:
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

    def _ending(self, tensor: Tensor) -> Ending:
        if id(tensor) not in self.known:
            raise Unsupported("it does not come from the features x")
        _, version, ending = self.known[id(tensor)]
        if version != tensor._version:
            raise Unsupported("a tensor was changed in place through a view of it")
        return ending

    def _operation(self, tensor: Tensor) -> Operation:
        """What a tensor is, if it can take another step."""
        operation, head = self._ending(tensor)
        if head:
            raise Unsupported(f"it follows a {head}, which may only come last")
        return operation

    def _record(self, tensor: Tensor, result: Operation | Ending, place: str) -> Tensor:
        ending = result if isinstance(result, Ending) else Ending(result, None)
        shapes = [(self.n_nodes, ending.logits.width)] + [(self.n_nodes,)] * (ending.logits.width == 1)
        if tensor.shape not in shapes or tensor.dtype not in PRECISIONS:
            raise Unsupported(f"it gives {tensor.dtype} of shape {tuple(tensor.shape)}, not a row per node")
        self.known[id(tensor)] = tensor, tensor._version, ending
        self.places = dict.fromkeys(Network(ending.logits).operations, place) | self.places
        return tensor


def _fail(error: Unsupported, *arguments: Any, **keywords: Any) -> None:
    raise error
