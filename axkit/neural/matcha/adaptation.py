"""Matcha: retune a GPR-GNN's hop weights on an unlabelled graph."""

import numpy as np

from axkit.data.given import as_graph
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.extras import require_torch
from axkit.models.base import Model
from axkit.models.performance import judged
from axkit.neural.matcha.frozen import GPR

#: Per base method, the step size and the number of steps, fixed on validation graphs by benchmarks/matcha.py.
SCHEDULES = {"erm": (1.0, 30), "t3a": (1.0, 30), "tent": (1.0, 30)}
_MOST_GROWTH = 1000  # of the hop weights. The loss is bounded, so it cannot show that a run has diverged.


def adapt(
    model: Model,
    graph: Graph,
    *,
    base: str = "tent",
    steps: int | None = None,
    learning_rate: float | None = None,
    device: str = "auto",
) -> Model:
    """A GPR-GNN adapted to a graph whose structure differs from the one it was trained on.

    The hop weights take plain gradient steps on the PIC loss. Nothing is random, and labels only decide the
    `caveat`. An adapted model starts again from its trained weights, so adaptations never pile up. A gain is
    not promised, and proofs cover the frozen result, not another adaptation on other input.

    Parameters
    ----------
    model : from ``train(graph, "gpr")``
    base : what supplies the predictions: "tent", which also follows a shift of the features, "erm" (the model
        itself) or "t3a". With ``steps=0`` it runs alone.
    steps, learning_rate : by default those that suited the base method on validation graphs
    """
    require_torch()
    from axkit.neural.matcha.adapter import descended
    from axkit.neural.training.options import check_options, defaults_of

    if not isinstance(model, GPR):
        kind = getattr(model, "kind", type(model).__name__)
        raise InputError(
            f"only a gpr model can be adapted, and this one is {kind}; train one with --model gpr"
        )
    if not isinstance(graph := as_graph(graph), Graph) or not graph.n_nodes:
        raise InputError(f"adaptation needs one graph with nodes, got {graph!r:.80}")
    if not isinstance(base, str) or base not in SCHEDULES:
        raise InputError(f"unknown base method {base!r}; expected one of {', '.join(SCHEDULES)}")
    check_options("adapt", {"steps": steps, "learning_rate": learning_rate}, defaults_of(adapt))
    usual_rate, usual_steps = SCHEDULES[base]
    rate, steps = float(learning_rate or usual_rate), int(usual_steps if steps is None else steps)
    adapted, first_loss, last_loss = descended(model, graph, base, steps, rate, device)
    size, limit = np.abs(adapted.hop_weights).max(), _MOST_GROWTH * np.abs(model.source.hop_weights).max()
    if size > limit or not np.isfinite([first_loss, last_loss]).all():
        raise InputError(
            f"the run diverged: hop weights reach {size:.3g} and the loss is {last_loss:.3g}; "
            "lower the learning rate or scale the features down"
        )
    facts = {
        "base": base,
        "steps": steps,
        "learning_rate": rate,
        "hop_weights_before": model.source.hop_weights.tolist(),
        "hop_weights_after": adapted.hop_weights.tolist(),
        "loss_before": first_loss,
        "loss_after": last_loss,
    }
    return judged(adapted.replace(notes=model.notes | {"adaptation": facts}), graph)
