import numpy as np
import pytest

from axsolve.relu.separable import extremes


def test_the_extremes_are_those_of_a_fine_grid():
    random = np.random.default_rng(0)
    slopes, bias, contrasts = random.normal(size=(6, 5)), random.normal(size=5), random.normal(size=(2, 5))
    messages = np.maximum(bias + np.linspace(0, 1, 5001)[:, None, None] * slopes, 0) @ contrasts.T
    expected = [(extreme - messages[-1]).T for extreme in (messages.min(axis=0), messages.max(axis=0))]
    assert extremes(slopes, bias, contrasts).changes == pytest.approx(np.array(expected), abs=2e-3)
