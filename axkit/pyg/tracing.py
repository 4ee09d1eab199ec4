"""Working out what a module computes by watching one call of it.

Every tensor that depends on the features carries a formula. Every torch function that touches such a tensor
must have a rule, so the module can neither take an unknown step nor branch on a value.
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

from axkit.data.propagation import Propagation
from axkit.errors import InputError
from axkit.pyg import layers
from axkit.pyg.calling import Caller
from axkit.pyg.formulas import Formula, Unsupported
from axkit.pyg.operations import COMMUTATIVE, NEUTRAL, QUERIES, RULES

PRECISIONS = (torch.float32, torch.float64)


def refusal(what: str, why: object) -> InputError:
    return InputError(
        f"cannot freeze {what}: {why}. "
        "To explain an SGC student of the module instead, use axkit.distill(module, data)"
    )


class Trace(NamedTuple):
    formula: Formula  # of the output
    propagation: Propagation  # the conventions of the graph layers
    weights: str | None  # the attribute of the data that they take edge weights from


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
        self.known: dict[int, tuple[Tensor, int, Formula]] = {}
        self.places: list[str] = []  # the modules that are running, innermost last
        self.propagations: dict[tuple[Propagation, str | None], str] = {}
        self.paused = False

    def run(self) -> Trace:
        title = self.caller.title
        # Parents come first, so each graph layer is examined before its parts are touched.
        for name, layer in self.caller.module.named_modules():
            self._watch(layer, f"layer {name!r} ({type(layer).__name__})" if name else title)
        self._record(self.data.x, Formula.identity(self.data.x.shape[1]))
        with self:
            output = self.caller(self.data)
        try:
            return Trace(self._formula(output), *next(iter(self.propagations), (Propagation(), None)))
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
            self.places.append(place)
            try:
                return forward(*arguments, **keywords)
            except Unsupported as error:
                raise refusal(place, error) from None
            finally:
                self.places.pop()

        vars(layer)["forward"] = watched

    def _convolve(
        self, layer: Any, forward: Callable[..., Tensor], x: Tensor, edge_index: Any, edge_weight: Any = None
    ) -> Tensor:
        self.paused = True
        try:
            before = self._open_formula(x)
            output, after = forward(x, edge_index, edge_weight), layers.convolved(layer, before)
            if len(after.hop_weights) > len(before.hop_weights):
                own = layers.conventions(layer, edge_index, edge_weight, self.given)
                weights = layers.weights_name(edge_weight, self.given)
                self.propagations.setdefault((own, weights), self.places[-1])
            if len(self.propagations) > 1:
                first = next(iter(self.propagations.values()))
                raise Unsupported(
                    f"its self loops, direction, weights or normalisation differ from those of {first}"
                )
            return self._record(output, after)
        finally:
            self.paused = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        followed = [tensor for tensor in _tensors((args, kwargs)) if id(tensor) in self.known]
        if self.paused or not followed or _name(func) in QUERIES:
            return func(*args, **kwargs)
        try:
            formula = self._applied(_name(func), followed, args, kwargs)
            return self._record(func(*args, **kwargs), formula)
        except Unsupported as error:
            place = self.places[-1] if self.places else "a hook"
            raise refusal(f"{_name(func)!r} in {place}", error) from None

    def _applied(self, name: str, followed: list[Tensor], args: Any, kwargs: dict[str, Any]) -> Formula:
        """The formula of a function's result."""
        if name not in RULES and name not in NEUTRAL:
            raise Unsupported("it is not among the linear steps and the one ReLU that freeze")
        if len(followed) > 1:
            raise Unsupported("it joins two paths from the features, as a skip connection does")
        if name in COMMUTATIVE and len(args) == 2 and args[1] is followed[0]:
            args = args[::-1]
        if not args or args[0] is not followed[0]:
            raise Unsupported("the features are not its first operand")
        if name in NEUTRAL:
            return self._formula(args[0])
        if args[0].ndim == 1 and name in ("linear", "matmul"):
            raise Unsupported("it mixes nodes")
        formula = self._formula(args[0]) if name == "getitem" else self._open_formula(args[0])
        try:
            inspect.signature(RULES[name]).bind(*args, **kwargs)
        except TypeError as error:
            raise Unsupported(f"not with these arguments ({error})") from None
        return RULES[name](formula, *args[1:], **kwargs)

    def _formula(self, tensor: Tensor) -> Formula:
        if id(tensor) not in self.known:
            raise Unsupported("it does not come from the features x")
        _, version, formula = self.known[id(tensor)]
        if version != tensor._version:
            raise Unsupported("a tensor was changed in place through a view of it")
        return formula

    def _open_formula(self, tensor: Tensor) -> Formula:
        """A formula that can take another step."""
        if head := (formula := self._formula(tensor)).head:
            raise Unsupported(f"it follows a {head}, which may only come last")
        return formula

    def _record(self, tensor: Tensor, formula: Formula) -> Tensor:
        shapes = [(self.n_nodes, formula.width)] + [(self.n_nodes,)] * (formula.width == 1)
        if tensor.shape not in shapes or tensor.dtype not in PRECISIONS:
            raise Unsupported(f"it gives {tensor.dtype} of shape {tuple(tensor.shape)}, not a row per node")
        self.known[id(tensor)] = tensor, tensor._version, formula
        return tensor


def _fail(error: Unsupported, *arguments: Any, **keywords: Any) -> None:
    raise error
