"""A rule set as a section of a page: its figures, its curve and a table that can be searched."""

from typing import Any

from axkit.drawing.page import rendered
from axkit.drawing.pictures import BLUE, INK, Figure, data_uri
from axkit.rules.language.classifier import Classifier
from axkit.rules.pictures import examples
from axkit.rules.scoring.results import MEANINGS, Score, percent
from axkit.text import brief


def _fidelity_curve(score: Score) -> Figure:
    """What each budget buys."""
    figure = Figure(figsize=(5.2, 2.5), layout="constrained")
    axes = figure.subplots()
    sizes = [point.terms if score.by_terms else point.rules for point in score.curve]
    shares = [100 * getattr(point, score.measure) for point in score.curve]
    axes.plot(sizes, shares, "o-", color=BLUE)
    for size, share in zip(sizes, shares, strict=True):
        axes.annotate(
            f"{share:.0f}", (size, share), (0, 6), textcoords="offset points", ha="center", fontsize=8
        )
    axes.axhline(100 * score.majority, color=INK, linestyle=":", linewidth=1, label="majority class")
    measure = score.measure + " on AXp predicates" * (score.kind == "axsgc")
    axes.set(xlabel="terms" if score.by_terms else "rules", ylim=(0, 112), yticks=range(0, 101, 25))
    axes.locator_params("x", integer=True)
    axes.set_title(f"Size and {measure} (%)", fontsize=10)
    axes.legend(loc="lower right", frameon=False, fontsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def rules_section(rules: Classifier, score: Score | None, data: Any = None) -> str:
    """With their `data`, rules for whole graphs each get an example."""
    scores = [None] * len(rules) if score is None else score.rules
    classes = dict(zip(rules.header.class_names, brief(rules.header.class_names), strict=True))
    rows = [
        {
            "place": place,
            "rule": rule,
            "class": classes[rule.class_name],
            "parts": list(map(str, getattr(rule, "conditions", ()))) or [str(rule)],
            "score": measured,
        }
        for place, (rule, measured) in enumerate(zip(rules, scores, strict=True))
    ]
    if score and not rules.ordered:
        rows.sort(key=lambda row: (row["class"], -row["score"].support))
    curve = _fidelity_curve(score) if score and len(score.curve) > 1 and not score.is_trivial else None
    return rendered(
        "rules/section.html",
        rules=rules,
        score=score,
        rows=rows,
        examples=examples(rules, data, score) if data is not None and rules.header.noun == "graph" else {},
        brief=classes,
        doubts=score.doubts if score else list(filter(None, [rules.header.caveat])),
        curve=curve and data_uri(curve),
        meanings=MEANINGS,
        percent=percent,
    )
