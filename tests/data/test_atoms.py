import torch
from torch_geometric.data import Data
from torch_geometric.utils.smiles import x_map

from axkit.data.collection import GraphCollection


def test_moleculenet_codes_get_names():
    atom = (7, "CHI_TETRAHEDRAL_CW", 3, 1, 0, 0, "SP2", True, False)
    x = torch.tensor([[values.index(value) for values, value in zip(x_map.values(), atom, strict=True)]])
    collection = GraphCollection.from_pyg([Data(x=x, smiles="[N+]")])
    assert ", ".join(collection.feature_names[column] for column in collection.features.indices) == (
        "N, chirality=clockwise, degree=3, charge=1, hydrogens=0, radical electrons=0, hybridisation=sp2, "
        "aromatic, not in a ring"
    )
