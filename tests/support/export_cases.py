import re
from dataclasses import replace

import numpy as np
import pandas

import axkit
from axkit.rules.ruleset import RuleSet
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


ON_TABLES = [
    'own("Age")',
    'own("Age" is missing)',
    'own("opened")',
    'own("last \\"seen\\"")',
    'own("opened" >= 2020-02-29)',
    'own("country" in ("NA", "it\'s \\\\ é"))',
    'own("country" is missing)',
    'own("vip" = "yes")',
    'own("branch" != "7")',
    'near(("Age" - 40) + 9 * "country=CY")',
    'mean("country" = "CY" over senders by weight)',
    'mean("Age" over neighbours)',
    'count("Age" < 40 over receivers)',
    "sum(weight over senders)",
    "sum(weight over neighbours)",
]


def write_tables(folder, seed=0, edges="directed = true", date="%Y-%m-%d", both_ways=False):
    """Tables with gaps, repeats, loops and awkward names. Other seeds have categories that 0 lacks."""
    rng, count = np.random.default_rng(seed), 40

    def gaps(values, mark=""):
        return np.where(rng.random(len(values)) < 0.2, mark, np.array(values, str))

    days = pandas.Timestamp("2018-01-01") + pandas.to_timedelta(rng.integers(0, 2000 * 86_400, count), "s")
    clocks = ["", " 07:05", "T23:59:58", " 12:00:01.5"]
    nodes = pandas.DataFrame(
        {
            "Key": [f"A{at}" for at in range(count)],
            "Age": gaps(rng.integers(18, 80, count) + 0.5 * seed, "NA" * seed),
            "country": gaps(rng.choice(["CY", "NA", "it's \\ é", *["cy"] * seed], count)),
            "opened": gaps(days.strftime(date)),
            'last "seen"': days.strftime("%Y-%m-%d") + rng.choice(clocks, count),
            "vip": rng.choice(["yes", "no"], count),
            "branch": gaps(rng.choice([7, 12], count)),
            "label": np.arange(count) % 2,
        }
    )
    ends = rng.integers(0, count // 2, (2, 90))
    links = pandas.DataFrame(nodes.Key.to_numpy()[ends.T], columns=["from", "to"])
    links["order"] = gaps(rng.lognormal(3, 1, len(links)).round(2))
    if both_ways:
        links = pandas.concat([links, links.rename(columns={"from": "to", "to": "from"})])
    if "skip" in edges:
        links.loc[len(links)] = "A1", "closed", "1e9"
    folder.mkdir()
    pandas.concat([nodes, nodes[:1]]).to_csv(folder / "Our nodes.csv", index=False)
    links.to_csv(folder / "links.csv", index=False)
    (folder / "axkit.toml").write_text(
        '[nodes]\nfile = "Our nodes.csv"\nid = "Key"\ncategories = ["branch"]\n'
        '[edges]\nfile = "links.csv"\nsource = "from"\ntarget = "to"\n'
        + 'weight = "order"\n' * ("weight" not in edges)
        + edges
    )
    return [folder / "Our nodes.csv", folder / "links.csv"]


def rules_on(folder, quantities=ON_TABLES):
    """A rule for each quantity, in the encoding of these tables, and from a reloaded file."""
    graph = axkit.load_graph(folder)
    flags = [one.startswith("own") and not re.fullmatch(r'own\("([^"\\]|\\.)*"\)', one) for one in quantities]
    lines = [
        f'R{at} "yes" if {one}' + " >= 50" * (not flags[at]) + ' and own("Age") < 50'
        for at, one in reversed(list(enumerate(quantities)))
    ]
    plain = rules_from("\n".join(lines)).classifier
    directed = graph.tables.description.directed
    header = replace(plain.header, encoding=graph.encoding, tables=graph.tables.layout, directed=directed)
    RuleSet(replace(plain, header=header)).save(folder / "rules.dnf")
    return axkit.load_rules(folder / "rules.dnf")
