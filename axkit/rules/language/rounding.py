"""How rules read numbers, so that rounding never decides a comparison.

A float32 stands for the decimal that it prints as, and a sum is rounded to the digits that its terms bear
out. The SQL and Python exports repeat these steps.
"""

import numpy as np
from scipy import sparse

from axkit.arrays import Floats

WHOLE_UP_TO = 2.0**53  # float64 holds every whole number up to here
SINGLE_RANGE = (1e-37, 1e38)
SINGLE_DIGITS = (6, 7, 8, 9)  # one of these spells any float32
EXACT_DIGITS = 10  # a value this short, such as 1048576.25, is meant as it is
SUM_DIGITS = 14
SUM_RANGE = (1e-290, 1e13)  # larger sums keep every digit, so that whole numbers stay exact
MOST_TOLERANCE = 0.25  # which keeps whole numbers apart
TIE = 1e-12  # scores tie within this share of their total size


def as_decimals(values: Floats) -> Floats:
    """The values, with what was a float32 as the decimal that it prints as: 0.7, not 0.699999988."""
    size = abs(values)
    whole = (values == np.rint(values)) & (size <= WHOLE_UP_TO)
    todo = np.flatnonzero(~whole & (size > SINGLE_RANGE[0]) & (size < SINGLE_RANGE[1]))
    todo = todo[values[todo].astype(np.float32) == values[todo]]
    given, exponent = values[todo], np.floor(np.log10(size[todo])) + 1
    decimals = given
    for digits in SINGLE_DIGITS[::-1]:
        scale = 10 ** (digits - exponent)
        short = np.rint(given * scale) / scale
        decimals = np.where(short.astype(np.float32) == given, short, decimals)
    shifted = given * 10 ** (EXACT_DIGITS - exponent)
    result = values.copy()
    result[todo] = np.where(shifted == np.rint(shifted), given, decimals)
    return result


def with_decimals(matrix: sparse.csr_array) -> sparse.csr_array:
    """The matrix with its values `as_decimals`."""
    return sparse.csr_array((as_decimals(matrix.data), matrix.indices, matrix.indptr), matrix.shape)


def settled(sums: Floats, sizes: Floats) -> Floats:
    """Sums without their rounding errors, given the total size of each one's terms: 0.1 + 0.2 - 0.3 is 0."""
    within = (sizes > SUM_RANGE[0]) & (sizes < SUM_RANGE[1])
    scale = 10 ** (SUM_DIGITS - 1 - np.floor(np.log10(np.where(within, sizes, 1))))
    return np.where(within, np.rint(sums * scale) / scale, sums)


def cut_at(threshold: float, *, reached: bool) -> float:
    """The cut for which ``value >= cut`` says that a value has `reached` the threshold, or else passed it."""
    [threshold] = as_decimals(np.array([threshold], float)).tolist()
    tolerance = 1e-13 * abs(threshold) or 1e-300
    if abs(threshold) <= WHOLE_UP_TO:
        tolerance = min(tolerance, MOST_TOLERANCE)
    if reached:
        return threshold - tolerance
    return max(threshold + tolerance, float(np.nextafter(threshold, np.inf)))
