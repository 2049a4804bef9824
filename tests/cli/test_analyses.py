"""Gradients, histograms, probes and statistics against numpy."""

import numpy as np
import pytest
from running import UNIT_MATERIAL, Runner, box


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("shape", [(2, 2, 2), (5, 3, 263), (37, 41, 43)], ids=str)
def test_gradient_and_histograms_equal_numpys(
    run: Runner, shape: tuple[int, int, int], precision: str
) -> None:
    real = np.float64 if precision == "double" else np.float32
    # Tenths put many values on the edges of bins.
    image = (300 + np.random.default_rng(0).integers(0, 400, shape) / 10).astype(real)
    requests = {
        "few": {"bins": 40, "range": [300, 340]},
        "part": {"bins": 7, "range": [310, 320]},
        "many": {"bins": 4096, "range": [299, 341]},
        "most": {"bins": 50000, "range": [299, 341]},
        "own": {"bins": 3},
        "steep": {"of": "gradient", "bins": 5, "range": [0, 333]},
    }
    results = run(
        {
            "grid": {"spacing": [0.5, 0.25, 2]},
            "initial": run.save("image", image),
            "solve": {"steps": 0},
            "compute": {"precision": precision},
            "output": {"fields": ["gradient"], "histograms": requests},
        }
    )
    assert np.array_equal(results.array("temperature"), image)
    assert results["field.mean"] == pytest.approx(image.mean(dtype=float), rel=1e-13)
    gradient = np.stack(np.gradient(image.astype(float), 2, 0.25, 0.5)[::-1], axis=-1)
    np.testing.assert_allclose(results.array("gradient"), gradient, atol=500 * np.finfo(real).eps)
    for name, request in requests.items():
        keys = np.linalg.norm(gradient, axis=-1) if "of" in request else image
        counts, edges = np.histogram(keys, request["bins"], request.get("range"))
        sums = np.histogram(keys, edges, weights=image.astype(float))[0]
        table = results.table(f"histogram_{name}")
        inside = np.isfinite(table["upper"] - table["lower"])
        assert np.array_equal(table["count"][inside], counts), name
        assert table["count"].sum() == image.size
        np.testing.assert_allclose(table["volume"], table["count"] * 0.25)
        np.testing.assert_allclose(
            (table["mean"][inside] * counts)[counts > 0], sums[counts > 0], rtol=1e-9
        )


def test_a_field_of_one_value_has_numpys_range(run: Runner) -> None:
    case = {
        "grid": {"cells": 40, "size": 1},
        "initial": 7,
        "solve": {"steps": 0},
        "output": {"histograms": {"h": {"bins": 4}}},
    }
    table = run(case).table("histogram_h")
    assert table["lower"].tolist() == [6.5, 6.75, 7, 7.25]
    assert table["count"].tolist() == [0, 0, 64000, 0]


def test_analyses_on_a_stretched_grid_are_weighted(run: Runner) -> None:
    axis = {"edges": [0, 1], "cells": [9], "growth": [1.4]}
    widths = 1.4 ** np.arange(9) / (1.4 ** np.arange(9)).sum()
    centres = np.cumsum(widths) - widths / 2
    volumes = widths[:, None, None] * widths[:, None] * widths
    image = np.random.default_rng(0).random((9, 9, 9))
    results = run(
        {
            "grid": {"x": axis, "y": axis, "z": axis},
            "materials": UNIT_MATERIAL,
            "initial": run.save("image", image),
            "boundaries": [
                {"name": "rest", "faces": "z_max", "flux": 3},
                {
                    "name": "patch",
                    "faces": "z_max",
                    "flux": 3,
                    "within": box([0, 0, 1], [0.4, 1, 1]),
                },
            ],
            "solve": {"steps": 0},
            "output": {"fields": ["gradient"], "histograms": {"h": {"bins": 6}}},
        }
    )
    assert results.series()[0][1].suffix == ".vtr"
    assert results["field.mean"] == pytest.approx((image * volumes).sum(), rel=1e-13)
    np.testing.assert_allclose(
        results.table("histogram_h")["volume"],
        np.histogram(image, 6, weights=volumes)[0],
        rtol=1e-12,
    )
    gradient = np.stack(np.gradient(image, centres, centres, centres)[::-1], axis=-1)
    np.testing.assert_allclose(results.array("gradient"), gradient, atol=1e-11)
    held = centres < 0.4
    areas = (widths[:, None] * widths)[:, held]
    assert results["boundaries.patch.area"] == pytest.approx(areas.sum())
    assert results["boundaries.patch.heat_flow"] + results[
        "boundaries.rest.heat_flow"
    ] == pytest.approx(3)
    surface = image[-1][:, held] + 3 * widths[-1] / 2
    assert results["boundaries.patch.mean"] == pytest.approx((surface * areas).sum() / areas.sum())


def test_voids_and_regions_keep_their_cells_apart(run: Runner) -> None:
    results = run(
        {
            "grid": {"size": [8, 6, 4], "spacing": 1},
            "materials": UNIT_MATERIAL,
            "geometry": [
                {"material": "m", **box([0, 0, 0], [8, 4, 4])},
                {"name": "end", "material": "m", **box([6, 0, 0], [8, 6, 4])},
            ],
            "initial": "2*x + 3*y - z",
            "solve": {"steps": 0},
            "output": {
                "fields": ["gradient"],
                "probes": {"p": [2.2, 1.7, 3.1]},
                "histograms": {
                    "all": {},
                    "end": {"region": "end"},
                    "corner": {"region": box([4, 3, 0], [7, 6, 1])},
                },
            },
        }
    )
    solid = results.array("vtkGhostType") == 0
    assert solid.sum() == 144
    assert np.array_equal(np.isnan(results.field()), ~solid)
    np.testing.assert_allclose(
        results.array("gradient")[solid], np.broadcast_to([2, 3, -1], (144, 3))
    )
    assert results["regions.end"] == pytest.approx({"volume": 48, "min": 11, "max": 31, "mean": 21})
    assert results["probes.p"] == pytest.approx(6.4)
    assert [
        results.table(f"histogram_{name}")["count"].sum() for name in ("all", "end", "corner")
    ] == [144, 48, 5]
