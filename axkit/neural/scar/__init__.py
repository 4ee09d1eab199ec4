"""SCAR calibration (Huang et al., arXiv 2505.11335). Only `search` needs torch."""
