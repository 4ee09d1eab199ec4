"""Everything that needs torch: the providers, and the bridge to PyTorch Geometric."""

from axkit.errors import InputError

try:
    import torch  # noqa: F401
except ImportError as error:
    raise InputError(f"this needs torch ({error}); install axkit with its neural extra") from error
