"""SGR: shortcut-guided graph rationalisation (Yue et al., Frontiers of Computer Science, 2025)."""

from axkit.extras import require_torch

require_torch()
