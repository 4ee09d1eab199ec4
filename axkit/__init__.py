"""Explain graph neural networks with proofs.

The public names are listed in __init__.pyi. They load on first use, so ``import axkit`` is quick.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# ``from axkit import *`` must work without the extras.
__all__ = sorted(set(_names) - {"AXpExplainer", "adapt", "from_pyg", "make_report"})
