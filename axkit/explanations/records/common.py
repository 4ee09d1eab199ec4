"""What every result about one prediction says."""

from axkit.problems.setting import Setting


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
