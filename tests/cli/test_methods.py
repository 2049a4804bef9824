"""The three time-stepping methods, and the choice between them."""

import shutil

import numpy as np
import pytest
from dense import DenseBody
from running import UNIT_MATERIAL, Case, Runner, box

METHODS = ["explicit", "super", "implicit"]
SECOND_ORDER = METHODS[1:]


@pytest.mark.parametrize("method", [*METHODS, "auto"])
@pytest.mark.parametrize("tolerance", [1e-2, 1e-3, 1e-4])
@pytest.mark.parametrize(
    ("cells", "end"), [((2, 2, 2), 0.3), ((9, 6, 7), 0.05), ((9, 6, 7), 9)], ids=str
)
def test_a_rough_field_meets_the_tolerance(
    run: Runner, cells: tuple[int, int, int], end: float, tolerance: float, method: str
) -> None:
    body = DenseBody(run, cells, 1.2)
    solve = {"end": end, "method": method, "tolerance": tolerance}
    results = run(body.case | {"solve": solve, "output": {"every": end / 2, "sample_every": end}})
    history = results.table("history")
    allowed = tolerance * (history["max"].max() - history["min"].min())
    for frame in (1, 2):
        assert body.error(results.array("temperature", frame), body.at(frame * end / 2)) < allowed
    assert abs(results["energy.imbalance"]) < 1e-10


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rate", [0.3, 1, 3, 10, 30])
@pytest.mark.parametrize("frequency", [0, 40])
def test_one_cell_meets_the_tolerance(
    run: Runner, frequency: int, rate: float, method: str
) -> None:
    """Any step is stable here, and few are accurate."""
    ambient = f"sin({frequency} * t)"
    case = {
        "grid": {"size": 1, "cells": 1},
        "materials": UNIT_MATERIAL,
        "initial": 0 if frequency else 1,
        "sources": [{"exchange": {"coefficient": rate, "ambient": ambient}}],
        "solve": {"end": 1, "method": method},
        "output": {"sample_every": 0.5},
    }

    def exact(time: np.ndarray) -> np.ndarray:
        decay = np.exp(-rate * time)
        wave = (rate * (np.exp(1j * frequency * time) - decay) / (rate + 1j * frequency)).imag
        return wave + case["initial"] * decay

    history = run(case).table("history")
    allowed = 1e-3 * np.ptp(exact(np.linspace(0, 1, 1000)))
    assert np.abs(history["mean"] - exact(history["time"])).max() < allowed


@pytest.mark.parametrize("method", SECOND_ORDER)
def test_the_error_falls_with_the_square_of_the_step(run: Runner, method: str) -> None:
    case = {
        "grid": {"size": 1, "cells": [40, 1, 1]},
        "materials": {"m": {"conductivity": {"table": [[0, 1], [9, 4]]}, "heat_capacity": 5}},
        "initial": 0,
        "boundaries": [{"faces": "x_min", "fixed": "t^3"}, {"faces": "x_max", "flux": "t^2"}],
        "sources": [{"power_density": "9 * t * x"}],
        "output": {"sample_every": 1},
    }
    coarse, middle, fine = (
        run(case | {"solve": {"end": 1, "step": step, "method": method}})["field.mean"]
        for step in (0.04, 0.02, 0.01)
    )
    assert np.log2((coarse - middle) / (middle - fine)) == pytest.approx(2, abs=0.3)


def test_one_huge_implicit_step_reaches_the_steady_state(run: Runner) -> None:
    body = DenseBody(run, (9, 6, 7), 1.2)
    results = run(body.case | {"solve": {"steps": 1, "step": 1e9}})
    assert results["method"] == "implicit"
    assert body.error(results.field(), body.steady()) < 1e-6


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize(("unit", "start", "size"), [("K", 297, 1), ("degC", 23.85, 1e-6)])
def test_small_implicit_steps_add_up(
    run: Runner, unit: str, start: float, size: float, precision: str
) -> None:
    case = {
        "units": {"temperature": unit},
        "grid": {"size": size, "cells": [7, 6, 5]},
        "materials": {"m": {"conductivity": 400, "heat_capacity": 3e6}},
        "initial": start,
        "sources": [{"power_density": 300}],
        "solve": {"method": "implicit", "step": 1, "steps": 1000},
        "compute": {"precision": precision},
    }
    results = run(case)
    allowed = 1e-9 if precision == "double" else 1e-6
    for extreme in ("min", "max"):
        assert results[f"field.{extreme}"] == pytest.approx(start + 0.1, abs=allowed)


@pytest.mark.parametrize("method", SECOND_ORDER)
@pytest.mark.parametrize("step", [None, 0.37])
def test_sources_deliver_their_energy(run: Runner, step: float | None, method: str) -> None:
    beam = {
        "power": 2,
        "radius": 0.05,
        "start": [0.3, 0.5],
        "path": [{"to": [0.7, 0.5], "speed": 1}],
    }
    case = {
        "grid": {"size": 1, "cells": 6},
        "materials": UNIT_MATERIAL,
        "initial": 0,
        "boundaries": [{"faces": "x_min", "power": {"table": [[0.1, 0], [0.15, 4], [0.2, 0]]}}],
        "sources": [
            {"power": 10, "scale": {"pulse": {"on_time": 0.05, "off_time": 0.25, "count": 3}}},
            {"power": "exp(-((t - 0.5) / 0.02)^2) / 0.02 / sqrt(pi)"},
            {"beam": beam},
        ],
        "solve": {"end": 1, "method": method} | ({"step": step} if step else {}),
        "output": {"sample_every": 1},
    }
    results = run(case)
    assert results["field.mean"] == pytest.approx(0.2 + 1.5 + 1 + 0.8, rel=1e-6)
    assert abs(results["energy.imbalance"]) < 1e-10


@pytest.mark.parametrize("melting", [1500, [1410, 1620]], ids=str)
def test_one_implicit_step_keeps_the_latent_heat(run: Runner, melting: float | list[float]) -> None:
    alloy = {"conductivity": 1, "density": 1, "specific_heat": 750, "latent_heat": 2e5}
    case = {
        "grid": {"size": 1, "cells": 1},
        "materials": {"alloy": alloy | {"melting": melting}},
        "initial": 1400,
        "sources": [{"power": 425e3}],
        "solve": {"method": "implicit", "step": 1, "steps": 1},
    }
    assert run(case)["field.mean"] == pytest.approx(1700, abs=1e-8)


def melting_block(method: str, precision: str) -> Case:
    wax = {"density": 1, "specific_heat": 1, "latent_heat": 2, "melting": 310}
    return {
        "units": {"temperature": "K"},
        "grid": {"size": 1, "cells": [12, 5, 6]},
        "materials": {"wax": wax | {"conductivity": {"table": [[300, 1], [330, 2]]}}}
        | UNIT_MATERIAL,
        "geometry": [{"material": "wax"}, {"material": "m", **box([0, 0, 0], [0.5, 1, 0.5])}],
        "initial": 300,
        "boundaries": [{"faces": "x_max", "radiation": {"emissivity": 0.1, "ambient": 300}}],
        "sources": [{"power": 200, "scale": {"pulse": {"on_time": 0.13, "off_time": 0.1}}}],
        "solve": {"end": 0.5, "method": method},
        "compute": {"precision": precision},
        "output": {"every": 0.1, "sample_every": 0.05, "fields": ["peak"]},
        "checkpoint": {"every": 0.07, "keep": 100},
    }


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("is_linear", [True, False], ids=["linear", "melting"])
def test_a_restart_takes_the_same_steps(
    run: Runner, is_linear: bool, precision: str, method: str
) -> None:
    case = melting_block(method, precision)
    if is_linear:
        case |= {"geometry": [{"material": "m"}], "boundaries": [{"faces": "x_max", "fixed": 300}]}
    whole = run(case)
    again = shutil.copytree(whole.path, run.folder / "again")
    resumed = run(case, "--restart", str(whole.checkpoints()[2]), out=again)
    assert resumed.contents() == whole.contents()
    assert resumed["energy"] == whole["energy"]


def test_all_methods_agree_on_a_melting_block(run: Runner) -> None:
    fine = run(melting_block("explicit", "double"), "--set", "solve.tolerance=1e-4")
    allowed = 1e-3 * (fine.array("peak").max() - 300)
    for method in METHODS:
        results = run(melting_block(method, "double"))
        for name in ("temperature", "peak"):
            assert np.abs(results.array(name) - fine.array(name)).max() < allowed, (method, name)
        assert abs(results["energy.imbalance"]) < 1e-9


@pytest.mark.parametrize(("end", "method"), [(1e-4, {"explicit", "super"}), (1e4, {"implicit"})])
def test_auto_is_implicit_where_the_case_is_stiff(
    run: Runner, end: float, method: set[str]
) -> None:
    case = {
        "grid": {"size": 1, "cells": 24},
        "materials": UNIT_MATERIAL,
        "initial": "x",
        "boundaries": [{"faces": "z_min", "fixed": 0}],
        "solve": {"end": end},
    }
    assert run(case)["method"] in method


@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_a_long_material_table_is_read_at_the_right_row(run: Runner, method: str) -> None:
    """An even block that is given the enthalpy up to one of 20,000 uneven rows ends at that row."""
    degrees = np.linspace(0, 100, 20_001)
    capacity = 2 + np.random.default_rng(1).random(degrees.size)
    np.savetxt(run.folder / "capacity.csv", np.stack([degrees, capacity], 1), delimiter=",")
    heat = np.cumsum((capacity[1:] + capacity[:-1]) / 2 * np.diff(degrees))
    case = {
        "grid": {"cells": [7, 2, 2], "size": 1},
        "materials": {"m": {"conductivity": 1e-3, "heat_capacity": {"file": "capacity.csv"}}},
        "initial": 0,
        "sources": [{"power": float(heat[14_320])}],
        "solve": {"method": method, "step": 0.125, "steps": 8},
    }
    np.testing.assert_allclose(run(case).field(), degrees[14_321], rtol=1e-7)


def test_a_large_implicit_step_takes_at_most_80_bytes_a_cell(run: Runner) -> None:
    speckle = np.random.default_rng(1).integers(0, 2, (168,) * 3, np.uint8)
    case = {
        "grid": {"spacing": 1},
        "materials": {"a": {"diffusivity": 1}, "b": {"diffusivity": 1e-4}},
        "geometry": {"image": run.save("speckle", speckle) | {"labels": {0: "a", 1: "b"}}},
        "initial": "x",
        "solve": {"method": "implicit", "step": 0.5, "steps": 1},
        "output": {"fields": "none"},
        "checkpoint": "none",
    }
    program = run({"grid": {"cells": 1}, "initial": 0, "solve": {"steps": 0}})["peak_memory_bytes"]
    results = run(case)
    assert results["peak_memory_bytes"] - program <= 80 * speckle.size
    assert abs(results["energy.imbalance"]) < 1e-9
