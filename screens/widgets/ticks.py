"""Round numbers for an axis."""

import math


def padded(low: float, high: float) -> tuple[float, float]:
    margin = (high - low) * 0.06 if high - low > abs(high) * 1e-9 else abs(high) * 0.01 or 1
    return low - margin, high + margin


def round_ticks(low: float, high: float, most: int, whole: bool = False) -> tuple[list[float], list[str]]:
    """At most `most` ticks between the limits, at multiples of 1, 2 or 5, with their labels."""
    rough = max((high - low) / max(2, most), 1 if whole else 1e-300)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    ticks = [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if not 1e-5 < step < 1e12:
        return ticks, [f"{tick:.3g}" for tick in ticks]
    unit, suffix = next(
        (unit, suffix)
        for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k"), (1, ""))
        if step >= unit / 2 or unit == 1
    )
    decimals = max(0, -math.floor(math.log10(step / unit) + 1e-9))
    return ticks, [f"{tick / unit:.{decimals}f}{suffix}" if tick else "0" for tick in ticks]
