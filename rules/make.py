"""Remake this gallery and its index: ``AXKIT_DATA=... python -m rules.make``, from the repository's root."""

from pathlib import Path
from tempfile import TemporaryDirectory

import axkit
from axkit.data.loading import DEMO_DATA
from axkit.files import write_text
from axkit.rules.scoring.results import percent
from benchmarks.common import load
from rules.bank import write_bank

HERE = Path(__file__).parent
INTRODUCTION = """# Rule gallery

Rules made with default settings, unless the table names an option.
[docs/rules.md](../docs/rules.md) explains them.

    python -m rules.bank bank                          # writes the bank's two tables
    axkit apply rules/bank.dnf bank -o classes.csv --why
    AXKIT_DATA=/path/to/data python -m rules.make      # remakes every file here

All figures are on the test split, which the rules did not see. Fidelity is agreement with the teacher,
and accuracy with the labels. The majority class is the teacher's.

| File | Shows | Rules | Terms | Fidelity | Majority class | Accuracy | Teacher's accuracy |
|---|---|---|---|---|---|---|---|
"""
CREDITS = """
Data: the bank is made up, and [its generator](bank.py) plants one rule. The demo graph is made from
Python's standard library. Cora-ML, binarised here: Bojchevski and Günnemann 2018, from McCallum, Nigam,
Rennie and Seymore 2000. Mutagenicity: Kazius, McGuire and Bursi 2005.
"""


def entries():
    """Each file's name, what it shows, and its rules."""
    with TemporaryDirectory() as folder:
        bank = axkit.load_graph(write_bank(Path(folder)))
    rules = axkit.extract_rules(axkit.train(bank), bank)
    rules.export(HERE / "bank.sql")
    yield "bank", "the default model for tables, in their own words; also [as SQL](bank.sql)", rules
    molecules = load("tu/Mutagenicity")
    yield (
        "mutagenicity",
        "substructures of molecules, fitted to the labels",
        axkit.extract_rules("labels", molecules),
    )
    papers = load("Cora-ML")
    yield (
        "cora-ml",
        "an SGC on the words of papers",
        axkit.extract_rules(axkit.train(papers, binarize=True), papers),
    )
    rules = axkit.extract_rules(axkit.train(papers, binarize=True, max_terms=70), papers)
    yield "cora-ml-scorecard", "rules that are the model: `train --max-terms 70`", rules
    demo = axkit.load_graph(DEMO_DATA)
    model = axkit.train(demo)
    yield "demo", "an SGC on the names in Python modules", axkit.extract_rules(model, demo)
    rules = axkit.extract_rules(model, demo, "axsgc").as_ordered()
    yield "demo-axsgc", "what its explanations hold, so they need it to run: `--kind axsgc --ordered`", rules


def row(name, shows, rules):
    rules.save(HERE / f"{name}.dnf")
    score = rules.held_out
    fidelity = percent(score.fidelity) + f" ({percent(score.raw_fidelity)} on raw data)" * (
        rules.kind == "axsgc"
    )
    others = map(percent, (score.majority, score.accuracy, score.model_accuracy))
    cells = [f"[{name}]({name}.dnf)", shows, str(len(rules)), str(rules.classifier.terms), fidelity, *others]
    print(line := f"| {' | '.join(cells)} |", flush=True)
    return line + "\n"


if __name__ == "__main__":
    write_text(HERE / "README.md", INTRODUCTION + "".join(row(*entry) for entry in entries()) + CREDITS)
