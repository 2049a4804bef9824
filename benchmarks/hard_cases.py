"""Steady problems that are hard for multigrid, at any size."""

from collections.abc import Iterator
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


def hard_cases(size: int, folder: Path) -> Iterator[tuple[str, Case]]:
    """Writes each case's image to `folder` before it yields the case."""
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
    yield "uniform", one | {"grid": {"cells": size, "spacing": 1}}
    axis = {"edges": [0, size], "cells": [size], "growth": [1000 ** (1 / size)]}
    yield "stretched 1000-fold", one | {"grid": {"x": axis, "y": axis, "z": axis}}
    yield "flat cells", one | {"grid": {"cells": size, "spacing": [1, 0.01, 1]}}
    yield "porous", mixture(blobs(size, 0.35), None)
    for contrast in (1e2, 1e4, 1e6):
        yield f"inclusions, contrast {contrast:g}", mixture(blobs(size, 0.15), 1 / contrast)
    yield "network, contrast 1e6", mixture(blobs(size, 0.5), 1e-6)
    layers = np.broadcast_to(np.arange(size) % 7 != 3, (size,) * 3)
    yield "thin layers along, contrast 1e6", mixture(layers, 1e-6)
    yield "thin layers across, contrast 1e6", mixture(layers.T, 1e-6)
    speckle = np.random.default_rng(1).random((size,) * 3, dtype=np.float32) < 0.5
    yield "random cells, contrast 1e4", mixture(speckle, 1e-4)
