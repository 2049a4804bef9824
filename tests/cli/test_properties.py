"""What must hold for any case, tried on seeded random ones."""

import itertools
from typing import Any

import numpy as np
import pytest
from random_cases import COLDEST, HOTTEST, SEEDS, Frame, RandomCase
from running import Runner

METHODS = ("explicit", "super", "implicit")
pytestmark = pytest.mark.parametrize("seed", SEEDS)


def test_all_methods_conserve_energy_and_agree(run: Runner, seed: int) -> None:
    case = RandomCase(seed).case
    exact = run(case, "--set=solve={end: 1, method: super, tolerance: 2e-5}")
    history = exact.table("history")
    span = history["max"].max() - history["min"].min()
    for method in METHODS:
        results = run(case, f"--set=solve.method={method}")
        assert abs(results["energy.imbalance"]) < 1e-9, method
        assert np.nanmax(abs(results.field() - exact.field())) < 1e-3 * span, method


def test_all_kernels_give_the_same_bits(run: Runner, seed: int) -> None:
    kernels = ["auto", "tiled", "fused"] + ["texture"] * (run.device == "cuda")
    case = RandomCase(seed).case | {"solve": {"steps": 43}}
    fields = {run(case, f"--set=compute.kernel={kernel}").field().tobytes() for kernel in kernels}
    assert len(fields) == 1


def test_nothing_leaves_the_range_of_the_inputs(run: Runner, seed: int) -> None:
    case = RandomCase(seed, has_sources=False).case
    case["output"] = {"sample_every": 0.02}
    for method in METHODS:
        history = run(case, f"--set=solve.method={method}").table("history")
        slack = 0 if method == "explicit" else 1e-3 * (HOTTEST - COLDEST)
        assert COLDEST - slack <= history["min"].min(), method
        assert history["max"].max() <= HOTTEST + slack, method


def solve_for(seed: int) -> dict[str, Any]:
    return {"steps": 60} if seed % 2 == seed // 2 % 2 else {"type": "steady", "tolerance": 1e-12}


def run_in(run: Runner, seed: int, frame: Frame) -> tuple[np.ndarray, list[float]]:
    """The field in the original's axes and unit, and the heat through each boundary."""
    case = RandomCase(seed, frame).case
    results = run(case | {"solve": solve_for(seed), "output": {}})
    field = np.transpose(results.field().T, np.argsort(frame.order)) - frame.temperature(0)
    return field, [one["heat_flow"] for one in results["boundaries"].values()]


def test_swapping_axes_or_units_changes_nothing(run: Runner, seed: int) -> None:
    field, flows = run_in(run, seed, Frame())
    order = list(itertools.permutations(range(3)))[1 + seed % 5]
    for frame in (Frame(order), Frame(in_mm_and_celsius=True)):
        other_field, other_flows = run_in(run, seed, frame)
        # A ball's share of a cell is sampled along x, to about this accuracy.
        is_sampled = frame.order[0] != 0 and "sphere" in str(RandomCase(seed).case["sources"])
        close = 1e-4 if is_sampled else 1e-9
        np.testing.assert_allclose(other_field, field, rtol=close)
        assert other_flows == pytest.approx(flows, abs=100 * close * max(map(abs, flows)))
