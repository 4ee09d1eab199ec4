"""What adaptation did, in words and as JSON."""

from collections import Counter
from typing import Any

from axkit.data.graph import Graph
from axkit.explanations.asking.comparing import Changes
from axkit.models.base import Model
from axkit.text import counted, first_few, plain

_FATES = {
    "holding": "proved still sufficient",
    "refuted": "no longer sufficient",
    "undecided": "undecided",
    "reclassified": "of a class that changed",
}


def adaptation_report(model: Model, graph: Graph, changes: Changes) -> tuple[list[str], dict[str, Any]]:
    """Lines and figures about an adapted model. The figures list every node that the lines cut short."""
    facts, names = model.notes["adaptation"], model.class_names
    changed = [
        {"id": graph.ids[node], "before": names[changes.before[node]], "after": names[changes.after[node]]}
        for node in changes.changed
    ]
    fates = {fate: [graph.ids[node] for node in getattr(changes, fate)] for fate in _FATES}
    lines = [
        f"Matcha over --base {facts['base']}: {counted(facts['steps'], 'step')} "
        f"of size {facts['learning_rate']:g}, "
        f"clustering (PIC) loss {facts['loss_before']:.3f} -> {facts['loss_after']:.3f}",
        "  hop    " + "".join(f" {hop:6}" for hop in range(model.hops + 1)),
        *(
            f"  {when:7}" + "".join(f" {weight:+6.2f}" for weight in facts[f"hop_weights_{when}"])
            for when in ("before", "after")
        ),
        f"Changed: {len(changed):,} of {counted(graph.n_nodes, 'prediction')}"
        + _listed([each["id"] for each in changed]),
    ]
    if moves := Counter(f"{plain(each['before'])} -> {plain(each['after'])}" for each in changed):
        lines.append("  " + first_few([f"{move} x{count:,}" for move, count in moves.most_common()], 4))
    if total := sum(map(len, fates.values())):
        lines.append(
            f"Earlier explanations of {counted(total, 'sampled node')} "
            f"(scope {model.scope}, domain {changes.domain}):"
        )
        lines += [f"  {len(ids):,} {_FATES[fate]}{_listed(ids)}" for fate, ids in fates.items() if ids]
    explanations = fates | {"scope": model.scope, "domain": str(changes.domain)}
    return lines, facts | {"changed": changed, "explanations": explanations}


def _listed(ids: list[str]) -> str:
    return f" (ids {first_few(list(map(plain, ids)), 5)})" if ids else ""
