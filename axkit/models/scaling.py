"""Centring and scaling features for training. The trained model absorbs both, and reads raw features."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, column_sizes, column_units
from axsolve.network.layer import Layer

_OFFSET = 2  # standard deviations from 0 to the mean; a column beyond that is at least 80% full
_USUAL_SIZES = 3e-3, 6.0  # of a typical value; networks start well within these


class Scaling(NamedTuple):
    """``(X - centres) * units``. Only columns with an offset are centred, so sparse data stay sparse."""

    centres: Floats
    units: Floats

    @classmethod
    def of(cls, features: sparse.csr_array, *, spare_words: bool = False) -> Self:
        """What suits these features. It leaves 0/1 features, and others of like size about 0, as they are.

        `spare_words` also leaves sparse columns that are one power of ten off, as TF-IDF makes some.
        """
        centres = _centres(features)
        centred = _less(features, centres)
        units = column_units(centred)
        if spare_words:
            units[(_filled(features) < 0.5) & np.isin(units, (0.1, 10))] = 1
        sizes = column_sizes(centred) * units
        typical = np.median(sizes[sizes > 0]) if sizes.any() else 1.0
        return cls(centres, units if _USUAL_SIZES[0] <= typical <= _USUAL_SIZES[1] else units / typical)

    @property
    def is_needed(self) -> bool:
        return bool(self.centres.any() or np.any(self.units != 1))

    def features(self, raw: sparse.csr_array) -> sparse.csr_array:
        centred = _less(raw, self.centres)
        values = centred.data * self.units[centred.indices]
        return sparse.csr_array((values, centred.indices, centred.indptr), raw.shape)

    def data(self, raw: Any) -> Any:
        """A graph or a collection with its features scaled."""
        return raw.replace(features=self.features(raw.features)) if self.is_needed else raw

    def affine(self, weights: Floats) -> tuple[Floats, Floats]:
        """The weights and the shift that make of raw features what these weights make of scaled ones."""
        raw = weights * self.units[:, None]
        return raw, -np.einsum("f,fu->u", self.centres, raw)

    def layer(self, scaled: Layer) -> Layer:
        """The same layer for raw features. Rows of S do not sum to 1, so the shift is propagated too."""
        weights, shift = self.affine(scaled.weights)
        return Layer(weights, scaled.hop_weights, scaled.hop_biases + np.outer(scaled.hop_weights, shift))


def _filled(features: sparse.csr_array) -> Floats:
    return np.bincount(features.indices, minlength=features.shape[1]) / max(features.shape[0], 1)


def _centres(features: sparse.csr_array) -> Floats:
    """The median of each column that varies far from 0, such as a year or a latitude, and 0 for the rest."""
    centres, full = np.zeros(features.shape[1]), np.flatnonzero(_filled(features) > 0.75)
    for column, values in zip(full, features[:, full].toarray().T, strict=True):
        flag = np.all((values == 0) | (values == 1))
        if not flag and np.ptp(values) and abs(values.mean()) > _OFFSET * values.std():
            centres[column] = np.median(values)
    return centres


def _less(features: sparse.csr_array, centres: Floats) -> sparse.csr_array:
    if not centres.any():
        return features
    return features - sparse.csr_array(np.ones((features.shape[0], 1))) @ sparse.csr_array(centres[None])
