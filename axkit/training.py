"""One way in to every model that axkit trains. Plain SGC and the linear model need no torch."""

from typing import Any

from axkit.data.dataset import Dataset, numbered
from axkit.data.given import as_graph
from axkit.data.graph import Graph
from axkit.data.ranges import is_measured
from axkit.errors import InputError, some, warn
from axkit.extras import require_torch
from axkit.models.base import Model
from axkit.models.means import fit_means
from axkit.models.performance import judged, with_caveat
from axkit.models.sgc import SGC

_OF_NODES = ("sgc", "linear", "gcn", "sage", "gat", "gpr")
_LEAST_KEPT = 0.7
_OF_GRAPHS = ("gin", "sgr", "tif")


def train(
    data: Any,
    model: str | None = None,
    *,
    device: str = "auto",
    seed: int = 0,
    scar: bool = False,
    binarize: bool = False,
    max_terms: int | None = None,
    **options: Any,
) -> Model:
    """Train a model on the training targets, choose on the validation targets, and freeze it.

    Columns are centred and scaled inside the model, and rare classes weigh as much as common ones. A model
    that is no better than the majority class says so in `model.caveat`. Plain SGC and "linear" need no torch.

    Parameters
    ----------
    data : a graph for "sgc", "linear", "gcn", "sage", "gat" and "gpr"; a collection for the others
    model : by default "gin" for a collection, "linear" for a table of measurements or categories, and else
        "sgc". "linear" has weights of its own for a node's columns, their mean over its senders, and that
        over its receivers.
    device : "cpu", "cuda", "cuda:N" or "auto": CUDA, if there is one, for one graph of 10,000 nodes or more
    scar : calibrate an "sgc", "gcn" or "gat" by SCAR, or by a temperature if validation nodes prefer that
    binarize : the model sees every non-zero feature as 1
    max_terms : cut an "sgc" or "linear" model down to a scorecard of at most this many terms. The
        scorecard is the model, and `axkit.extract_rules` gives it as it is.
    options : the model's own, such as `hops`, `epochs` and `hidden`. An unknown one is an error that lists
        them all. "gcn" has hidden=64, dropout=0.6, learning_rate=0.02, decay=5e-4, epochs=1000 and
        patience=200; "gat" the same, with heads=8 of hidden=8; "gpr" hops=9, hidden=32, relu=False and
        epochs=500. For graphs see `fit_gin`, `fit_sgr` and `fit_tif` under axkit.neural.

    Notes
    -----
    A dense column is centred if its mean is over two standard deviations from 0, so a gap written as 0 there
    is a huge outlier. It is scaled if it is about ten times larger or smaller than most. A class is rare if
    the largest is over 10 times its size, or holds most targets and is over 4 times. An SGC without
    validation nodes takes a fifth of the training nodes. On a CPU training uses one thread, so a seed gives
    the same model on every run. A run that diverges is an error.
    """
    data = as_graph(data)
    if max_terms is not None:
        if model not in (None, "sgc", "linear") or scar is not False:
            raise InputError(
                "max_terms is for plain sgc or linear; of others, extract a scorecard and take its as_model()"
            )
        return _scorecard(
            train(data, model, device=device, seed=seed, binarize=binarize, **options), data, max_terms, seed
        )
    if model is None and getattr(data, "noun", "") == "graph":
        model = "gin"
    if model is None:
        of_sgc = scar is not False or binarize is not False or "hops" in options
        model = "linear" if _is_table(data) and not of_sgc else "sgc"
    _check_kind(data, model)
    if model not in ("sgc", "linear") or scar is not False:
        require_torch()
        from axkit.neural.providers import train_network

        return train_network(data, model, device=device, seed=seed, scar=scar, binarize=binarize, **options)
    if model == "linear" and (unknown := [*options, *["binarize"] * (binarize is not False)]):
        raise InputError(f"linear has no option {some(unknown)}; for a network, choose sage")
    if unknown := [name for name in options if name != "hops"]:
        raise InputError(f"sgc has no option {some(unknown)}; it has hops. For a network, choose gcn")
    if device not in ("auto", "cpu"):
        from axkit.neural.training.devices import choose_device

        choose_device(device)  # these run on the CPU, but a slip is told
    if model == "linear":
        return fit_means(data, seed=seed)
    return SGC.fit(data, binarize=binarize, seed=seed, **options)


def _scorecard(dense: Model, data: Graph, max_terms: int, seed: int) -> Model:
    """The dense model labels many more inputs than the user did, which is what lets so few terms do well."""
    from axkit.rules.as_model import ScorecardModel
    from axkit.rules.extraction import extract_rules

    rules = extract_rules(with_caveat(dense, ""), data, "scorecard", max_terms=max_terms, seed=seed)
    if rules.held_out and (kept := rules.held_out.balanced or 0) < _LEAST_KEPT:
        warn(
            f"the scorecard gives the uncut model's class to only {kept:.0%} of held-out nodes, "
            "in the mean over the classes; allow more terms, or extract grounded rules from the uncut model"
        )
    model = ScorecardModel(rules.classifier)
    ranges = dense.ranges and [
        dense.ranges[data.feature_names.index(name)] for name in model.feature_names or ()
    ]
    return judged(model.replace(domain=dense.domain, ranges=ranges), data)


def _is_table(data: Any) -> bool:
    """Whether nodes have named columns of measurements or categories."""
    return isinstance(data, Graph) and data.feature_names != numbered(data.n_features) and is_measured(data)


def _check_kind(data: Any, model: str) -> None:
    if not isinstance(data, Dataset):
        raise InputError(f"expected data as axkit.load_graph returns them, got {type(data).__name__}")
    if not isinstance(model, str) or model not in _OF_NODES + _OF_GRAPHS:
        raise InputError(f"unknown model {model!r:.60}; expected one of {', '.join(_OF_NODES + _OF_GRAPHS)}")
    if isinstance(data, Graph) and model in _OF_GRAPHS:
        cause = f"{model} classifies whole graphs, and this is one graph; choose {', '.join(_OF_NODES)}"
        raise InputError(cause, data.name)
    if not isinstance(data, Graph) and model in _OF_NODES:
        cause = (
            f"{model} classifies nodes, and this is a collection of graphs; choose {', '.join(_OF_GRAPHS)}"
        )
        raise InputError(cause, data.name)
