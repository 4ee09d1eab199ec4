"""What calibration did, in words and as JSON."""

from typing import Any

import numpy as np

from axkit.data.graph import Graph
from axkit.models.base import Model
from axkit.neural.scar.calibration import PrototypePull
from axkit.text import counted, first_few, plain


def guard_report(model: Model, graph: Graph) -> tuple[str, dict[str, Any]]:
    """Why a calibrated model's labels are its backbone's: by proof, or by the guard."""
    assert isinstance(model.calibration, PrototypePull)
    proved, ids = model.calibration.keeps_labels, [graph.ids[node] for node in model.guarded(graph)]
    if proved:
        line = "Proved from the weights: the calibrated scores give the model's own label on any input."
    else:
        saved = f"{counted(len(ids), 'node')} here" + f": {first_few(list(map(plain, ids)), 10)}" * bool(ids)
        line = f"A guard keeps every label that calibration would change. It saved {saved}."
    return line, {"labels_proved": proved, "guarded": ids}


def scar_report(model: Model, graph: Graph) -> tuple[list[str], dict[str, Any]]:
    """Lines and figures about a model that SCAR calibrated on this graph."""
    facts = model.notes["scar"]
    decay, kept, errors = facts["last_decay"], facts["kept"], facts["validation_ece"]
    (rival,) = errors.keys() - {kept}
    flips = int(np.sum(model.probabilities(graph).argmax(axis=1) != model.predict(graph)))
    guard, guard_facts = guard_report(model, graph)
    lines = [
        f"SCAR chose on validation nodes: last-layer decay {'as usual' if decay is None else f'{decay:g}'}, "
        f"pull {facts['alpha']:.2g} next to training nodes and {facts['beta']:.2g} elsewhere",
        f"Kept {kept}: its ECE on validation nodes is {errors[kept]:.1%}, against {errors[rival]:.1%} "
        f"for {rival}",
        f"  {facts['part'] + ' nodes':20}    ECE    NLL  Brier  accuracy",
        *(
            f"  {name:20} {row['ece']:6.1%} {row['nll']:6.3f} {row['brier']:6.3f} {row['accuracy']:9.1%}"
            for name, row in facts["figures"].items()
        ),
        "  (ECE is the expected calibration error, NLL the negative log-likelihood; lower is better.)",
        f"Label flips on all nodes: {facts['retraining_flips']:,} from retraining, {flips:,} from the pull",
        guard,
    ]
    return lines, {"scar": facts | {"pull_flips": flips} | guard_facts}
