"""What every result about one prediction says."""

from functools import cached_property
from typing import Any

from axkit.arrays import Ints
from axkit.problems.setting import Setting
from axkit.problems.witness import Witness


def doubts(student_of: str | None, caveat: str) -> str:
    """How the repr of a result ends if its model is a student, or has a caveat."""
    return ", of a student" * bool(student_of) + f". {caveat}" * bool(caveat)


class About:
    """The target and its class, and what was asked."""

    def __init__(self, setting: Setting, target: int) -> None:
        self.setting, self.target, self.prediction = setting, int(target), int(setting.predictions[target])
        self.scope, self.domain, self.margin = setting.scope, setting.domain, setting.margin
        self.budget, self.caveat = setting.domain.budget, setting.model.caveat

    def _repr(self, subject: str, figures: str) -> str:
        ending = doubts(self.setting.model.student_of, self.caveat)
        return f"<{subject} {self.target}: {figures}, scope {self.scope}, domain {self.domain}{ending}>"


class Witnessed(About):
    """A record that may hold a change which ends the prediction."""

    @cached_property
    def witness(self) -> Witness | None:
        """A record sets it, or finds it when asked."""
        return None

    @property
    def counterexample(self) -> Any:
        """The whole changed input that ends the prediction, or None."""
        return self.witness and self.witness.counterexample

    @property
    def removed(self) -> Ints | None:
        """The edges or nodes that the counterexample deletes, where those are the variables."""
        return self.witness.removed if self.witness else None
