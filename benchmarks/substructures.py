"""Substructure rules for SGR on Mutagenicity: class-balanced fidelity on test graphs, over three folds."""

import numpy as np
from common import load, print_table
from sklearn.metrics import balanced_accuracy_score
from sklearn.tree import DecisionTreeClassifier

import axkit

MAX_RULES = 20
NITRO = "N(O, O, C)"


def atom_count_tree(data, predictions):
    """The baseline: a tree of the same size that only counts atoms."""
    atoms = np.add.reduceat(data.features.toarray(), data.offsets[:-1])
    fitted = np.setdiff1d(data.targets(), data.split.test)
    tree = DecisionTreeClassifier(max_leaf_nodes=MAX_RULES, class_weight="balanced", random_state=0)
    return tree.fit(atoms[fitted], predictions[fitted]).predict(atoms)


def measure(seed, data):
    model = axkit.train(data, model="sgr", seed=seed)
    rules = axkit.extract_rules(model, data, "grounded", max_rules=MAX_RULES, seed=seed)
    predictions, test = model.predict(data), data.split.test
    fidelities = [
        balanced_accuracy_score(predictions[test], given[test])
        for given in (rules.predict(data), atom_count_tree(data, predictions))
    ]
    return rules, [np.mean(predictions[test] == data.labels[test]), *fidelities]


if __name__ == "__main__":
    runs = [measure(*fold) for fold in enumerate(load("tu/Mutagenicity").folds(5)[:3])]
    rows = [
        [
            fold,
            *(f"{share:.1%}" for share in shares),
            len(rules),
            sum(NITRO in str(rule) for rule in rules.as_ordered()),
        ]
        for fold, (rules, shares) in enumerate(runs)
    ]
    columns = np.array([shares for _, shares in runs]).T
    rows.append(["mean (std)", *(f"{each.mean():.1%} ({100 * each.std():.1f})" for each in columns), "", ""])
    print_table(
        ["Fold", "SGR accuracy", "Balanced fidelity", "Atom counts only", "Rules", "With nitro"], rows
    )
    print(runs[0][0].text(ordered=True))
