"""TIF, the tree-like interpretable framework (Yang et al., ICLR 2025)."""

from axkit.extras import require_torch

require_torch()
