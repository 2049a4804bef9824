"""Steady solves."""

import sys

import numpy as np
import pytest
from dense import DenseBody
from running import ROOT, UNIT_MATERIAL, Case, Runner, box

sys.path.append(str(ROOT / "benchmarks"))
from hard_cases import hard_cases

STEADY: Case = {"materials": UNIT_MATERIAL, "solve": {"type": "steady"}}


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("growth", [1, 1.3])
@pytest.mark.parametrize("cells", [(2, 2, 2), (5, 1, 4), (13, 9, 11)], ids=str)
def test_a_random_body_matches_a_direct_solve(
    run: Runner, cells: tuple[int, int, int], growth: float, precision: str
) -> None:
    body = DenseBody(run, cells, growth)
    solve = {"solve": {"type": "steady", "tolerance": 1e-12}, "compute": {"precision": precision}}
    results = run(body.case | solve)
    assert body.error(results.field(), body.steady()) < (1e-10 if precision == "double" else 2e-7)
    assert abs(results["energy.imbalance"]) < 1e-10


def test_hard_cases_take_few_iterations(run: Runner) -> None:
    for name, case in hard_cases(43, run.folder):
        results = run(case)
        assert results["iterations"] <= 30, name
        assert results["residual"] <= 1e-8, name


@pytest.mark.parametrize(
    ("cells", "most"),
    [
        ((75, 140, 75), 20),
        ((50, 50, 3), 20),
        ((97, 1, 1), 20),
        ((700, 500, 1), 20),
        ((1, 1, 100_000), 30),
    ],
    ids=str,
)
def test_odd_shapes_take_like_iterations(
    run: Runner, cells: tuple[int, int, int], most: int
) -> None:
    case = STEADY | {
        "grid": {"cells": list(cells), "spacing": 1},
        "boundaries": [{"faces": "z_min" if cells[0] == 1 else "x_min", "fixed": 0}],
        "sources": [{"power_density": "1 + sin(x / 9) * cos(y / 7 + z / 5)"}],
        "output": {"fields": "none"},
    }
    assert run(case)["iterations"] <= most


def test_a_surface_probe_reads_the_surface(run: Runner) -> None:
    case = STEADY | {
        "grid": {"size": [0.1, 1, 1], "cells": [10, 1, 1]},
        "materials": {"m": {"conductivity": 10}},
        "boundaries": [{"faces": "x_min", "flux": 1000}, {"faces": "x_max", "fixed": 300}],
        "output": {"probes": {"surface": [0, 0.5, 0.5]}},
    }
    assert run(case)["probes.surface"] == pytest.approx(310, abs=1e-7)


@pytest.mark.parametrize("hot_conductivity", [0.02, 50])
def test_a_conductivity_that_changes_follows_kirchhoff(
    run: Runner, hot_conductivity: float
) -> None:
    """With k linear in T, the flow between two cell centres is exact."""
    case = STEADY | {
        "grid": {"size": 1, "cells": [200, 3, 2]},
        "materials": {"m": {"conductivity": {"table": [[0, 1], [100, hot_conductivity]]}}},
        "boundaries": [
            {"faces": "x_min", "fixed": 0},
            {"name": "hot", "faces": "x_max", "fixed": 100},
        ],
    }
    results = run(case)
    values = results.field()[0, 0]
    potential = values + (hot_conductivity - 1) * values**2 / 200
    np.testing.assert_allclose(np.diff(potential) * 200, results["boundaries.hot.heat_flow"], 1e-5)
    assert results["boundaries.hot.heat_flow"] == pytest.approx(50 * (1 + hot_conductivity), 3e-3)


@pytest.mark.parametrize("flux", [1e-3, 1e3, 1e8])
def test_a_body_radiates_its_heat_to_absolute_zero(run: Runner, flux: float) -> None:
    case = STEADY | {
        "units": {"temperature": "degC"},
        "grid": {"size": 0.01, "cells": 9},
        "materials": {"m": {"conductivity": 400}},
        "boundaries": [
            {"faces": "z_min", "flux": flux},
            {"name": "sky", "faces": "z_max", "radiation": {"emissivity": 0.5, "ambient": "0 K"}},
        ],
    }
    expected = (flux / 0.5 / 5.670374419e-8) ** 0.25
    assert run(case)["boundaries.sky.mean"] + 273.15 == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("film", [1e-6, 1, 1e9])
def test_weak_cooling_and_a_large_offset(run: Runner, film: float) -> None:
    case = STEADY | {
        "grid": {"size": 1e-3, "cells": 30},
        "materials": {"m": {"conductivity": 400}},
        "boundaries": [
            {"name": "air", "faces": "z_max", "convection": {"h": film, "ambient": 1e4}}
        ],
        "sources": [{"power": 1e-6 * film, "region": box([0, 0, 0], [2e-4, 3e-4, 1e-4])}],
    }
    assert run(case)["boundaries.air.mean"] == pytest.approx(1e4 + 1, abs=1e-5)


def test_the_flow_through_a_poor_layer_between_good_ones_is_right(run: Runner) -> None:
    case = STEADY | {
        "grid": {"size": 1, "cells": 30},
        "materials": {"good": {"conductivity": 1e6}, "poor": {"conductivity": 1}},
        "geometry": [{"material": "good"}, {"material": "poor", **box([0, 0, 0.4], [1, 1, 0.6])}],
        "boundaries": [
            {"name": "hot", "faces": "z_min", "fixed": 1},
            {"faces": "z_max", "fixed": 0},
        ],
    }
    assert run(case)["boundaries.hot.heat_flow"] == pytest.approx(1 / (0.2 + 0.8e-6), rel=1e-5)


def two_blocks() -> Case:
    return STEADY | {
        "grid": {"size": [9, 4, 4], "spacing": 1},
        "geometry": [
            {"name": "base", "material": "m", **box([0, 0, 0], [4, 4, 4])},
            {"name": "island", "material": "m", **box([5, 0, 0], [9, 4, 4])},
        ],
        "boundaries": [{"faces": "x_min", "fixed": 5}],
    }


def test_a_heated_part_without_cooling_is_refused_by_name(run: Runner) -> None:
    message = run.refusal(two_blocks() | {"sources": [{"power_density": 1}]})
    assert "'island'" in message
    assert "no path to any cooling" in message
    assert "level" in run.refusal(two_blocks() | {"boundaries": []})


def test_a_part_that_nothing_touches_stays_as_it_is(run: Runner) -> None:
    results = run(two_blocks() | {"initial": 2, "sources": [{"region": "base", "power": 16}]})
    assert results["regions.island.min"] == results["regions.island.max"] == pytest.approx(2)
    assert results["regions.base.max"] == pytest.approx(7)


def test_an_even_answer_needs_no_iteration(run: Runner) -> None:
    results = run(two_blocks())
    assert results["field.min"] == results["field.max"] == pytest.approx(5, abs=1e-14)


def test_a_solve_without_an_answer_fails(run: Runner) -> None:
    """More heat is drawn than radiation can bring at any temperature."""
    case = STEADY | {
        "units": {"temperature": "K"},
        "grid": {"size": 1, "cells": 4},
        "boundaries": [{"faces": "z_max", "radiation": {"emissivity": 1, "ambient": 300}}],
    }
    out = run(case).path
    done = run.attempt(case | {"sources": [{"power": -1e4}]}, out, "--overwrite")
    assert done.returncode == 1
    assert "did not converge" in done.stderr
    assert not (out / "summary.json").exists()


def test_a_steady_start_stays_until_the_load_changes(run: Runner) -> None:
    wax = {"conductivity": 1, "density": 1, "specific_heat": 1, "latent_heat": 3, "melting": 0.3}
    case = {
        "grid": {"size": 1, "cells": [20, 2, 2]},
        "materials": {"wax": wax},
        "initial": "steady",
        "boundaries": [{"faces": "x_min", "fixed": 0}],
        "sources": [{"power": {"table": [[1, 1], [1, 0]]}}],
        "solve": {"end": 2},
    }
    results = run(case)
    assert results["max@0"] == pytest.approx(0.5, abs=1e-7)
    assert results["mean@1"] == pytest.approx(results["mean@0"], abs=1e-7)
    assert results["max@2"] < 0.31


def test_a_resting_beam_heats_a_steady_body(run: Runner) -> None:
    beam = {"power": 4, "absorptivity": 0.5, "radius": 0.1, "start": [0.5, 0.5]}
    case = STEADY | {
        "grid": {"size": 1, "cells": 12},
        "boundaries": [{"name": "base", "faces": "z_min", "fixed": 0}],
        "sources": [{"beam": beam}],
    }
    assert run(case)["boundaries.base.heat_flow"] == pytest.approx(-2, rel=1e-6)


def test_a_stopped_solve_starts_again(run: Runner) -> None:
    case, out = (
        DenseBody(run, (9, 8, 7), 1).case | {"solve": {"type": "steady"}},
        run.folder / "out",
    )
    assert run.attempt(case, out, "--wall-limit", "1e-6 s").returncode == 3
    assert run(case, "--restart", out=out).contents() == run(case).contents()
