"""Effective conductivity and tortuosity."""

import numpy as np
import pytest
from running import Case, Runner, box

EFFECTIVE: Case = {"materials": {"pore": {"diffusivity": 1}}, "solve": {"type": "effective"}}


def pores(run: Runner, mask: np.ndarray) -> Case:
    image = run.save("pores", mask.astype(np.uint8)) | {"labels": {0: "void", 1: "pore"}}
    return EFFECTIVE | {"grid": {"spacing": "1 um"}, "geometry": [{"image": image}]}


@pytest.mark.parametrize("periodic", [[], ["x", "y", "z"]])
def test_an_open_box_has_a_tortuosity_of_one(run: Runner, periodic: list[str]) -> None:
    results = run(EFFECTIVE | {"grid": {"cells": [7, 11, 13], "size": 1, "periodic": periodic}})
    for axis in "xyz":
        assert results[f"effective.{axis}.tortuosity"] == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("unit", ["K", "degF"])
@pytest.mark.parametrize("good", [100, 1e6])
def test_layers_add_in_series_and_in_parallel(run: Runner, good: float, unit: str) -> None:
    case = EFFECTIVE | {
        "units": {"temperature": unit},
        "grid": {"cells": [10, 3, 2], "spacing": 1},
        "materials": {"a": {"conductivity": 1}, "b": {"conductivity": good}},
        "geometry": [{"material": "b"}, {"material": "a", **box([2, 0, 0], [7, 3, 2])}],
    }
    results = run(case)
    assert results["effective.x.conductivity"] == pytest.approx(2 / (1 + 1 / good), rel=1e-9)
    assert results["effective.y.conductivity"] == pytest.approx((1 + good) / 2, rel=1e-9)
    assert results["phase_fractions"] == {"a": 0.5, "b": 0.5}


@pytest.mark.parametrize("flaw", ["blind", "corner"])
def test_a_broken_pore_does_not_percolate(run: Runner, flaw: str) -> None:
    mask = np.zeros((8, 4, 4))
    mask[:4, 1, 1] = 1
    mask[4:, 2, 2] = flaw == "corner"
    out = run.folder / "out"
    assert "does not percolate" in run.attempt(pores(run, mask), out).stdout
    result = run(pores(run, mask), "--restart", out=out)["effective.z"]
    assert (result["conductivity"], result["tortuosity"], result["connected_fraction"]) == (
        0,
        None,
        0,
    )


def test_isolated_pores_change_only_the_fractions(run: Runner) -> None:
    random = np.random.default_rng(0)
    mask = np.zeros((30, 30, 30), bool)
    mask[:, :, :14] = random.random((30, 30, 14)) < 0.8
    alone = run(pores(run, mask))["effective.z"]
    before = mask.sum()
    mask[:, :, 15:] = random.random((30, 30, 15)) < 0.15
    results = run(pores(run, mask))
    assert results["effective.z.conductivity"] == pytest.approx(alone["conductivity"], rel=1e-12)
    assert results["effective.z.iterations"] == alone["iterations"]
    assert results["effective.z.connected_fraction"] * mask.sum() == pytest.approx(
        alone["connected_fraction"] * before
    )
    assert results["phase_fractions.pore"] == pytest.approx(mask.mean())
    assert results["effective.x.tortuosity"] is None


def test_a_winding_channel_conducts_by_its_length(run: Runner) -> None:
    mask = np.zeros((5, 1, 6))
    mask[:2, 0, 0] = mask[2, 0, :] = mask[3:, 0, 5] = 1
    result = run(pores(run, mask), "--set", "solve.axes=z")["effective"]
    assert list(result) == ["z"]
    assert result["z"]["tortuosity"] == pytest.approx((10 / 5) ** 2, rel=1e-10)


def test_the_last_axis_leaves_its_field_and_flux(run: Runner) -> None:
    output = {"fields": ["flux"], "probes": {"inlet": [0.3, 0.2, 0]}}
    results = run(EFFECTIVE | {"grid": {"cells": 4, "size": 2}, "output": output})
    np.testing.assert_allclose(results.array("flux").reshape(-1, 3), [[0, 0, 0.5]] * 64, atol=1e-12)
    assert results["probes.inlet"] == pytest.approx(1)


def test_conditions_are_refused(cpu: Runner) -> None:
    case = EFFECTIVE | {
        "grid": {"cells": 2, "size": 1},
        "boundaries": [{"faces": "all", "fixed": 1}],
    }
    assert "its own conditions" in cpu.refusal(case)
