import numpy as np

from axkit.text import quoted
from tests.support.rule_cases import AWKWARD, random_dnf, rules_from

NAMES = list(map(quoted, AWKWARD))


QUANTITIES = [
    *(f"near({name})" for name in NAMES),
    f"near({NAMES[0]} - {NAMES[1]} + 2 * {NAMES[2]})",
    f"near(({NAMES[0]} - 0.5) - 2 * ({NAMES[1]} + 1))",
    f"own({NAMES[3]} - {NAMES[4]})",
    *(f"count({NAMES[5]} {place})" for place in ("at hop 0", "at hop 1", "at hop 2", "within 2 hops")),
    *(
        text.replace("SIDE", side)
        for side in ("neighbours", "senders", "receivers")
        for text in (
            f"mean({NAMES[0]} - ({NAMES[1]} >= 1) over SIDE)",
            f"mean(({NAMES[2]} - 0.5) over SIDE by weight)",
            f"sum({NAMES[3]} + 0.5 * ({NAMES[4]} < 0.5) over SIDE by weight)",
            f"sum({NAMES[6]} over SIDE)",
            "sum(weight over SIDE)",
            f"count({NAMES[5]} over SIDE)",
            f"count({NAMES[1]} <= 0 over SIDE)",
            "count(SIDE)",
        )
    ),
    f"near({NAMES[6]} > 0)",
]


def random_cards(rng, header=""):
    def points():
        return " + ".join(f"{rng.integers(1, 3)} * {name}" for name in rng.choice(NAMES, 2, replace=False))

    lines = [
        f"S{i} {name} scores {rng.integers(2) / 2} + near({points()})" for i, name in enumerate(NAMES[1:])
    ]
    return rules_from("\n".join([*lines, f"S9 {NAMES[0]} scores 1"]), "scorecard", AWKWARD, header)


def awkward_sets(seed, header=""):
    rng = np.random.default_rng(seed)
    options = {"classes": AWKWARD, "header": header, "thresholds": (0, 0.25, 0.5, 1)}
    return [
        *(random_dnf(rng, QUANTITIES, ordered=ordered, **options) for ordered in (False, True)),
        random_cards(rng, f"{header}\nlead: {seed % 2 / 2}"),
    ]
