"""Explanations as a section of a page: each drawn, put in words and verified anew."""

from collections.abc import Iterable, Mapping
from typing import Any

from axkit.drawing.page import rendered
from axkit.drawing.pictures import data_uri
from axkit.explanations.display.drawings import draw
from axkit.explanations.judging import judge
from axkit.explanations.records.answers import FindingRecord
from axkit.explanations.wording.answers import describe_contrast
from axkit.explanations.wording.explanations import describe
from axkit.problems.setting import Setting
from axsolve.fixed_sets import FixedSet

_MOST_DETAIL = 100  # lines


def explanations_section(
    setting: Setting,
    sets: Iterable[tuple[int, FixedSet]],
    seconds: float | None = None,
    contrasts: Mapping[int, FindingRecord] | None = None,
) -> str:
    """`sets` are targets with their explanations; `seconds` limits the verification of each.

    `contrasts` has, for some targets, a change that ends the prediction.
    """
    cases = [_case(setting, target, found, seconds, (contrasts or {}).get(target)) for target, found in sets]
    return rendered("explanations/display/section.html", setting=setting, cases=cases) if cases else ""


def _case(
    setting: Setting, target: int, found: FixedSet, seconds: float | None, contrast: FindingRecord | None
) -> dict[str, Any]:
    heading, *lines = describe(setting, target, found).splitlines()
    in_detail = describe(setting, target, found, detail=True).splitlines()[1:]
    if len(detail := [line for line in in_detail if line not in lines]) > _MOST_DETAIL:
        detail[_MOST_DETAIL - 1 :] = [f"  and {len(detail) - _MOST_DETAIL + 1:,} more lines"]
    against = [] if contrast is None else describe_contrast(contrast).splitlines()[1:]
    figures = setting.model.figures(setting.graph, target)
    with setting.within_limits(target):
        members = found.members()
    return {
        "heading": heading,
        "lines": lines,
        "detail": detail,
        "contrast": [line for line in against if line.startswith(" ") or line not in lines],
        "picture": data_uri(draw(setting, target, members, contrast.witness if contrast else None)),
        "figures": {title: data_uri(figure) for title, figure in figures.items()},
        "verdict": None if found.size < 0 else judge(setting, target, members, seconds)[0],
    }
