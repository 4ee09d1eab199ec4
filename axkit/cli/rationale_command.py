"""``axkit rationales``."""

from axkit.cli.common import AsJson, DataPath, ModelPath, Nodes, Output, chosen_targets, load_both, show
from axkit.errors import InputError


def rationales(
    model: ModelPath, data: DataPath, output: Output, nodes: Nodes = None, as_json: AsJson = False
) -> None:
    """Write the nodes that SGR itself selects in each graph, for axkit verify to check.

    The CSV file has the columns target,node,feature,score, with a graph's highest score first.
    """
    fitted, collection = load_both(model, data)
    if not hasattr(fitted, "rationales"):
        raise InputError(f"only an sgr model selects a rationale, and this is {fitted.kind}", model)
    from axkit.neural.sgr.rationales import write_rationales

    show(*write_rationales(fitted, collection.subset(chosen_targets(collection, nodes)), output), as_json)
