"""TIF's network: a tree of coarsenings, routers that choose a path down it, and a linear head on the leaf."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from axkit.errors import InputError
from axkit.neural.graphs.batches import Batch
from axkit.neural.graphs.encoders import MAX_LAYERS, Encoder, Norm, check_choice, perceptron
from axkit.neural.tif.stacks import CoarseStack, InputStack, Stack
from axkit.neural.training.matrices import dropout

MAX_LEVELS, MAX_CLUSTERS, MAX_BRANCHES, MAX_PATHS = 6, 128, 16, 256
_ROUTER_WIDTH = 16
_SHARPNESS = 3.0  # scales an assignment's normalised logits, so that clusters differ from the first step


class Step(NamedTuple):
    """What one level did to a batch."""

    parents: Stack
    places: Tensor  # the tree node of this level that each graph is at
    unperturbed: Tensor  # S, rows x clusters
    pooled: Tensor  # X_0 and then each branch's X_i, as graphs x (1 + branches) x clusters x hidden
    probabilities: Tensor  # the router's, graphs x branches
    branches: Tensor  # the one that each graph took
    assignment: Tensor  # S of that branch
    children: CoarseStack
    embeddings: Tensor  # of the children, rows x hidden


class PlacedLinear(nn.Module):
    """A linear map for each tree node of a level. Each row goes through the map of its own."""

    def __init__(self, places: int, inputs: int, outputs: int, *, bias: bool = True) -> None:
        super().__init__()
        self.places, self.maps = places, nn.Linear(inputs, places * outputs, bias=bias)

    def forward(self, values: Tensor, places: Tensor) -> Tensor:
        every = self.maps(values)
        if self.places == 1:
            return every
        return every.unflatten(1, (self.places, -1))[torch.arange(len(places), device=places.device), places]


class Router(nn.Module):
    """The probability of each branch, from the pooled embeddings of all of them."""

    def __init__(self, places: int, inputs: int, branches: int, kind: str) -> None:
        super().__init__()
        widths = [inputs, *[_ROUTER_WIDTH] * (2 if kind == "mlp" else 0), branches]
        self.layers = nn.ModuleList(PlacedLinear(places, *widths[i : i + 2]) for i in range(len(widths) - 1))
        self.norm = Norm(inputs)

    def forward(self, pooled: Tensor, places: Tensor) -> Tensor:
        values = self.norm(pooled.flatten(1))
        for depth, layer in enumerate(self.layers):
            values = layer(values.relu() if depth else values, places)
        return values.softmax(1)


class Level(nn.Module):
    """Assign, perturb, route, descend, and embed the coarser graph.

    Each of the level's `places` has its own perturbations and router; they share the rest.
    """

    def __init__(
        self, places: int, hidden: int, clusters: int, branches: int, perturbation: float, router: str
    ) -> None:
        super().__init__()
        self.shape, self.perturbation = (branches, clusters), perturbation
        self.assign = nn.Sequential(perceptron(hidden, hidden, clusters), Norm(clusters))
        self.perturb = PlacedLinear(places, hidden, branches * clusters, bias=False)
        self.router = Router(places, branches * clusters * hidden, branches, router)
        self.norm = Norm(hidden + 2)
        self.update = perceptron(2 * (hidden + 2), 2 * hidden, hidden)
        nn.init.zeros_(self.update.get_parameter("3.weight"))  # so training starts from plain pooling

    def forward(self, parents: Stack, nodes: Tensor, guides: Tensor, places: Tensor) -> Step:
        """`guides` decide the clusters, and `nodes` are pooled into them."""
        shifts = self.perturb(guides, places[parents.graph_of]).unflatten(1, self.shape)
        scores = _SHARPNESS * self.assign(guides)[:, None]
        assignments = torch.cat([scores, scores + self.perturbation * shifts], 1).softmax(2)
        pooled = parents.pool(assignments.flatten(1), nodes).unflatten(1, assignments.shape[1:])

        probabilities = self.router(pooled[:, 1:].detach(), places)
        branches, choice = self._choose(probabilities)
        assignment = (choice[parents.graph_of, :, None] * assignments[:, 1:]).sum(1)
        features = (choice[:, :, None, None] * pooled[:, 1:]).sum(1).flatten(0, 1)
        children, weights = _coarsen(parents, assignment)

        # Normalised propagation hides how heavy the edges are, so each cluster is told.
        features = self.norm(torch.cat([features, weights.log1p()], 1))
        embeddings = features[:, :-2] + self.update(torch.cat([features, children.propagate(features)], 1))
        unperturbed = assignments[:, 0]
        return Step(
            parents, places, unperturbed, pooled, probabilities, branches, assignment, children, embeddings
        )

    def _choose(self, probabilities: Tensor) -> tuple[Tensor, Tensor]:
        """Each graph's branch, also one-hot. Training samples it, with a straight-through gradient."""
        scores = probabilities.detach()
        if self.training:
            scores = scores / torch.empty_like(scores).exponential_()
        branches = scores.argmax(1)
        return branches, one_hot(branches, self.shape[0]) + (probabilities - probabilities.detach())


class TIFNetwork(nn.Module):
    """``logits = head(mean of the leaf's cluster embeddings)``. Further options are those of `Encoder`."""

    def __init__(
        self,
        n_features: int,
        n_classes: int,
        *,
        clusters: Sequence[int],
        branches: int,
        perturbation: float,
        router: str,
        smoothing: int,
        **options: Any,
    ) -> None:
        super().__init__()
        _check_tree(clusters, branches, perturbation)
        check_choice("router", router, ("mlp", "linear"))
        if not 0 <= smoothing <= MAX_LAYERS:
            raise InputError(f"smoothing must be from 0 to {MAX_LAYERS} rounds, got {smoothing}")
        self.branches, self.smoothing, self.encoder = branches, smoothing, Encoder(n_features, **options)
        hidden = self.encoder.embedding.out_features
        self.levels = nn.ModuleList(
            Level(branches**depth, hidden, count, branches, perturbation, router)
            for depth, count in enumerate(clusters)
        )
        self.norm = Norm(hidden)  # fixed and affine in eval mode, so it commutes with the mean
        self.head = nn.Linear(hidden, n_classes)

    def descend(self, batch: Batch) -> list[Step]:
        """Take each graph from the root to a leaf."""
        root, nodes = InputStack(batch), self.encoder(batch)
        stack: Stack = root
        guides, places, steps = root.smoothed(nodes, self.smoothing), torch.zeros_like(batch.sizes), []
        for level in self.levels:
            steps.append(step := level(stack, nodes, guides, places))
            stack, places = step.children, places * self.branches + step.branches
            nodes = guides = dropout(step.embeddings, self.encoder.rate * self.training)
        return steps

    def logits(self, leaf: Step) -> Tensor:
        return self.head(self.norm(leaf.embeddings.unflatten(0, (len(leaf.places), -1)).mean(1)))

    def leaf_terms(self, leaf: Step) -> Tensor:
        """Rows x classes: what each leaf cluster adds to its graph's logits. For eval mode only."""
        return self.norm(leaf.embeddings) @ self.head.weight.T / leaf.assignment.shape[1]

    def forward(self, batch: Batch) -> Tensor:
        return self.logits(self.descend(batch)[-1])


def _coarsen(parents: Stack, assignment: Tensor) -> tuple[CoarseStack, Tensor]:
    """``S^T A S``, and as rows x 2 the edge weight within each cluster and across its border.

    The second is the diagonal of ``S^T (D - A) S``, to which neighbours with equal shares add nothing.
    """
    adjacency = parents.pool(assignment, parents.neighbours(assignment))
    within = adjacency.diagonal(dim1=1, dim2=2)
    border = (parents.pool(assignment.square(), parents.degrees)[:, :, 0] - within).relu()
    return CoarseStack(adjacency), torch.stack([within, border], 2).flatten(0, 1)


def _check_tree(clusters: Sequence[int], branches: int, perturbation: float) -> None:
    whole = isinstance(clusters, list | tuple) and all(isinstance(count, Integral) for count in clusters)
    if not whole or not 1 <= len(clusters) <= MAX_LEVELS:
        raise InputError(f"clusters must list 1 to {MAX_LEVELS} counts, such as [8,4], got {clusters!r}")
    if (
        list(clusters) != sorted(set(clusters), reverse=True)
        or clusters[0] > MAX_CLUSTERS
        or clusters[-1] < 2
    ):
        raise InputError(
            f"clusters must fall from level to level, within 2 to {MAX_CLUSTERS}, got {clusters}"
        )
    if not 1 <= branches <= MAX_BRANCHES:
        raise InputError(f"branches must be from 1 to {MAX_BRANCHES}, got {branches}")
    if (paths := branches ** len(clusters)) > MAX_PATHS:
        raise InputError(f"these branches and levels make {paths:,} paths; the limit is {MAX_PATHS}")
    if not 0 <= perturbation <= 100:
        raise InputError(f"perturbation must be from 0 to 100, got {perturbation}")
