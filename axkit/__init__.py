"""Explain graph neural networks with proofs.

Public names load on first use, so ``import axkit`` imports no heavy module.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "AXpExplainer": "neural.pyg.explainer",
    "Box": "models.domains",
    "Graph": "data.graph",
    "GraphCollection": "data.collection",
    "InputError": "errors",
    "LinearModel": "models.linear",
    "SGC": "models.sgc",
    "adapt": "neural.matcha",
    "audit": "reasoning.auditing",
    "certify": "reasoning.certificates",
    "cycle_tree": "data.generators.motifs",
    "distill": "models.distillation",
    "explain": "reasoning.abduction",
    "extract_rules": "rules.extraction",
    "from_pyg": "neural.pyg.freezing",
    "load_explanations": "reasoning.storage",
    "load_graph": "data.loading",
    "load_model": "models.loading",
    "load_rules": "rules.loading",
    "make_report": "report.page",
    "relevance": "reasoning.queries",
    "spurious_motif": "data.generators.motifs",
    "train": "neural.providers",
    "verify": "reasoning.verification",
    "verify_all": "reasoning.bulk",
    "why": "reasoning.queries",
    "why_not": "reasoning.queries",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'axkit' has no attribute {name!r}")
    return getattr(import_module(f"axkit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
