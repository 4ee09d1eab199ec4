"""Remake this gallery and its index: ``AXKIT_DATA=... python -m rules.make``, from the repository's root."""

from pathlib import Path

import axkit
from axkit.data.loading import DEMO_DATA
from axkit.files import write_text
from axkit.rules.language.header import KINDS
from axkit.rules.scoring.results import percent
from benchmarks.common import data_path

HERE = Path(__file__).parent
INTRODUCTION = """# Rule gallery

Rules for a two-hop SGC on binarised features, made with default settings. Start with Cora-ML or
Coauthor-CS, whose features are real words; Cora and CiteSeer have only numbers.
[docs/rules.md](../docs/rules.md) explains the files.

    AXKIT_DATA=/path/to/data python -m rules.make      # remakes every file here
    axkit apply rules/cora-ml-grounded.dnf /path/to/data/citation_full/cora_ml -o classes.csv --why

The DNF kinds are written as first-match lists, and for the demo data also as one formula per class
(`*-dnf.dnf`). `axsgc` files run only with the model they were made for. All figures are on the test split,
which the rules did not see. Size counts conditions, or a scorecard's terms. Fidelity is agreement with the
model, and accuracy with the labels.

| Data | File | Rules | Size | Fidelity | Majority class | Accuracy | Model's accuracy |
|---|---|---|---|---|---|---|---|
"""
CREDITS = """
Data: the demo graph is made from Python's standard library. Cora: McCallum, Nigam, Rennie and Seymore 2000.
CiteSeer: Giles, Bollacker and Lawrence 1998. Both: Sen et al. 2008, with the split of Yang, Cohen and
Salakhutdinov 2016. Cora-ML: Bojchevski and Günnemann 2018. Coauthor-CS: Shchur, Mumme, Bojchevski and
Günnemann 2018, from the Microsoft Academic Graph.
"""


def rows(name, path):
    graph = axkit.load_graph(path)
    model = axkit.SGC.fit(graph, binarize=not graph.is_boolean)
    for kind in KINDS:
        rules, stem = axkit.extract_rules(model, graph, kind), f"{name.lower()}-{kind}"
        if kind != "scorecard":
            if path == DEMO_DATA:
                rules.save(HERE / f"{stem}-dnf.dnf")
            rules = rules.as_ordered()
        rules.save(HERE / f"{stem}.dnf")
        score = rules.held_out
        fidelity = percent(score.fidelity) + f" ({percent(score.raw_fidelity)} on raw data)" * (
            kind == "axsgc"
        )
        others = map(percent, (score.majority, score.accuracy, score.model_accuracy))
        row = " | ".join([name, f"[{kind}]({stem}.dnf)", str(len(rules)), str(rules.size), fidelity, *others])
        print(row, flush=True)
        yield f"| {row} |\n"


if __name__ == "__main__":
    paths = {"Demo": DEMO_DATA} | {
        name: data_path(name) for name in ("Cora-ML", "Coauthor-CS", "Cora", "CiteSeer")
    }
    table = "".join(row for name, path in paths.items() for row in rows(name, path))
    write_text(HERE / "README.md", INTRODUCTION + table + CREDITS)
