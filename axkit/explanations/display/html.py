"""Explanations as a section of a page: each drawn, put in words and verified anew."""

from collections.abc import Iterable
from typing import Any

from axkit.drawing.page import rendered
from axkit.drawing.pictures import data_uri
from axkit.explanations.display.drawings import draw
from axkit.explanations.judging import judge
from axkit.explanations.wording.explanations import describe
from axkit.problems.setting import Setting
from axsolve.fixed_sets import FixedSet


def explanations_section(
    setting: Setting, sets: Iterable[tuple[int, FixedSet]], seconds: float | None = None
) -> str:
    """`sets` are targets with their explanations; `seconds` limits the verification of each."""
    cases = [_case(setting, target, found, seconds) for target, found in sets]
    return rendered("explanations/display/section.html", setting=setting, cases=cases) if cases else ""


def _case(setting: Setting, target: int, found: FixedSet, seconds: float | None) -> dict[str, Any]:
    heading, *lines = describe(setting, target, found).splitlines()
    in_detail = describe(setting, target, found, detail=True).splitlines()[1:]
    figures = setting.model.figures(setting.graph, target)
    return {
        "heading": heading,
        "lines": lines,
        "detail": [line for line in in_detail if line not in lines],
        "picture": data_uri(draw(setting, target, found)),
        "figures": {title: data_uri(figure) for title, figure in figures.items()},
        "verdict": None if found.size < 0 else judge(setting, target, found.members(), seconds)[0],
    }
