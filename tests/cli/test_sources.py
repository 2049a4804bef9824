"""Sources and surfaces deliver their exact energy, whatever the cells and the step."""

import numpy as np
import pytest
from running import UNIT_MATERIAL, Case, Runner, box, outside_data

SPHERE = {"sphere": {"center": [0.31, 0.52, 0.47], "radius": 0.01}}


@pytest.mark.parametrize("cells", [1, 7, 20])
@pytest.mark.parametrize(
    "region", [box([0.13, 0.2, 0.31], [0.47, 0.21, 0.77]), SPHERE], ids=["box", "speck"]
)
def test_a_total_power_is_exact(run: Runner, region: Case, cells: int) -> None:
    case = {
        "grid": {"size": 1, "cells": cells},
        "materials": UNIT_MATERIAL,
        "initial": 0,
        "solve": {"step": 1e-4, "steps": 10},
    }
    results = run(case | {"sources": [{"region": region, "power": "400 W"}]})
    assert results["field.mean"] == pytest.approx(0.4, rel=1e-12)
    assert results["energy.added"] == pytest.approx(0.4, rel=1e-12)


@pytest.mark.parametrize(
    ("source", "joules"),
    [
        ({"power": 100, "scale": {"pulse": {"on_time": "50 ms", "off_time": 0.3, "count": 2}}}, 10),
        ({"power": {"table": [[0.1, 0], [0.1, 100], [0.15, 100], [0.15, 0]]}}, 5),
        ({"power": "t < 0.05 ? 100 : 0"}, 5),
        ({"power_density": "2*x"}, 2.9),
        ({"power_density": "2*x*t"}, 2.9**2 / 2),
        (
            {
                "power_density": 1,
                "region": {
                    "cylinder": {"from": [0.3, 0.3, 0.3], "to": [0.6, 0.7, 0.3], "radius": 0.2}
                },
            },
            2.9 * 0.02 * np.pi,
        ),
    ],
)
def test_energy_does_not_depend_on_the_step(run: Runner, source: Case, joules: float) -> None:
    case = {
        "grid": {"size": 1, "cells": 3},
        "materials": {"m": {"conductivity": 0.01, "heat_capacity": 1}},
        "initial": 0,
    }
    results = run(case | {"sources": [source], "solve": {"step": 0.29, "steps": 10}})
    assert results["field.mean"] == pytest.approx(joules, rel=1e-3 if "region" in source else 1e-6)
    assert abs(results["energy.imbalance"]) < 1e-12


@pytest.mark.parametrize("spacing", [10, 50, 100])
def test_a_scan_path_deposits_its_energy(run: Runner, spacing: int) -> None:
    (run.folder / "path.txt").write_text(
        "Mode X Y Z Power Parameter\n1 0 0 0 0 0\n0 0.002 0 0 195 0.8\n"
    )
    results = run(
        {
            "units": {"length": "um"},
            "grid": {"origin": [-300, -300, -100], "size": [2600, 600, 100], "spacing": spacing},
            "materials": {"m": {"conductivity": 5, "heat_capacity": 5e6}},
            "initial": 0,
            "sources": [
                {"beam": {"absorptivity": 0.3, "radius": 60, "path": {"file": "path.txt"}}}
            ],
            "solve": {"end": "3 ms", "step": spacing * 1e-6},
        }
    )
    assert results["energy.stored"] == pytest.approx(0.14625, rel=1e-10)


def test_a_beam_reports_what_misses(run: Runner) -> None:
    beam = {"power": 2, "radius": 0.1, "start": [0, 0.5]}
    results = run(
        {
            "grid": {"size": 1, "cells": 4},
            "materials": UNIT_MATERIAL,
            "initial": 0,
            "sources": [{"beam": beam}],
            "solve": {"end": 1},
        }
    )
    assert (results["energy.stored"], results["energy.lost"]) == pytest.approx((1, 1), rel=1e-9)


def test_one_step_crosses_the_melting_range(run: Runner) -> None:
    material = {
        "conductivity": 1,
        "density": 1,
        "specific_heat": 750,
        "latent_heat": 2e5,
        "melting": [1410, 1620],
    }
    case = {
        "grid": {"size": 1, "cells": 1},
        "materials": {"m": material},
        "initial": 1400,
        "solve": {"step": 1, "steps": 1},
    }
    results = run(case | {"sources": [{"power": 425e3}], "output": {"fields": ["liquid_fraction"]}})
    assert results["field.mean"] == pytest.approx(1700, abs=1e-9)
    assert results.array("liquid_fraction").item() == 1


def test_the_dose_doubles_with_each_degree(run: Runner) -> None:
    case = {
        "grid": {"size": 1, "cells": [2, 1, 1]},
        "materials": {"m": {"conductivity": 0, "heat_capacity": 1}},
        "units": {"temperature": "degC"},
    }
    results = run(
        case
        | {
            "initial": "x < 0.5 ? 45 : 42",
            "solve": {"end": "10 min"},
            "output": {"fields": ["dose"]},
        }
    )
    assert results.array("dose").ravel() == pytest.approx([40, 2.5])


def test_nothing_gets_hotter_than_the_hottest_input(run: Runner) -> None:
    hot = {
        "faces": "all",
        "radiation": {"emissivity": 1, "ambient": "3000 K"},
        "convection": {"h": 1e4, "ambient": "3000 K"},
    }
    case = {
        "grid": {"size": 0.03, "cells": 3},
        "geometry": [{"material": "wood"}],
        "initial": "300 K",
        "boundaries": [hot],
    }
    history = run(case | {"solve": {"steps": 100}}).table("history")
    assert 2999 < history["max"].max() <= 3000


def test_a_floorplan_delivers_its_trace(run: Runner) -> None:
    floorplan = {
        "file": str(outside_data("ev6.flp")),
        "trace": str(outside_data("gcc.ptrace")),
        "interval": "10 ms",
    }
    case = {
        "grid": {"size": [0.016, 0.016, 0.001], "cells": [13, 11, 1]},
        "geometry": [{"material": "silicon"}],
        "initial": 45,
    }
    results = run(case | {"sources": [{"floorplan": floorplan}], "solve": {"end": 1}})
    assert results["energy.stored"] == pytest.approx(40.207316, abs=1e-6)
    assert results["regions.L2.volume"] == pytest.approx(0.016 * 0.0098 * 0.001)


@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_more_sources_than_kinds_each_heat_their_own_place(run: Runner, method: str) -> None:
    dice = np.random.default_rng(5)
    cells = np.array([23, 17, 3])
    sources, wanted = [], np.zeros(cells)
    for _ in range(300):
        low = dice.random(3) * (cells - 1)
        high, density = np.minimum(low + 0.1 + 6 * dice.random(3), cells), dice.random()
        ramp = {"table": [[0, 0], [1, 2 * density]]}
        sources.append({"power_density": ramp, "region": box(low.tolist(), high.tolist())})
        shares = [
            np.diff(np.clip(np.arange(n + 1), a, b))
            for n, a, b in zip(cells, low, high, strict=True)
        ]
        wanted += density * np.einsum("i,j,k", *shares)
    case = {
        "grid": {"cells": cells.tolist(), "spacing": 1},
        "materials": {"m": {"conductivity": 0, "heat_capacity": 1}},
        "initial": 0,
        "sources": sources,
        "solve": {"method": method, "step": 0.5, "end": 1},
    }
    for ranks in (0, 3):
        results = run.on(ranks)(case)
        np.testing.assert_allclose(results.field(), wanted.T, atol=1e-7)
        assert results["energy.added"] == pytest.approx(wanted.sum(), rel=1e-9)
