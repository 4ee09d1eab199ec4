"""One self-contained HTML page about a model, its rules and some of its explanations."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from axkit import __version__
from axkit.arrays import Ints
from axkit.drawing.pictures import data_uri
from axkit.errors import InputError
from axkit.explanations.abduction import explain
from axkit.explanations.explanations import Explanation, Explanations
from axkit.explanations.summaries import summarise_explanations
from axkit.explanations.verification import verify
from axkit.explanations.wording import student_note
from axkit.files import PathLike, write_text
from axkit.models.base import Model, checked_model
from axkit.problems.domains import Domain
from axkit.report.charts import fidelity_curve, hop_weight_bars
from axkit.report.drawings import draw
from axkit.rules.extraction import extract_rules
from axkit.rules.ruleset import RuleSet, checked_rules
from axkit.rules.scores import MEANINGS, Score, percent
from axkit.text import brief

try:
    from jinja2 import Environment, PackageLoader, StrictUndefined
except ImportError as error:
    raise InputError("a report needs Jinja; install axkit with its report extra") from error

MAX_NODES = 100
_USUAL_NODES = 4

_TEMPLATES = Environment(
    loader=PackageLoader("axkit.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["percent"] = percent
_TEMPLATES.globals["meanings"] = MEANINGS


class Report:
    """A page that needs no network. It shows itself in a notebook; `save` writes it and `html` holds it."""

    def __init__(self, title: str, **sections: Any) -> None:
        self.title = title
        empty: dict[str, Any] = {"caveat": "", "facts": [], "rule_sets": [], "cases": [], "figures": []}
        self.html = _TEMPLATES.get_template("page.html").render(
            empty | sections, title=title, version=__version__
        )

    def save(self, path: PathLike) -> None:
        write_text(path, self.html)

    def _repr_html_(self) -> str:
        # In a frame, the page's style and script cannot touch the notebook's.
        frame = 'sandbox="allow-scripts" style="width:100%;height:640px;border:0"'
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report: {self.title}, {len(self.html) // 1000:,} kB>"


def make_report(
    model: Model,
    graph: Any,
    *,
    nodes: Any = None,
    rules: RuleSet | Sequence[RuleSet] | None = None,
    domain: str | Domain = "present",
    margin: float | None = None,
    time_limit: float | None = None,
) -> Report:
    """A page with the model's rules, and some explanations drawn and verified.

    Parameters
    ----------
    nodes : the targets to draw, at most 100; by default a test target from each of the four largest classes
    rules : one rule set or several; by default those of `extract_rules`
    domain, margin, time_limit : as in `explain`
    """
    lowering = checked_model(model).lower(graph, domain, margin)
    targets = _examples(graph, lowering.predictions) if nodes is None else graph.targets(nodes)
    if len(targets) > MAX_NODES:
        raise InputError(f"a report draws at most {MAX_NODES} {graph.noun}s, got {len(targets):,}")
    explanations = explain(model, graph, targets, domain=domain, margin=margin, time_limit=time_limit)
    cases = [_case(explanation, time_limit) for explanation in explanations]
    if rules is None:
        rules = extract_rules(model, graph, domain=domain, margin=margin).as_ordered()  # the shorter form
    rule_sets = list(map(checked_rules, rules if isinstance(rules, list | tuple) else [rules]))
    return Report(
        f"{model.title or type(model).__name__} on {'/'.join(Path(graph.name).parts[-2:])}",
        caveat=model.caveat,
        facts=[
            repr(model)[1:-1].removesuffix(f". {model.caveat}"),
            repr(graph)[1:-1],
            *student_note(lowering, targets),
        ],
        rule_sets=[_rule_set(each, _score(each, model, graph)) for each in rule_sets],
        cases=cases,
        figures=list(_model_figures(model)),
    )


def _examples(graph: Any, predictions: Ints) -> Ints:
    pool = graph.split.test if len(graph.split.test) else graph.targets()
    _, first, counts = np.unique(predictions[pool], return_index=True, return_counts=True)
    return pool[first[np.argsort(-counts, kind="stable")[:_USUAL_NODES]]]


def _score(rules: RuleSet, model: Model, graph: Any) -> Score | None:
    """The score from extraction, which has the refitted curve, if it is of this model and graph."""
    seen = rules.header.seen.mask(graph) if rules.header.seen else None
    if seen is not None and seen.all():
        return None  # nothing is held out
    same = (
        rules.trial
        and rules.header.model == model.fingerprint
        and rules.trial.view.data.fingerprint == model.bind(graph).fingerprint
    )
    return (same and rules.held_out) or rules.score(graph, model)


def _rule_set(rules: RuleSet, score: Score | None) -> dict[str, Any]:
    scores = [None] * len(rules) if score is None else score.rules
    classes = dict(zip(rules.class_names, brief(rules.class_names), strict=True))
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
    curve = (
        data_uri(fidelity_curve(score)) if score and len(score.curve) > 1 and not score.is_trivial else None
    )
    doubts = score.doubts if score else list(filter(None, [rules.header.caveat]))
    return {"rules": rules, "score": score, "doubts": doubts, "curve": curve, "rows": rows, "brief": classes}


def _case(explanation: Explanation, time_limit: float | None = None) -> dict[str, Any]:
    """An explanation with its picture, and a verdict that is worked out anew."""
    lowering, target = explanation.lowering, explanation.target
    assert lowering is not None
    model, graph = lowering.model, lowering.graph
    heading, *lines = explanation.describe().splitlines()
    pictures = [data_uri(draw(explanation))]
    if model.kind == "tif":
        from axkit.report.tree_path import tree_path

        pictures.append(data_uri(tree_path(model, graph, target)))
    verdict = (
        None if explanation.size < 0 else verify(model, graph, target, explanation, time_limit=time_limit)
    )
    return {
        "heading": heading,
        "lines": lines,
        "detail": [line for line in explanation.describe(detail=True).splitlines()[1:] if line not in lines],
        "pictures": pictures,
        "explanation": explanation,
        "verdict": verdict,
    }


def _model_figures(model: Model) -> Iterator[tuple[str, str]]:
    if "scar" in model.notes:
        from axkit.neural.scar.pictures import scar_diagram

        yield "Reliability", data_uri(scar_diagram(model))
    layer = getattr(model, "layer", None) or getattr(model, "output", None)
    if adaptation := model.notes.get("adaptation"):
        weights = {f"{when} adaptation": adaptation[f"hop_weights_{when}"] for when in ("before", "after")}
        yield "Hop weights", data_uri(hop_weight_bars(weights))
    elif layer is not None and np.count_nonzero(layer.hop_weights) > 1:
        yield "Hop weights", data_uri(hop_weight_bars({"hop weights": layer.hop_weights.tolist()}))


def page_of(result: Any) -> Report | None:
    """The page that a notebook shows for a result; None if its model is not at hand."""
    if isinstance(result, RuleSet):
        return Report("Rules", rule_sets=[_rule_set(result, result.held_out)])
    if result.lowering is None:
        return None
    if isinstance(result, Explanations):
        cases = [_case(result[target]) for target in result.targets[:_USUAL_NODES]]
        return Report("Explanations", facts=summarise_explanations(result).splitlines(), cases=cases)
    return Report("Explanation", cases=[_case(result)])
