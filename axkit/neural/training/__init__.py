"""What all training shares: the loop, devices, options, matrices and state."""

from axkit.extras import require_torch

require_torch()
