"""Checking explanations, axkit's own or anyone's."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.data.tables.csv_files import write_table
from axkit.errors import InputError
from axkit.explanations.claims import as_members, locate
from axkit.explanations.explanations import Explanation, Explanations, doubts
from axkit.explanations.preferences import as_seconds, one_target
from axkit.files import PathLike
from axkit.models.base import Model, checked_model
from axkit.problems.domains import Domain
from axkit.problems.lowering import Lowering, Posed
from axsolve.numerics.clock import deadline_after


class Verdict:
    """Whether a set of variables suffices for one prediction. ``print`` it to read it.

    Attributes
    ----------
    target, prediction : indices
    scope, domain, margin : what was asked
    caveat : the model's
    size : the number of variables in the set
    sufficient, minimal : True, False, or None if undecided. An insufficient set is not minimal.
    worst_margin : the least lead over any other class that the free variables can force. For a model with a
        ReLU it is a lower bound.
    counterexample : if not sufficient, a whole sparse feature matrix (at head scope, a gate vector) that
        agrees with the set and leaves a lead of at most `margin`; else None
    flips : whether the counterexample changes the predicted class
    """

    def __init__(
        self,
        lowering: Lowering,
        target: int,
        size: int,
        sufficient: bool | None,
        minimal: bool | None,
        worst_margin: float,
        witness: tuple[Ints, Floats] | None = None,
    ) -> None:
        self.target, self.prediction = int(target), int(lowering.predictions[target])
        self.scope, self.domain, self.margin = lowering.model.scope, lowering.domain, lowering.margin
        self.size, self.sufficient, self.minimal, self.worst_margin = size, sufficient, minimal, worst_margin
        self.caveat, self._lowering, self._witness = lowering.model.caveat, lowering, witness

    @cached_property
    def counterexample(self) -> Any:
        return None if self._witness is None else self._lowering.counterexample(*self._witness)

    @cached_property
    def flips(self) -> bool:
        changed = self.counterexample
        return changed is not None and self._lowering.outcome(self.target, changed)[1] != self.prediction

    def __bool__(self) -> bool:
        """True only for a proof of sufficiency."""
        return self.sufficient is True

    def __str__(self) -> str:
        from axkit.explanations.wording import describe_verdict

        return describe_verdict(self._lowering, self, self._witness)

    def __repr__(self) -> str:
        return (
            f"<Verdict on {self.target}: sufficient={self.sufficient}, minimal={self.minimal}, "
            f"worst_margin={self.worst_margin:.3g}, scope {self.scope}, domain {self.domain}"
            f"{doubts(self._lowering.model.student_of, self.caveat)}>"
        )


def spelled_out(problem: Posed, witness: Floats) -> tuple[Ints, Floats]:
    """The variables and a witness's values, followed by any absent pairs that it adds."""
    if (added := problem.system.added(witness)) is None:
        return problem.variables, witness
    return np.vstack([problem.variables, added]), np.append(witness, np.ones(len(added)))


def moves(problem: Posed, witness: tuple[Ints, Floats]) -> tuple[Ints, Floats, Floats]:
    """The variables that a spelled-out witness changes, with their old and new values."""
    (variables, new), old = witness, problem.system.intervals.value
    old = np.pad(old, (0, len(new) - len(old)))  # added pairs were absent
    return variables[new != old], old[new != old], new[new != old]


def write_changes(verdicts: Iterable[Verdict], path: PathLike) -> None:
    """Write the counterexamples among some verdicts as a table of ``target,node,feature,from,to``."""

    def rows() -> Iterator[tuple[str, str, str, float, float]]:
        for verdict in verdicts:
            if verdict._witness is None:
                continue
            lowering, target = verdict._lowering, verdict.target
            graph, names = lowering.graph, lowering.item_names(target)
            changes = (part.tolist() for part in moves(lowering.problem(target), verdict._witness))
            for (item, *feature), old, new in zip(*changes, strict=True):
                yield (
                    graph.ids[target],
                    names[item],
                    graph.feature_names[feature[0]] if feature else "",
                    old,
                    new,
                )

    write_table(path, ["target", "node", "feature", "from", "to"], rows())


def judge(lowering: Lowering, target: int, members: Ints, time_limit: float | None) -> Verdict:
    """The verdict on one set, from the target's system in full."""
    system, variables = problem = lowering.problem(target)
    fixed, idle = locate(variables, members)
    deadline = deadline_after(time_limit)
    sufficient, worst_margin, witness = system.check(fixed, deadline)
    if sufficient is False or (sufficient and idle):
        minimal: bool | None = False
    else:
        minimal = system.minimal(fixed, deadline) if sufficient else None
    refutation = None if witness is None else spelled_out(problem, witness)
    return Verdict(lowering, target, int(fixed.sum()) + idle, sufficient, minimal, worst_margin, refutation)


def verify(
    model: Model,
    graph: Any,
    node: int,
    pairs: Any,
    *,
    domain: str | Domain | None = None,
    margin: float | None = None,
    time_limit: float | None = None,
) -> Verdict:
    """Prove that fixing some pairs suffices for a node's prediction, or find an input that refutes it.

    The verdict covers the `domain` and nothing else; see `explain` for the terms. A pair that cannot move or
    cannot reach the node is harmless, but a set that holds one is not minimal.

    Parameters
    ----------
    pairs : k x 2 indices (node, feature); k indices where the variables are rows or gates; an Explanation;
        or a (nodes or 1) x (features or 1) mask or a PyG Explanation, whose positive entries are the set.
        One with an edge mask, or of another class, node or graph, is refused.
    domain, margin : an Explanation's own, else the defaults of `explain`
    time_limit : seconds of search, for models that need a search
    """
    own = pairs if isinstance(pairs, Explanation) else None
    as_seconds(time_limit, 0)
    if (
        own
        and domain is None
        and own.domain.arrays()
        and own.feature_names != getattr(graph, "feature_names", own.feature_names)
    ):
        raise InputError("that explanation's box is for columns in another order; pass the domain")
    lowering = checked_model(model).lower(graph, *question_of(own, domain, margin))
    target = one_target(graph, node)
    return judge(lowering, target, as_members(lowering, target, pairs), time_limit)


def question_of(
    own: Explanation | Explanations | None, domain: str | Domain | None, margin: float | None
) -> tuple[str | Domain, float | None]:
    usual = ("present", None) if own is None else (own.domain, own.margin)
    return usual[0] if domain is None else domain, usual[1] if margin is None else margin
