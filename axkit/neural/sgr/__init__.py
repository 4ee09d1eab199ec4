"""SGR: shortcut-guided graph rationalisation (Yue et al., Frontiers of Computer Science, 2025)."""
