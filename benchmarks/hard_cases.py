"""Steady problems that are hard for multigrid, at any size."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

Case = dict[str, Any]


def blobs(size: int, share: float) -> np.ndarray:
    """Smoothed noise, true in `share` of the cells, with features about six cells across."""
    noise = np.random.default_rng(size).standard_normal((size,) * 3, dtype=np.float32)
    for _ in range(6):
        for axis in range(3):
            noise = noise + np.roll(noise, 1, axis)
    mask: np.ndarray = noise < np.quantile(noise[::3, ::3, ::3], share)
    return mask


def hard_cases(size: int, folder: Path, pattern: str = "") -> Iterator[tuple[str, Case]]:
    """Those whose names match. Writes each case's image to `folder` before it yields the case."""
    ends = [{"faces": "z_min", "fixed": 1}, {"faces": "z_max", "fixed": 0}]
    base: Case = {"boundaries": ends, "solve": {"type": "steady"}}

    def mixture(mask: np.ndarray, other: float | None) -> Case:
        np.save(folder / "phases.npy", mask.astype(np.uint8))
        labels = {"0": "void" if other is None else "b", "1": "a"}
        return base | {
            "grid": {"spacing": 1},
            "materials": {"a": {"conductivity": 1}, "b": {"conductivity": other or 1}},
            "geometry": [{"image": {"file": "phases.npy", "labels": labels}}],
        }

    one = base | {
        "materials": {"a": {"conductivity": 1}},
        "sources": [{"power_density": f"x*y/{size}^4"}],
    }
    axis = {"edges": [0, size], "cells": [size], "growth": [1000 ** (1 / size)]}
    layers = np.broadcast_to(np.arange(size) % 7 != 3, (size,) * 3)
    dice = np.random.default_rng(1)
    makers: dict[str, Callable[[], Case]] = {
        "uniform": lambda: one | {"grid": {"cells": size, "spacing": 1}},
        "stretched 1000-fold": lambda: one | {"grid": {"x": axis, "y": axis, "z": axis}},
        "flat cells": lambda: one | {"grid": {"cells": size, "spacing": [1, 0.01, 1]}},
        "porous": lambda: mixture(blobs(size, 0.35), None),
        "inclusions, contrast 1e2": lambda: mixture(blobs(size, 0.15), 1e-2),
        "inclusions, contrast 1e4": lambda: mixture(blobs(size, 0.15), 1e-4),
        "inclusions, contrast 1e6": lambda: mixture(blobs(size, 0.15), 1e-6),
        "network, contrast 1e6": lambda: mixture(blobs(size, 0.5), 1e-6),
        "thin layers along, contrast 1e6": lambda: mixture(layers, 1e-6),
        "thin layers across, contrast 1e6": lambda: mixture(layers.T, 1e-6),
        "random cells, contrast 1e4": lambda: mixture(
            dice.random((size,) * 3, np.float32) < 0.5, 1e-4
        ),
    }
    return ((name, make()) for name, make in makers.items() if re.search(pattern, name))
