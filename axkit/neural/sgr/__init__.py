"""SGR: shortcut-guided graph rationalisation (Yue et al., Frontiers of Computer Science, 2025).

Shortcuts are learnt first, so a briefly trained *guider* stands in for them. Training keeps the rationale
from sharing information with the guider, and makes the prediction hold when the rest of the graph is swapped
for another's. `fitting.fit_sgr` has the options.

Unlike the authors, axkit has 4 layers, as 2 hardly tell a house from a ladder, and pools by sums, as a mean
dilutes a motif. It keeps the guider frozen, never swaps a graph with itself, takes L_diff's variance over
environments, always uses the linear head, reads no bond features, and adds `cap_degree`.
"""

from axkit.extras import require_torch

require_torch()
