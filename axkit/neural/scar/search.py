"""SCAR (Huang et al., arXiv 2505.11335): less decay on the last layer, then a pull towards the prototypes.

Its settings are chosen by NLL on the validation nodes. Temperature scaling takes its place if that has the
lower ECE there.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from axkit.arrays import Floats, Ints
from axkit.data.graph import Graph
from axkit.models.base import Model
from axkit.models.sgc import SGC
from axkit.neural.nodes.backbone import Trainer
from axkit.neural.nodes.fitting import trainer_for
from axkit.neural.nodes.gcn import SGCNetwork
from axkit.neural.scar.calibration import PrototypePull, node_groups
from axkit.neural.scar.confidence import (
    confidence_figures,
    fit_temperature,
    negative_log_likelihood,
    reliability,
)

LAST_DECAYS = (3e-4, 1e-4, 1e-5, 2e-6)
# A pull g moves margins by about g D, and D depends on the weights, so the grid is one of g D.
_SHIFTS = np.append(0, np.geomspace(0.05, 5, 21))
_MOST_PULL = 0.5


class Candidate(NamedTuple):
    """A trained backbone, with its logits and classes on the training graph."""

    model: Model
    last_layer: tuple[Floats, Floats]
    logits: Floats
    classes: Ints


class Search:
    """The ordinary model, one more for each decay of the last layer, and the choice among them."""

    def __init__(self, trainer: Trainer, decays: Iterable[float]) -> None:
        self.graph, self.validation = trainer.graph, trainer.validation
        self.labels = np.asarray(self.graph.labels)
        self.groups = node_groups(self.graph, trainer.train)

        def trained(decay: float) -> Candidate:
            model = trainer.fit(decay)
            return Candidate(model, trainer.network.last_layer(), *model.classify(self.graph))

        if isinstance(trainer.network, SGCNetwork):
            usual = SGC.fit(self.graph, hops=trainer.network.hops, seed=trainer.seed)
            self.ordinary = Candidate(usual, (usual.weights, usual.bias), *usual.classify(self.graph))
        else:
            self.ordinary = trained(trainer.decay)
        self.candidates = [self.ordinary, *map(trained, decays)]

    def best(self, candidates: Iterable[Candidate], *, pull: bool = True, grouped: bool = True) -> Model:
        """The best calibrated candidate. The ablations have no `pull`, or one pull for both groups."""
        nodes, scored = self.validation, []
        for candidate in candidates:
            plain = PrototypePull.of_layer(*candidate.last_layer, 0, 0)
            typical = np.abs(plain.prototype_margins).mean() or 1.0
            pulls = np.unique(np.minimum(_SHIFTS / typical, _MOST_PULL)) if pull else [0.0]
            seen = candidate.logits[nodes], candidate.classes[nodes], self.groups[nodes]
            for alpha, beta in combinations_with_replacement(pulls, 2):
                if grouped or alpha == beta:
                    calibration = PrototypePull(plain.prototype_logits, alpha, beta)
                    loss = negative_log_likelihood(calibration.apply(*seen)[0], self.labels[nodes])
                    scored.append((loss, candidate.model, calibration))
        _, model, calibration = min(scored, key=lambda entry: entry[0])
        return model.replace(calibration=calibration)

    def tempered(self, candidate: Candidate) -> Model:
        """SCAR's rival: a candidate under the temperature that suits it."""
        temperature = fit_temperature(candidate.logits[self.validation], self.labels[self.validation])
        calibration = PrototypePull.of_temperature(candidate.model.n_classes, temperature)
        return candidate.model.replace(calibration=calibration)

    def choose(self, candidates: Sequence[Candidate]) -> Model:
        """SCAR's best or the first candidate tempered, whichever has the lower ECE on the validation nodes.

        Its notes compare the two on test nodes, if any has a label. That comparison chooses nothing.
        """
        tempered, scar = self.tempered(candidates[0]), self.best(candidates)
        assert isinstance(tempered.calibration, PrototypePull) and isinstance(scar.calibration, PrototypePull)
        rivals = {"temperature scaling": tempered, "SCAR": scar}
        probabilities = {name: model.probabilities(self.graph) for name, model in rivals.items()}
        errors = {
            name: reliability(each[self.validation], self.labels[self.validation]).ece
            for name, each in probabilities.items()
        }
        kept = min(errors, key=errors.__getitem__)
        test = self.graph.split.test[self.labels[self.graph.split.test] >= 0]
        nodes = test if len(test) else self.validation
        facts = {
            "kept": kept,
            "validation_ece": errors,
            "part": "test" if len(test) else "validation",
            "temperature": tempered.calibration.temperature,
            "last_decay": scar.notes.get("training", {}).get("last_decay"),
            "alpha": scar.calibration.alpha,
            "beta": scar.calibration.beta,
            "retraining_flips": int(np.sum(rivals[kept].predict(self.graph) != self.ordinary.classes)),
            "figures": {
                name: confidence_figures(each[nodes], self.labels[nodes])
                for name, each in (
                    {"uncalibrated": softmax(self.ordinary.logits, axis=1)} | probabilities
                ).items()
            },
        }
        return rivals[kept].replace(notes=rivals[kept].notes | {"scar": facts})


def fit_scar(kind: str, graph: Graph, *, last_decay: float | None = None, **options: Any) -> Model:
    """One of the BACKBONES, calibrated. `last_decay` is searched for unless it is given."""
    search = Search(trainer_for(kind, graph, **options), LAST_DECAYS if last_decay is None else [last_decay])
    return search.choose(search.candidates if last_decay is None else search.candidates[1:])
