import pytest
import torch


@pytest.fixture
def cuda():
    """The name of a CUDA device; tests that ask for it are skipped where there is none."""
    if not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    return "cuda"
