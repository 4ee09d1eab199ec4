"""The bridge to PyTorch Geometric: freezing a user's module, and explaining it inside PyG's Explainer."""
