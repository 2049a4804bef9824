"""Cases with exact or published answers, the examples, and the manual's snippets."""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from running import ROOT, UNIT_MATERIAL, Runner, box, outside_data

REFERENCES = ROOT / "tests" / "reference"
CASES = sorted([*REFERENCES.glob("*.yaml"), *(ROOT / "cases").glob("*.yaml")])


def with_data(case: Path, folder: Path) -> Path:
    """A copy that names the outside files which the case needs, if it needs any."""
    text, count = re.subn(
        r"\.\./data/([\w.]+)", lambda name: str(outside_data(name[1])), case.read_text()
    )
    if count == 0:
        return case
    (folder / case.name).write_text(text)
    return folder / case.name


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_expectations_hold(run: Runner, case: Path) -> None:
    run(with_data(case, run.folder)).check_expectations(case)


@pytest.mark.parametrize("method", ["explicit", "super", "implicit"])
@pytest.mark.parametrize("name", ["nafems_t3", "sfpe_8", "stefan", "quenched_sphere"])
def test_expectations_hold_with_every_method(run: Runner, name: str, method: str) -> None:
    case = REFERENCES / f"{name}.yaml"
    run(case, "--set", f"solve.method={method}").check_expectations(case)


@pytest.mark.parametrize("growth", [1, 3])
def test_error_falls_with_the_square_of_the_spacing(run: Runner, growth: float) -> None:
    errors = []
    for cells in (8, 16, 32):
        axis = {"edges": [0, 1], "cells": [cells], "growth": [growth ** (1 / cells)]}
        field = run(
            {
                "grid": {"x": axis, "y": axis, "z": axis},
                "materials": {"m": {"conductivity": [1, 2, 0.5], "heat_capacity": 2}},
                "initial": "sin(pi*x) * cos(pi*y) * sin(pi*z/2)",
                "boundaries": [{"faces": ["x_min", "x_max", "z_min"], "fixed": 0}],
                "solve": {"end": 0.02, "step": 0.02 / cells**2},
            }
        ).field()
        edges = np.concatenate([[0], np.cumsum(growth ** (np.arange(cells) / cells))])
        x = (edges[1:] + edges[:-1]) / 2 / edges[-1]
        mode = np.sin(np.pi * x / 2)[:, None, None] * np.cos(np.pi * x)[:, None] * np.sin(np.pi * x)
        widths = np.diff(edges) / edges[-1]
        squares = (field - mode * np.exp(-0.02 * np.pi**2 * 3.125 / 2)) ** 2
        errors.append(np.sqrt(squares @ widths @ widths @ widths))
    assert np.log2(errors[1] / errors[2]) == pytest.approx(2, abs=0.1)
    assert errors[0] > 3 * errors[1]


def test_layers_and_a_contact_add_as_resistances(run: Runner) -> None:
    layers = {
        "a": {"conductivity": 0.25, "heat_capacity": 1},
        "b": {"conductivity": 4, "heat_capacity": 9},
    }
    results = run(
        {
            "grid": {"size": [0.32, 1, 1], "max_spacing": [0.07, 1, 1]},
            "materials": layers,
            "geometry": [{"material": "b"}, {"material": "a", **box([0, 0, 0], [0.1, 1, 1])}],
            "contacts": [{"between": ["a", "b"], "resistance": 0.01}],
            "initial": "0 °C",
            "boundaries": [
                {
                    "name": "in",
                    "faces": "x_min",
                    "convection": {"h": "8 W/m2K", "ambient": "20 °C"},
                },
                {"faces": "x_max", "convection": {"resistance": "0.04 K/W", "ambient": "14 degF"}},
            ],
            "solve": {"end": 10},
            "output": {
                "probes": {"surface": [0, 0.5, 0.5], "inside": [0.095, 0, 1]},
                "fields": ["flux"],
            },
        }
    )
    flow = 30 / (1 / 8 + 0.1 / 0.25 + 0.01 + 0.22 / 4 + 0.04)
    assert results["boundaries.in.heat_flow"] == pytest.approx(flow, rel=1e-9)
    assert results["probes.surface"] == pytest.approx(20 - flow / 8, rel=1e-9)
    assert results["probes.inside"] == pytest.approx(20 - flow * (1 / 8 + 0.095 / 0.25), rel=1e-9)
    assert results.array("flux") == pytest.approx(
        np.broadcast_to([flow, 0, 0], (1, 1, 6, 3)), rel=1e-9
    )


def test_a_radiating_tip_reaches_the_nafems_value(run: Runner) -> None:
    results = run(
        {
            "grid": {"size": [0.1, 0.01, 0.01], "cells": [10, 1, 1]},
            "materials": {"steel": {"conductivity": 55.6, "heat_capacity": 1e4}},
            "initial": "300 K",
            "boundaries": [
                {"faces": "x_min", "fixed": "1000 K"},
                {
                    "name": "tip",
                    "faces": "x_max",
                    "radiation": {"emissivity": 0.98, "ambient": "300 K"},
                },
            ],
            "solve": {"end": 20},
        }
    )
    assert results["boundaries.tip.mean"] == pytest.approx(927.0, abs=0.05)


def test_perfused_tissue_reaches_pennes_solution(run: Runner) -> None:
    results = run(
        {
            "grid": {"size": [0.03, 1, 1], "cells": [120, 1, 1]},
            "materials": {"tissue": {"conductivity": 0.3, "heat_capacity": 1e3}},
            "initial": 37,
            "boundaries": [
                {"name": "skin", "faces": "x_min", "convection": {"h": 50, "ambient": 20}},
                {"faces": "x_max", "fixed": 37},
            ],
            "sources": [
                {"exchange": {"coefficient": 1996.4, "ambient": 37}},
                {"power_density": 700},
            ],
            "solve": {"end": 6},
        }
    )
    assert results["boundaries.skin.mean"] == pytest.approx(25.7391, abs=0.005)


def test_the_automatic_step_is_accurate_on_one_cell(run: Runner) -> None:
    case = {
        "grid": {"size": 1, "cells": 1},
        "materials": UNIT_MATERIAL,
        "initial": 1,
        "boundaries": [{"faces": "x_min", "convection": {"h": 2, "ambient": 0}}],
        "solve": {"end": 50},
    }
    history = run(case).table("history")
    assert len(history["time"]) == 101
    assert np.abs(history["mean"] - np.exp(-history["time"])).max() < 1e-3


def test_single_precision_does_not_stall(run: Runner) -> None:
    case = {
        "grid": {"size": 1, "cells": 4},
        "materials": UNIT_MATERIAL,
        "initial": 310.15,
        "sources": [{"power_density": 1e-2}],
        "solve": {"step": 1e-3, "steps": 100_000},
        "compute": {"precision": "single"},
    }
    assert run(case)["field.mean"] == pytest.approx(311.15, abs=5e-5)


@pytest.mark.parametrize("second", ["copper", "steel"])
def test_an_insulated_box_keeps_its_heat_in_single_precision(run: Runner, second: str) -> None:
    results = run(
        {
            "grid": {"size": [0.008, 0.007, 0.005], "spacing": 0.001},
            "geometry": [
                {"material": "copper"},
                {"material": second, **box([0, 0, 0], [0.003, 1, 1])},
            ],
            "initial": "300 + 1e4*x + 10*sin(900*y)",
            "solve": {"steps": 1_000_000},
            "compute": {"precision": "single"},
        }
    )
    capacity = 5 * 8933 * 385 + 3 * {"copper": 8933 * 385, "steel": 7854 * 434}[second]
    assert abs(results["energy.stored"]) / (capacity * 35e-9) < 3e-5
    assert results["field.max"] - results["field.min"] < 1e-4


def test_the_manuals_cases_run(cpu: Runner) -> None:
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    cases = [
        text for page in pages for text in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S)
    ]
    assert cases
    for text in cases:
        results = cpu(text)
        assert abs(results["energy.imbalance"]) < (1e-6 if results["method"] == "steady" else 1e-9)


def test_built_in_materials_are_as_the_manual_lists_them(cpu: Runner) -> None:
    rows = re.findall(
        r"^\| `(\w+)`[^|]*\| ([\d.]+) \| ([\d.]+) \| ([\d.]+) \|",
        (ROOT / "docs/materials.md").read_text(),
        re.M,
    )
    assert len(rows) >= 20
    for name, conductivity, density, specific_heat in rows:
        case = yaml.safe_load("{grid: {size: 1, cells: 1}, initial: 0, solve: {step: 1, steps: 1}}")
        case |= {"geometry": [{"material": name}], "boundaries": [{"faces": "x_min", "fixed": 1}]}
        expected = 2 * float(conductivity) / (float(density) * float(specific_heat))
        assert cpu(case)["field.mean"] == pytest.approx(expected, rel=1e-8), name
