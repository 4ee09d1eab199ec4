"""``axkit rationales``."""

from axkit.cli.common import AsJson, DataPath, ModelPath, Nodes, Output, chosen_targets, load_both, show
from axkit.errors import InputError


def rationales(
    model: ModelPath, data: DataPath, output: Output, nodes: Nodes = None, as_json: AsJson = False
) -> None:
    """Write the nodes that SGR itself selects in each graph, for axkit verify to check.

    The CSV file has the columns target,node,feature,score, with a graph's highest score first.
    """
    from axkit.data.tables.csv_files import write_table
    from axkit.text import counted

    fitted, collection = load_both(model, data)
    if not (hasattr(fitted, "rationales") and hasattr(fitted, "node_scores")):
        raise InputError(f"only an sgr model selects a rationale, and this is {fitted.kind}", model)
    graphs = chosen_targets(collection, nodes)
    chosen = collection.subset(graphs)
    rows: list[tuple[str, object, None, str | None]] = []
    for id_, scores, kept in zip(
        chosen.ids, fitted.node_scores(chosen), fitted.rationales(chosen), strict=True
    ):
        rows += [(id_, node, None, f"{scores[node]:.6g}") for node in kept]
        if not len(kept):
            rows.append((id_, None, None, None))
    write_table(output, ["target", "node", "feature", "score"], rows)
    size = sum(node is not None for _, node, _, _ in rows) / len(graphs)
    alpha = fitted.options()["alpha"]
    text = (
        f"Wrote {counted(len(graphs), 'rationale')} to {output}: the {alpha * 100:g}% of nodes with the "
        f"highest scores, {size:,.1f} a graph.\n"
        "They are the model's claim; axkit verify proves or refutes each."
    ) + f"\n{fitted.caveat}" * bool(fitted.caveat)
    show(text, {"graphs": len(graphs), "alpha": alpha, "mean_size": size, "caveat": fitted.caveat}, as_json)


COMMANDS = [rationales]
