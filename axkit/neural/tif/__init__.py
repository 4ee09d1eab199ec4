"""TIF, the tree-like interpretable framework (Yang et al., ICLR 2025).

`fitting.fit_tif` has the options, for up to 6 levels, 128 clusters and 256 paths. A frozen model routes each
graph by itself, in float64. axkit departs from the paper or its code in these parts:

- A branch assigns by ``softmax(MLP(Z) + eps Z U_i)``. A free matrix added to S would depend on the graph's
  size and the order of its nodes.
- Routing in training is a straight-through sample. Otherwise the label never reaches the router.
- L_link compares ``S S^T`` with A, from four random partners a node. The printed shapes differ, and all pairs
  would cost the square of the graph's size.
- L_div is a hinge on small distances, and L_ent minus the entropy of a router's mean output. The printed
  signs pull branches together and sharpen routing.
- The head is linear, on the leaf alone. The code's head can bypass the tree, and admits no linear proof.
- `smoothing`, a sharpness loss, and clusters' inner and border edge weights as features are added, so that
  clusters follow communities.
"""

from axkit.extras import require_torch

require_torch()
