"""Money and counts are skewed: most values are small, and a few are many times as large."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sortyard_models.rows import Mask

Values = NDArray[np.float64]

# The outermost rows on each side have no say in what is usual.
TAIL_SHARE = 0.02
# A value is extreme if it lies this share of the usual range beyond it.
EXTREME_REACH = 0.5
LEAST_ROWS = 30
_LEAST_SKEWNESS, _LEAST_RATIO, _MOST_NEGATIVE_SHARE = 0.6, 8, 0.1
_MOST_SAMPLED = 100_000


def choose_transform(values: Values) -> str:
    """`log` for amounts that have a long tail, and whose large values are many times the small."""
    positive = values[values > 0]
    if len(positive) < 2 or (values < 0).mean() > _MOST_NEGATIVE_SHARE:
        return "none"
    usual = np.clip(values, *_usual_range(values))
    skewness = np.mean((usual - usual.mean()) ** 3) / max(usual.std() ** 3, 1e-300)
    is_wide = usual.max() >= _LEAST_RATIO * log_unit(values)
    return "log" if skewness >= _LEAST_SKEWNESS and is_wide else "none"


def log_unit(values: Values) -> float:
    """A small value of the column. Below it the transform is straight, so zero is no leap."""
    sizes = np.abs(_sample(values))
    return float(np.quantile(sizes[sizes > 0], 0.05)) if sizes.any() else 1.0


def transformed(values: Any, unit: float | None) -> Any:
    return np.sign(values) * np.log1p(np.abs(values) / unit) if unit else values


def restored(values: Any, unit: float | None) -> Any:
    return np.sign(values) * np.expm1(np.abs(values)) * unit if unit else values


def is_extreme(values: Values) -> Mask:
    low, high = _usual_range(values)
    if len(values) < LEAST_ROWS or low == high:
        return np.zeros(len(values), bool)
    reach = EXTREME_REACH * (high - low)
    return (values < low - reach) | (values > high + reach)


def _usual_range(values: Values) -> tuple[float, float]:
    ordered = np.sort(_sample(values))
    tail = max(int(TAIL_SHARE * len(ordered)), 2 * (len(ordered) >= LEAST_ROWS))
    return ordered[tail], ordered[-1 - tail]


def _sample(values: Values) -> Values:
    return values[:: len(values) // _MOST_SAMPLED + 1]
