from pathlib import Path

import pytest

import axkit
from axkit.explanations.display.drawings import draw
from axkit.problems.posing import pose

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.mark.parametrize("domain", ["nodes", "edges"])
def test_a_molecule_shows_its_atoms_what_is_kept_and_what_is_deleted(domain):
    model, data = axkit.load_model(SAMPLES / "gin-v2.npz"), axkit.load_graph(SAMPLES / "molecules")
    target, found = max(axkit.explain(model, data, domain=domain).sets(), key=lambda pair: pair[1].size)
    witness = axkit.why_not(model, data, target, domain=domain).witness
    [axes] = draw(pose(model, data, domain), target, found.members(), witness).axes
    texts = [text.get_text() for text in axes.texts]
    atoms = [data.type_names[at] for at in data.node_types[data.rows(target)]]
    assert sorted(text for text in texts if text in data.type_names) == sorted(atoms)
    assert texts[-1].startswith(f"{found.size} of ")
    assert texts[-1].endswith(f"{domain} kept, {len(witness.removed)} deleted")
    legend = {text.get_text() for text in axes.get_legend().texts}
    assert {"kept", "deleted: another class wins"} <= legend
