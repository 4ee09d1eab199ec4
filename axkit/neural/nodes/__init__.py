"""The node classifiers that axkit trains, and that SCAR can calibrate."""

from axkit.extras import require_torch

require_torch()
