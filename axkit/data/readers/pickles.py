"""Reading pickles of arrays, CSR matrices and dicts without unpickling them.

Even a restricted Unpickler lets a file choose the arguments of the calls it allows, and the size of its
memo. Here the opcodes only build a description, which takes memory in proportion to the file. Nothing that
a file names is imported or called.
"""

import pickletools
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from axkit.data.readers.stored import stored_csr

_ALLOWED = re.compile(
    r"numpy (ndarray|dtype)|numpy\._?core\.(multiarray _reconstruct|numeric _frombuffer)|_codecs encode"
    r"|scipy\.sparse\._?csr csr_(matrix|array)|collections defaultdict|(__builtin__|builtins) (list|bytes)"
)
_LITERALS = re.compile(r"BININT[12]?|LONG1|(SHORT_)?BIN(STRING|BYTES|UNICODE)|BYTEARRAY8")
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}


@dataclass(eq=False, repr=False)
class _Call:
    """A call that the pickle asks for, and that is not made."""

    name: str
    arguments: Any = ()
    state: Any = None


def describe(content: bytes) -> Any:
    """What a pickle holds: plain values, and descriptions for `as_array` and `as_csr`."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[int, Any] = {}

    def take(start: int) -> list[Any]:
        taken, stack[start:] = stack[start:], []
        return taken

    for opcode, argument, _ in pickletools.genops(content):
        match name := opcode.name:
            case _ if _LITERALS.fullmatch(name):
                stack.append(argument)
            case "PROTO" | "FRAME" | "STOP":
                pass
            case "MARK":
                marks.append(len(stack))
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                memo[len(memo) if argument is None else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET" if argument in memo:
                stack.append(memo[argument])
            case "EMPTY_LIST" | "EMPTY_DICT":
                stack.append([] if name == "EMPTY_LIST" else {})
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(take(marks.pop() if name == "TUPLE" else -int(name[-1]))))
            case "APPEND" | "APPENDS":
                items = take(-1 if name == "APPEND" else marks.pop())
                stack[-1].extend(items)
            case "SETITEM" | "SETITEMS":
                items = take(-2 if name == "SETITEM" else marks.pop())
                if not all(isinstance(key, int | str) for key in items[::2]):
                    raise ValueError("a key is neither a number nor text")
                stack[-1].update(zip(items[::2], items[1::2], strict=True))
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(_allowed(argument or " ".join(take(-2))))
            case "REDUCE" | "NEWOBJ":
                function, arguments = take(-2)
                stack.append({} if function.name == "defaultdict" else _Call(function.name, arguments))
            case "BUILD":
                state = stack.pop()
                stack[-1].state = state
            case _ if name in _CONSTANTS:
                stack.append(_CONSTANTS[name])
            case _:
                raise ValueError(f"the opcode {name} is not allowed")
    return stack.pop()


def _allowed(name: str) -> _Call:
    if not _ALLOWED.fullmatch(name):
        raise ValueError(f"it asks for {name.replace(' ', '.')!r:.80}, which is not allowed")
    return _Call(name.split()[1])


def as_array(call: _Call) -> NDArray[Any]:
    """The array of numbers that was described."""
    if call.name == "_frombuffer":
        content, dtype, shape, order = call.arguments
    else:
        _, shape, dtype, fortran, content = call.state
        order = "F" if fortran else "C"
    if isinstance(content, _Call):  # how Python 3 spells bytes in protocol 2
        content = content.arguments[0] if content.arguments else b""
    code = dtype.state[1] + dtype.arguments[0]
    if not re.fullmatch(r"[<>|][biuf][1248]", code):
        raise ValueError("an array holds something other than numbers")
    raw = content.encode("latin-1") if isinstance(content, str) else content
    return np.frombuffer(raw, code).reshape(_integers(shape), order=order)


def as_csr(call: _Call) -> sparse.csr_array:
    """The CSR matrix that was described."""
    parts = [as_array(call.state[part]) for part in ("data", "indices", "indptr")]
    return stored_csr(*parts, np.array(_integers(call.state["_shape"])), what="the matrix")


def _integers(shape: Any) -> tuple[int, ...]:
    if not all(isinstance(size, int) for size in shape):
        raise ValueError("a shape holds something other than integers")
    return tuple(shape)
