"""The nine integer codes with which OGB and PyG describe an atom, as named Boolean features."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axkit.arrays import Ints
from axkit.errors import InputError

_SYMBOLS = (
    "H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr "
    "Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta "
    "W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs "
    "Mt Ds Rg Cn Nh Fl Mc Lv Ts Og"
)
ELEMENTS = (*_SYMBOLS.split(), "other element")


def _valued(what: str, values: Any) -> tuple[str, ...]:
    return tuple(f"{what}={value}" for value in (*values, "other"))


# What each of OGB's codes means, column by column. The last code of a column stands for all other values.
_COLUMNS = (
    ELEMENTS,
    _valued("chirality", ("none", "clockwise", "anticlockwise", "unusual")),
    _valued("degree", range(11)),
    _valued("charge", range(-5, 6)),
    _valued("hydrogens", range(9)),
    _valued("radical electrons", range(5)),
    _valued("hybridisation", ("sp", "sp2", "sp3", "sp3d", "sp3d2")),
    ("not aromatic", "aromatic"),
    ("not in a ring", "in a ring"),
)
_COUNTS = np.array([len(names) for names in _COLUMNS])
_PYG_AHEAD = np.array([1, 0, 0, 0, 0, 0, 2, 0, 0])  # PyG also has codes for element 0 and two hybridisations
ATOM_CODES = len(_COLUMNS)


class Atoms(NamedTuple):
    """The codes as they came, which a module's embeddings read. `book` is "OGB" or "MoleculeNet"."""

    codes: Ints
    book: str


def from_pyg_codes(codes: Ints) -> Ints:
    """OGB's codes for those of PyG's MoleculeNet."""
    shifted = codes - _PYG_AHEAD
    return np.where((shifted < 0) | (shifted >= _COUNTS), _COUNTS - 1, shifted)


def atom_features(given: Ints, book: str = "OGB") -> dict[str, Any]:
    """The features of a collection, with their names, from atoms x 9 codes."""
    codes = given if book == "OGB" else from_pyg_codes(given)
    if codes.shape[1] != ATOM_CODES:
        raise InputError(f"expected {ATOM_CODES} codes for each atom, got {codes.shape[1]}")
    if len(bad := np.argwhere((codes < 0) | (codes >= _COUNTS))):
        atom, column = bad[0]
        raise InputError(
            f"code {column + 1} of atom {atom + 1:,} must be from 0 to {_COUNTS[column] - 1}, "
            f"got {codes[atom, column]}"
        )
    columns = (codes + np.cumsum(_COUNTS) - _COUNTS).ravel()
    features = sparse.csr_array(
        (np.ones(codes.size), columns, np.arange(0, codes.size + 1, ATOM_CODES)),
        shape=(len(codes), _COUNTS.sum()),
    )
    names = [name for names in _COLUMNS for name in names]
    return {"features": features, "feature_names": names, "type_names": ELEMENTS, "atoms": Atoms(given, book)}
