"""``axkit demo``: the main job on bundled data."""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")] = Path(
        "axkit-demo"
    ),
) -> None:
    """Train, explain, verify and write rules on bundled data."""
    import numpy as np

    from axkit import SGC, explain, extract_rules, load_graph, verify, verify_all, why_not
    from axkit.cli.model_commands import accuracies
    from axkit.data.loading import DEMO_DATA
    from axkit.explanations.wording.explanations import summarise_explanations
    from axkit.explanations.wording.verdicts import Tally
    from axkit.files import naming, read_text, write_text
    from axkit.problems.posing import pose

    with naming(output):
        (output / "data").mkdir(parents=True, exist_ok=True)
    for table in DEMO_DATA.glob("*.csv"):
        write_text(output / "data" / table.name, read_text(table))

    graph = load_graph(DEMO_DATA)
    model = SGC.fit(graph)
    model.save(output / "model.npz")
    _step("1. Train: which package of Python's standard library is a module in?")
    print(f"Modules are nodes, imports are edges, identifiers are features.\n{graph!r}")
    print(*accuracies(model, graph, model.predict(graph))[0])

    _step("2. Explain every module")
    explanations = explain(model, graph)
    explanations.save(output / "explanations.npz")
    test = graph.split.test
    example = explanations[test[np.argsort(explanations.sizes[test], kind="stable")[len(test) // 2]]]
    print(summarise_explanations(explanations))
    print(f"\nA test module whose explanation is of median size:\n{example}")

    _step("3. Verify them all")
    tally = Tally(pose(model, graph))
    for verdict in verify_all(model, graph, explanations):
        tally.add(verdict)
    print(tally)

    _step("4. Refute a plausible explanation: all of the module's own identifiers")
    for node in [example.target, *test]:
        own = [(node, feature) for feature in graph.features[[node]].indices]
        if (verdict := verify(model, graph, node, own)).flips:
            break
    print(verdict)

    _step("5. Prove a subgraph: which imports must stay, whichever others are deleted?")
    for node in test[np.argsort(np.diff(graph.adjacency.indptr)[test], kind="stable")]:
        if verify(model, graph, node, [], domain="edges").flips:
            break
    print("The test module with the fewest imports that needs some:")
    print(explain(model, graph, [node], domain="edges")[node])
    print(f"\nThe fewest deletions that change its class:\n{why_not(model, graph, node, domain='edges')}")

    _step("6. Extract the rules of AXSGC, which say what the explanations have in common")
    reasons = extract_rules(model, graph, "axsgc")
    reasons.save(output / "axsgc.dnf")
    print(*reasons.score(graph, model).headline(), sep="\n")

    _step("7. Extract rules that run without the model")
    rules = extract_rules(model, graph, max_rules=24).as_ordered()
    rules.save(output / "rules.dnf")
    print(rules)
    print(f"\nWrote data/, model.npz, explanations.npz, axsgc.dnf and rules.dnf to {output}")


def _step(title: str) -> None:
    print(f"\n{title}\n{'-' * len(title)}", flush=True)
