"""The questions that may be asked of a torch module as well as of a frozen model."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from axkit.explanations.asking import auditing, explaining, verifying

Rest = ParamSpec("Rest")
Result = TypeVar("Result")


def _taking_modules(
    ask: Callable[Concatenate[Any, Any, Rest], Result],
) -> Callable[Concatenate[Any, Any, Rest], Result]:
    """A module is frozen at every call, as it may have changed. If that is refused, it is run."""

    @wraps(ask)
    def asking(model: Any, graph: Any, *others: Rest.args, **options: Rest.kwargs) -> Result:
        if hasattr(model, "state_dict"):
            from axkit.pyg.running import model_of

            model = model_of(model, graph)
        return ask(model, graph, *others, **options)

    return asking


audit = _taking_modules(auditing.audit)
explain = _taking_modules(explaining.explain)
verify = _taking_modules(verifying.verify)
