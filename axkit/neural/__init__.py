"""Everything that needs torch: the providers, and the bridge to PyTorch Geometric."""

from axkit.errors import InputError

try:
    import torch  # noqa: F401
except ImportError as error:
    raise InputError(f"this needs the neural extra ({error}): pip install 'axkit[neural]'") from error
