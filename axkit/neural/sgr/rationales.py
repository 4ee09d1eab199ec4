"""SGR's own rationales as a file of claims."""

from typing import Any

from axkit.data.collection import GraphCollection
from axkit.data.tables.csv_files import write_table
from axkit.files import PathLike
from axkit.text import counted


def write_rationales(model: Any, chosen: GraphCollection, output: PathLike) -> tuple[str, dict[str, Any]]:
    """Write each graph's nodes, the highest score first, and say so in words and as JSON."""
    rows: list[tuple[str, object, None, str | None]] = []
    for id_, scores, kept in zip(
        chosen.ids, model.node_scores(chosen), model.rationales(chosen), strict=True
    ):
        rows += [(id_, node, None, f"{scores[node]:.6g}") for node in kept]
        if not len(kept):
            rows.append((id_, None, None, None))
    write_table(output, ["target", "node", "feature", "score"], rows)
    size = sum(node is not None for _, node, _, _ in rows) / len(chosen)
    alpha = model.alpha
    text = (
        f"Wrote {counted(len(chosen), 'rationale')} to {output}: the {alpha * 100:g}% of nodes with the "
        f"highest scores, {size:,.1f} a graph.\n"
        "They are the model's claim; axkit verify proves or refutes each."
    ) + f"\n{model.caveat}" * bool(model.caveat)
    return text, {"graphs": len(chosen), "alpha": alpha, "mean_size": size, "caveat": model.caveat}
