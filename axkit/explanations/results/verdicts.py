"""Verdicts and audits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from axkit.errors import InputError
from axkit.explanations.records.common import doubts
from axkit.explanations.records.verdicts import AuditRecord, VerdictRecord
from axkit.explanations.results.explanations import Explanations
from axkit.explanations.wording.audits import describe_audit, summarise_audits
from axkit.explanations.wording.verdicts import describe_verdict
from axkit.files import PathLike


class Verdict(VerdictRecord):
    """Whether a set of variables suffices for one prediction. ``print`` it to read it.

    Attributes
    ----------
    target, prediction : indices
    scope, domain, budget, margin : what was asked
    caveat : the model's
    size : the number of variables in the set
    sufficient, minimal : True, False, or None if undecided. An insufficient set is not minimal.
    worst_margin : the least lead over any other class that the free variables can force. It is a lower
        bound unless the model is linear in the variables.
    counterexample : if not sufficient, an input that agrees with the set and leaves a lead of at most
        `margin`: a sparse feature matrix, in the domains edges and nodes an adjacency matrix, or at head
        scope a gate vector; else None
    removed : in those two domains, the edges (k x 2) or nodes (k) that the counterexample deletes
    flips : whether the counterexample changes the predicted class
    """

    def draw(self, path: PathLike | None = None) -> Any:
        """A Matplotlib figure of a refuted set with its counterexample, saved as in `Explanation.draw`."""
        from axkit.explanations.display.drawings import draw  # needs the report extra

        if (witness := self.witness) is None or witness.claim is None:
            raise InputError("only a refuted verdict has a counterexample to draw")
        return draw(self.setting, self.target, witness.claim.rows, witness, role="claimed", path=path)

    def __str__(self) -> str:
        return describe_verdict(self)

    def __repr__(self) -> str:
        figures = (
            f"sufficient={self.sufficient}, minimal={self.minimal}, worst_margin={self.worst_margin:.3g}"
        )
        return self._repr("Verdict on", figures)


class Audit(AuditRecord):
    """One claimed explanation, and what would make it a proof. ``print`` it to read it.

    Attributes
    ----------
    verdict : on the claimed set; it names the target, scope and domain
    prefix : how many of the best-ranked variables suffice; None if all of them are not proved to
    repair : what to add to make the set sufficient; None if no set is proved to be
    trim : what can then be dropped from the claimed set, which leaves a minimal explanation
    decided : whether the prefix is proved shortest and the result minimal. For a linear model it also says
        that no repair is smaller, and after it no trim larger.
    """

    def __str__(self) -> str:
        return describe_audit(self)

    def __repr__(self) -> str:
        add, drop = (None if rows is None else len(rows) for rows in (self.repair, self.trim))
        figures = f"sufficient={self.verdict.sufficient}, prefix={self.prefix}, add {add}, drop {drop}"
        return self.verdict._repr("Audit of", figures)


@dataclass(frozen=True, eq=False, repr=False)
class Audits:
    """Audits by target: ``audits[node]``. ``print`` it for a summary.

    `repaired` holds the explanations after repair and trim, for the targets that have a repair.
    """

    repaired: Explanations
    _by_target: dict[int, Audit]

    def __getitem__(self, target: int) -> Audit:
        return self._by_target[target]

    def __iter__(self) -> Iterator[Audit]:
        return iter(self._by_target.values())

    def __len__(self) -> int:
        return len(self._by_target)

    def __str__(self) -> str:
        return summarise_audits(list(self), self.repaired)

    def __repr__(self) -> str:
        return (
            f"<Audits of {len(self):,} targets, {sum(bool(each.verdict) for each in self):,} sufficient, "
            f"scope {self.repaired.scope}, domain {self.repaired.domain}"
            f"{doubts(self.repaired.student_of, self.repaired.caveat)}>"
        )
