"""SCAR calibration (Huang et al., arXiv 2505.11335). Only `search` needs torch.

Five networks are trained, with ever less decay on the last layer. Then a node's hidden vector is pulled
towards its predicted class's weights: by `alpha` if a training node of the given data sends to it, else by
`beta`, and not at all if it is one.

Unlike the authors' code, axkit starts from Glorot weights, pulls a GAT after its last attention layer, and
does not normalise rows, so that Boolean features stay Boolean.
"""
