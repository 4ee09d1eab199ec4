"""``axkit rationales``."""

from axkit.cli.common import (
    AsJson,
    DataPath,
    ModelPath,
    Nodes,
    Output,
    TimeLimit,
    chosen_targets,
    load_both,
    show,
)
from axkit.errors import InputError


def rationales(
    model: ModelPath,
    data: DataPath,
    output: Output,
    nodes: Nodes = None,
    time_limit: TimeLimit = None,
    as_json: AsJson = False,
) -> None:
    """Write the nodes that SGR itself selects in each graph, and say how often they suffice.

    The CSV file has the columns target,node,feature,score,graph_key, with a graph's highest score first.
    Each check gets 1 second by default.
    """
    fitted, collection = load_both(model, data)
    if not hasattr(fitted, "rationales"):
        raise InputError(f"only an sgr model selects a rationale, and this is {fitted.kind}", model)
    from axkit.neural.sgr.rationales import write_rationales
    from axkit.problems.arguments import SEARCH_SECONDS, as_seconds

    chosen = collection.subset(chosen_targets(collection, nodes))
    show(*write_rationales(fitted, chosen, output, as_seconds(time_limit, SEARCH_SECONDS)), as_json)
