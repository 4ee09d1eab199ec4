"""One way in to distillation, for every kind of teacher."""

import os
from pathlib import Path
from typing import Any

from axkit.arrays import Floats, Ints, check_seed
from axkit.data.converters.from_pyg import as_array
from axkit.data.given import as_graph
from axkit.data.graph import Graph
from axkit.errors import InputError, some
from axkit.models.base import Model
from axkit.models.distillation import fit_student
from axkit.models.performance import with_caveat
from axkit.models.sgc import SGC, checked_hops
from axkit.models.teachers import as_logits, scores_in, teacher_table


def distill(
    teacher: Any, graph: Any, *, hops: int = 2, name: str | None = None, seed: int = 0, **arguments: Any
) -> SGC:
    """An SGC fitted to a teacher's logits. What is proved of this student is not proved of the teacher.

    A fifth of the nodes are held out: nothing is fitted or chosen on the teacher's answers there, nor on any
    label. ``student.notes["teacher"]`` has the `agreement` on all nodes and the `held_out_agreement`, and
    ``student.teacher_differs(graph)`` lists the nodes where the two disagree. Explanations flag those. A
    student that is no better than the majority class, by its teacher or by the labels, has a `caveat`.

    Parameters
    ----------
    teacher : a torch module; an axkit model; a nodes x classes array or tensor; or a DataFrame or CSV file
        with ``id`` and a column per class. Scores may be logits, log-probabilities or probabilities. A single
        column scores the second of two classes.
    graph : an axkit.Graph or a PyG Data
    name : what results call the teacher
    seed : chooses the held-out nodes
    arguments : go to a module's ``forward``, as in `from_pyg`
    """
    data, graph = graph, as_graph(graph)
    if not isinstance(graph, Graph):
        hint = (
            "; for whole graphs, axkit.from_pyg freezes a module, and axkit.explain runs one that it refuses"
            * (getattr(graph, "noun", "") == "graph")
        )
        hint += "; heterogeneous data are not supported" * hasattr(graph, "edge_types")
        raise InputError(f"distillation is for the nodes of one graph, got {type(graph).__name__}{hint}")
    if not isinstance(name, str | None):
        raise InputError(f"name must be text, got {type(name).__name__}")
    check_seed(seed)
    if graph.n_nodes < 3:
        raise InputError("distillation needs at least three nodes", graph.name)
    checked_hops(hops)
    logits, classes, own = _lesson(teacher, data, graph, arguments)
    student = fit_student(
        graph, logits, classes, hops=hops, seed=seed, student_of=name or _title(teacher), **own
    )
    if not student.caveat and isinstance(teacher, Model) and teacher.caveat:
        return with_caveat(student, "This model imitates one that is no better than the majority class.")
    return student


def _title(teacher: Any) -> str:
    if isinstance(teacher, str | os.PathLike):
        return Path(teacher).name
    return type(teacher).__name__ if isinstance(teacher, Model) or callable(teacher) else "(given as scores)"


def _lesson(
    teacher: Any, data: Any, graph: Graph, arguments: dict[str, Any]
) -> tuple[Floats, Ints, dict[str, Any]]:
    """The teacher's logits, its classes, and the options that the student inherits."""
    if arguments and not hasattr(teacher, "state_dict"):
        raise InputError(
            f"distill has no option {some(arguments)}; only a torch module takes further arguments"
        )
    if isinstance(teacher, Model):
        logits, classes = teacher.classify(teacher.bind(graph))
        return logits, classes, {"class_names": teacher.class_names, "binarize": teacher.binarize}
    options = {}
    if isinstance(teacher, str | os.PathLike) or hasattr(teacher, "columns"):
        scores, options["class_names"] = scores_in(teacher_table(teacher, graph), graph)
    elif hasattr(teacher, "state_dict"):  # only this kind of teacher needs torch
        from axkit.pyg.calling import module_scores

        scores = module_scores(teacher, data, **arguments)
    else:
        scores = as_array(teacher) if hasattr(teacher, "detach") else teacher
    return *as_logits(scores, graph), options
