"""Radial histograms, correlations and hot spots."""

import csv
import shutil

import numpy as np
import pytest
from running import UNIT_MATERIAL, Case, Results, Runner


def still(run: Runner, field: np.ndarray, output: Case, periodic: str = "") -> Case:
    return {
        "grid": {"spacing": 0.5, "periodic": list(periodic)},
        "materials": UNIT_MATERIAL,
        "initial": run.save("field", field),
        "solve": {"steps": 0},
        "output": output,
    }


@pytest.mark.parametrize("above", [None, 0.6])
def test_a_radial_histogram_matches_numpy(run: Runner, above: float | None) -> None:
    field = np.random.default_rng(0).random((7, 13, 19))
    request = {"of": "distance", "center": [1.1, 2.3, 0.4], "bins": 9}
    request |= {"above": above} if above else {}
    found = run(still(run, field, {"histograms": {"r": request}}, "x")).table("histogram_r")
    z, y, x = (np.indices(field.shape) + 0.5) / 2
    distance = np.sqrt(
        np.minimum(abs(x - 1.1), 9.5 - abs(x - 1.1)) ** 2 + (y - 2.3) ** 2 + (z - 0.4) ** 2
    )
    counted = field > (above or -1)
    counts, edges = np.histogram(distance[counted], 9)
    assert found["count"].tolist() == counts.tolist()
    np.testing.assert_allclose(found["upper"], edges[1:], rtol=1e-13)
    np.testing.assert_allclose(
        found["mean"], np.histogram(distance[counted], 9, weights=field[counted])[0] / counts
    )


def curve(results: Results, name: str, axis: str) -> dict[int, float]:
    with open(results.path / f"correlation_{name}.csv") as file:
        rows = [row for row in csv.DictReader(file) if row["axis"] == axis]
    return {round(2 * float(row["lag"])): float(row["correlation"]) for row in rows}


@pytest.mark.parametrize("has_voids", [False, True])
@pytest.mark.parametrize("shape", [(5, 8, 11), (1, 300, 7)], ids=str)
def test_correlations_equal_a_direct_sum(
    run: Runner, shape: tuple[int, ...], has_voids: bool
) -> None:
    random = np.random.default_rng(1)
    field, labels = (
        300 + random.random(shape),
        random.integers(0 if has_voids else 1, 3, shape, np.uint8),
    )
    requests = {"own": {}, "phase": {"of": "m"}, "cross": {"of": "m", "with": "temperature"}}
    case = still(run, field, {"correlations": requests}, "y")
    case["geometry"] = [
        {"image": run.save("labels", labels) | {"labels": {0: "void", 1: "m", 2: "steel"}}}
    ]
    results = run(case)
    signals = {"temperature": np.where(labels > 0, field, np.nan), "m": 1.0 * (labels == 1)}
    signals = {name: (one - np.nanmean(one)) / np.nanstd(one) for name, one in signals.items()}
    for name, request in requests.items():
        of = request.get("of", "temperature")
        for axis, letter in enumerate("zyx"):
            first, second = (
                np.moveaxis(signals[one], axis, 0) for one in (of, request.get("with", of))
            )
            longest = shape[axis] // 2 if letter == "y" else shape[axis] - 1
            found = curve(results, name, letter)
            assert list(found) == list(range(-longest if name == "cross" else 0, longest + 1))
            for lag, value in found.items():
                products = first * np.roll(second, -lag, 0)
                if letter != "y":
                    products = products[max(-lag, 0) : shape[axis] - max(lag, 0)]
                assert value == pytest.approx(np.nanmean(products), abs=1e-10)


def test_the_correlation_length_of_a_wave(run: Runner) -> None:
    """It takes several batches of lines."""
    field = np.broadcast_to(np.cos(2 * np.pi * np.arange(256) / 128), (75, 120, 256))
    length = run(still(run, field, {"correlations": {"c": {}}, "fields": "none"}, "x"))[
        "correlations.c.length"
    ]
    assert length["x"] == pytest.approx(64 * np.arccos(1 / np.e) / (2 * np.pi), rel=1e-3)
    assert length["y"] is None
    assert length["z"] is None


def test_a_plateau_is_one_spot_and_a_shelf_is_none(run: Runner) -> None:
    field = np.zeros((6, 12, 30))
    field[1:4, 2:8, 3:5] = field[1:4, 2:8, 7:9] = field[1:4, 7, 3:9] = 5  # A U.
    field[2, 2:5, 15:20] = 3
    field[3, 5, 20] = 4  # It touches the shelf at a corner.
    field[4, 9, 26] = 0.5
    spots = run(still(run, field, {"hot_spots": {"above": 1}})).table("hot_spots")
    assert spots["peak"].tolist() == [5, 4]
    middle = (np.argwhere(field == 5).mean(0)[::-1] + 0.5) / 2
    np.testing.assert_allclose([spots[axis][0] for axis in "xyz"], middle)


def scanned(*starts: list[float]) -> Case:
    def beam(start: list[float]) -> Case:
        path = [{"to": [start[0] + 1000, start[1]], "speed": 0.5}]
        return {"beam": {"power": 50, "radius": 80, "start": start, "path": path}}

    return {
        "units": {"length": "um", "temperature": "K"},
        "grid": {"size": [1400, 1000, 200], "spacing": 20},
        "geometry": [{"material": "steel"}],
        "initial": 300,
        "sources": [beam(start) for start in starts],
        "solve": {"end": "2 ms"},
        "output": {"every": "0.2 ms", "hot_spots": {"above": 1000, "max_travel": 200}},
        "checkpoint": {"every": "0.5 ms", "keep": 9},
    }


@pytest.mark.parametrize("starts", [[[200, 505]], [[200, 255], [250, 755]]], ids=["one", "two"])
def test_each_beam_makes_one_track_at_its_speed(run: Runner, starts: list[list[float]]) -> None:
    results = run(scanned(*starts))
    spots = results.table("hot_spots")
    assert set(spots["track"]) == set(range(len(starts)))
    for track in range(len(starts)):
        own = spots["track"] == track
        assert own.sum() == 10
        assert np.polyfit(spots["time"][own][2:], spots["x"][own][2:], 1)[0] == pytest.approx(
            0.5, rel=0.01
        )
    again = shutil.copytree(results.path, run.folder / "again")
    assert (
        run(scanned(*starts), "--restart", str(results.checkpoints()[1]), out=again).contents()
        == results.contents()
    )


def test_a_spot_that_travels_too_far_starts_a_new_track(run: Runner) -> None:
    spots = run(scanned([200, 505]), "--set", "output.hot_spots.max_travel=30").table("hot_spots")
    assert spots["track"].tolist() == list(range(10))
