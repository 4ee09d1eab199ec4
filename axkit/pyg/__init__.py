"""The bridge to PyTorch Geometric: freezing a user's module, and explaining it inside PyG's Explainer."""

from axkit.extras import require_torch

require_torch()
