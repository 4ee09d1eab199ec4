"""What a rule file says before its rules: the input they need, and where they came from."""

import base64
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axkit.arrays import Ints, fingerprint
from axkit.data.contract import BOOLEAN, NOT_BOOLEAN, REAL, ROW_NORMALISED, Contract
from axkit.data.dataset import Dataset
from axkit.data.description import Description
from axkit.data.encoding import Encoding
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.problems.domains import ByFeature
from axsolve.network.propagation import Propagation

FORMAT_VERSION = 2
KINDS = ("axsgc", "grounded", "scorecard")
#: Each word of the 'features' line, and what it asks of the data.
FEATURES = {
    "boolean": BOOLEAN,
    "normalized": ROW_NORMALISED,
    "unnormalized": REAL,
    "real": NOT_BOOLEAN,
    "binarized": None,
    "any": None,
}
MAX_HOPS = 1000


def _by_id(data: Dataset) -> tuple[Ints, str]:
    """The targets in the order of their ids, and a digest of those ids."""
    order = sorted(range(data.n_targets), key=data.ids.__getitem__)
    return np.array(order, dtype=np.int64), fingerprint([data.ids[index] for index in order])


@dataclass(frozen=True)
class Seen:
    """The targets that fitting and tuning could use, in a form that survives reordered rows."""

    digest: str  # of all the ids in the data
    bitmap: str  # one bit for each id in sorted order; zlib, then base64

    @classmethod
    def of(cls, data: Dataset, targets: Ints) -> "Seen":
        order, digest = _by_id(data)
        return cls(
            digest, base64.b64encode(zlib.compress(np.packbits(np.isin(order, targets)).data)).decode()
        )

    def mask(self, data: Dataset) -> NDArray[np.bool_] | None:
        """Which targets of the data were seen, or None if these are other data."""
        order, digest = _by_id(data)
        if digest != self.digest:
            return None
        mask = np.empty(data.n_targets, bool)
        try:
            packed = zlib.decompressobj().decompress(base64.b64decode(self.bitmap), data.n_targets // 8 + 1)
            mask[order] = np.unpackbits(np.frombuffer(packed, np.uint8))[: data.n_targets]
        except (ValueError, zlib.error):
            raise InputError("the 'seen' line of the rule file is damaged") from None
        return mask


@dataclass(frozen=True, kw_only=True)
class Header:
    """The input contract of a rule set and its origin. The defaults serve hand-written files."""

    kind: str
    class_names: tuple[str, ...]
    noun: str = "node"  # what is classified: "node" or "graph"
    features: str = "any"  # one of FEATURES
    columns: int | None = None  # how many features there must be, where they have only numbers for names
    encoding: Encoding | None = None  # how the columns of a user's tables become the features
    tables: Description | None = None  # where the exports find those tables; see `Description.layout`
    captions: tuple[tuple[str, str], ...] = ()  # node types, each with what sentences call it
    directed: bool = False
    weighted: bool | None = None  # None for either
    propagation: Propagation = field(default_factory=Propagation)
    hop_weights: tuple[float, ...] = (0.0, 0.0, 1.0)  # near() is the sum of hop_weights[k] S^k X
    model: str | None = None  # the fingerprint
    imitates: str | None = None  # in words, if the teacher was no axkit model
    student_of: str | None = None
    caveat: str | None = None  # the model's
    domain: str = "present"  # with margin and method, settles which AXp kept() speaks of
    margin: float = 0.0
    method: str | None = None
    fitted: str | None = None  # on what, in words
    seen: Seen | None = None

    @property
    def by_feature(self) -> bool:
        """Whether kept() speaks of explanations by whole feature, which lie at no distance."""
        return self.domain.endswith(ByFeature.ending)

    @property
    def contract(self) -> Contract:
        tables = self.tables or Description()
        return Contract(
            directed=self.directed,
            weighted=self.weighted,
            features=FEATURES[self.features],
            source=tables.source if self.directed else None,
            weight=tables.weight,
            repeats=tables.repeats,
        )

    def admit(self, data: Any) -> Any:
        """The data as the rules read them. Data that break the contract are refused."""
        if not isinstance(data, Dataset) or data.noun != self.noun:
            raise InputError(f"these rules classify {self.noun}s, but were given {data!r:.80}")
        data = data.encoded(self.encoding).trimmed(self.columns)
        if self.columns not in (None, data.n_features):
            cause = f"the rules are for {self.columns:,} unnamed features, but there are {data.n_features:,}"
            raise InputError(cause, data.name)
        if not isinstance(data, Graph):
            return data
        self.contract.check(data, "the rules are", "to run them anyway, edit the contract in their header")
        return data.binarized() if self.features == "binarized" else data
