"""Rules for a GIN 3 x 32 on Mutagenicity: class-balanced fidelity on test graphs, from the reloaded file."""

import tempfile
import time
from pathlib import Path

import numpy as np
from common import load, print_table
from sklearn.metrics import balanced_accuracy_score
from sklearn.tree import DecisionTreeClassifier

import axkit

MAX_RULES = 20
SEEDS = range(3)


def atom_count_tree(data, predictions):
    """The baseline: a tree with as many leaves that only counts atoms."""
    atoms = np.add.reduceat(data.features.toarray(), data.offsets[:-1])
    fitted = np.setdiff1d(data.targets(), data.split.test)
    tree = DecisionTreeClassifier(max_leaf_nodes=MAX_RULES, class_weight="balanced", random_state=0)
    return tree.fit(atoms[fitted], predictions[fitted]).predict(atoms)


def reloaded(teacher, data):
    with tempfile.TemporaryDirectory() as folder:
        axkit.extract_rules(teacher, data, max_rules=MAX_RULES).save(path := Path(folder) / "rules.dnf")
        return axkit.load_rules(path)


def measure(seed, data):
    model = axkit.train(data, model="gin", seed=seed)
    predictions, test, start = model.predict(data), data.split.test, time.process_time()
    rules = reloaded(model, data)
    seconds = time.process_time() - start
    answers = (
        rules.predict(data),
        reloaded(predictions, data).predict(data),
        atom_count_tree(data, predictions),
    )
    shares = [balanced_accuracy_score(predictions[test], given[test]) for given in answers]
    shares.insert(0, np.mean(predictions[test] == data.labels[test]))
    return [seed, *(f"{share:.1%}" for share in shares), len(rules), rules.size, f"{seconds:.0f}"]


if __name__ == "__main__":
    molecules = load("tu/Mutagenicity")
    shares = ["GIN's accuracy", "Balanced fidelity", "From predictions alone", "Tree on atom counts"]
    print_table(
        ["Seed", *shares, "Rules", "Conditions", "CPU seconds"], (measure(seed, molecules) for seed in SEEDS)
    )
