"""The seven-point step in Devito, in double precision: the best rate over its block sizes."""

import itertools
import os
import sys
import time

os.environ.setdefault("DEVITO_LANGUAGE", "openmp")
os.environ.setdefault("DEVITO_LOGGING", "ERROR")

import numpy as np
from devito import Eq, Grid, Operator, TimeFunction

STEPS = 6


def best_rate(size: int) -> float:
    grid = Grid(shape=(size,) * 3, dtype=np.float64)
    u = TimeFunction(name="u", grid=grid, space_order=2)
    u.data[:] = np.random.default_rng(0).random((size,) * 3)
    x, y, z = grid.dimensions
    t = grid.stepping_dim
    update = (
        0.26 * u[t, x, y, z]
        + 0.11 * u[t, x, y, z - 1]
        + 0.13 * u[t, x, y, z + 1]
        + 0.09 * u[t, x, y - 1, z]
        + 0.15 * u[t, x, y + 1, z]
        + 0.12 * u[t, x - 1, y, z]
        + 0.14 * u[t, x + 1, y, z]
    )
    operator = Operator(Eq(u.forward, update), opt="advanced")
    operator.apply(time_M=1)
    best = 0.0
    for planes, rows in itertools.product((16, 64), (8, 16, 32, 64)):
        start = time.perf_counter()
        operator.apply(time_M=STEPS - 1, x0_blk0_size=planes, y0_blk0_size=rows)
        best = max(best, size**3 * STEPS / (time.perf_counter() - start) / 1e9)
    return best


if __name__ == "__main__":
    print(f"Devito: {best_rate(int(sys.argv[1]) if len(sys.argv) > 1 else 512):.2f} Gcell/s")
