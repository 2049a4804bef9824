"""Every kernel against the scheme written out in numpy, on random data."""

import numpy as np
import pytest
from running import Case, Runner

SIDES = ["x_min", "x_max", "y_min", "y_max", "z_min", "z_max"]
SHAPES = [(1, 1, 1), (2, 2, 2), (1, 1, 211), (131, 1, 2), (7, 11, 13), (23, 37, 67)]
STEPS = 13


def beside(array: np.ndarray, side: int, periodic: bool) -> tuple[np.ndarray, np.ndarray]:
    """The neighbours across a side, and where that side is a face of the grid."""
    axis, upper = 2 - side // 2, side % 2
    at_face = np.zeros(array.shape, bool)
    np.moveaxis(at_face, axis, 0)[-upper] = not periodic
    return np.roll(array, -1 if upper else 1, axis), at_face


def check_kernels(run: Runner, case: Case, expected: np.ndarray, precision: str) -> None:
    fields = []
    for kernel in ["tiled", "fused", "auto"] + (["texture"] if run.device == "cuda" else []):
        results = run(case | {"compute": {"kernel": kernel, "precision": precision}})
        assert results["kernel"] == kernel or kernel == "auto"
        fields.append(results.field())
        if "materials" in case:
            assert abs(results["energy.imbalance"]) < (1e-11 if precision == "double" else 1e-4)
    np.testing.assert_allclose(
        fields[0], expected, atol=1e-13 if precision == "double" else 5e-6, rtol=0
    )
    assert all(field.tobytes() == fields[0].tobytes() for field in fields)


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_raw_stencil(run: Runner, shape: tuple[int, int, int], precision: str) -> None:
    random = np.random.default_rng(sum(shape))
    field = random.random(shape)
    weights = random.random(7) / 4
    periodic = "xyz"[sum(shape) % 3]
    fixed = {
        side: random.random() for side in SIDES if side[0] != periodic and random.random() < 0.6
    }
    names = ["x_minus", "x_plus", "y_minus", "y_plus", "z_minus", "z_plus", "center"]
    weights /= max(weights.sum(), 1)
    case = {
        "grid": {"spacing": 1, "periodic": [periodic]},
        "stencil": dict(zip(names, weights.tolist(), strict=True)),
        "initial": run.save("start", field),
        "boundaries": [{"faces": side, "fixed": value} for side, value in fixed.items()],
        "solve": {"steps": STEPS},
        "output": {"sample_every_steps": STEPS},
    }
    for _ in range(STEPS):
        total = weights[6] * field
        for index, side in enumerate(SIDES):
            other, at_face = beside(field, index, side[0] == periodic)
            total += weights[index] * np.where(
                at_face, 2 * fixed[side] - field if side in fixed else field, other
            )
        field = total
    check_kernels(run, case, field, precision)


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("count", [1, 3], ids=["one material", "materials and voids"])
@pytest.mark.parametrize("shape", SHAPES[1:], ids=str)
def test_materials(run: Runner, shape: tuple[int, int, int], count: int, precision: str) -> None:
    random = np.random.default_rng(sum(shape))
    field = random.random(shape)
    labels = (
        np.ones(shape, np.uint8) if count == 1 else random.integers(0, count + 1, shape, np.uint8)
    )
    labels[0, 0, 0] = labels[-1, -1, -1] = 1
    conductivity = 0.5 + random.random((count + 1, 3))
    capacity = 1 + random.random(count + 1)
    spacing, step = [0.9, 1.1, 1.3], 0.05
    # By face: h, ambient and flux. The first is fixed, and the last one's flux rises in time.
    laws = {
        "x_min": (np.inf, 0.7, 0),
        "x_max": (0.8, 0.2, 0.1),
        "z_max": (0, 0, 0.3),
        "void": (0.4, 0.9, 0),
    }
    case = {
        "grid": {"spacing": spacing, "periodic": ["y"]},
        "materials": {
            f"m{i}": {"conductivity": conductivity[i].tolist(), "heat_capacity": float(capacity[i])}
            for i in range(1, count + 1)
        },
        "geometry": [
            {
                "image": run.save("labels", labels)
                | {"labels": {0: "void"} | {i: f"m{i}" for i in range(1, count + 1)}}
            }
        ],
        "initial": run.save("start", field),
        "boundaries": [
            {"faces": ["void", "x_min"], "convection": {"h": 0.4, "ambient": 0.9}},
            {"faces": "x_min", "fixed": 0.7},
            {"faces": "x_max", "convection": {"h": 0.8, "ambient": 0.2}, "flux": 0.1},
            {"faces": "z_max", "flux": "0.3 * t"},
        ],
        "sources": [{"region": "m1", "power_density": 0.25}],
        "solve": {"step": step, "steps": STEPS},
        "output": {"sample_every_steps": STEPS},
    }
    for number in range(STEPS):
        heat = 0.25 * (labels == 1)
        for index, side in enumerate(SIDES):
            width = spacing[index // 2]
            half = width / 2 / conductivity[:, index // 2][labels]
            (other, at_face), other_half, other_label = (
                beside(field, index, side[0] == "y"),
                beside(half, index, True)[0],
                beside(labels, index, True)[0],
            )
            flux = (other - field) / (half + other_half)
            for where, name in ((other_label == 0, "void"), (at_face, side)):
                h, ambient, given = laws.get(name, (0, 0, 0))
                given *= (number + 0.5) * step if name == "z_max" else 1
                through = (
                    (ambient - field) / half
                    if np.isinf(h)
                    else (given + h * (ambient - field)) / (1 + h * half)
                )
                flux = np.where(where, through, flux)
            heat = heat + flux / width
        field = field + step * heat / capacity[labels]
    check_kernels(run, case, np.where(labels > 0, field, np.nan), precision)


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("cells", [(1, 1, 5), (67, 19, 35), (3, 130, 2)], ids=str)
def test_both_devices_give_the_same_bits_for_nonlinear_materials(
    cpu: Runner, gpu: Runner, cells: tuple[int, int, int], precision: str
) -> None:
    random = np.random.default_rng(1)
    melting = {
        "conductivity": {"table": [[0.2, 1], [0.8, 2]]},
        "density": 1,
        "specific_heat": {"table": [[0.1, 1], [0.9, 3]]},
        "latent_heat": 0.5,
        "melting": [0.4, 0.6],
    }
    labels = random.choice(np.arange(3, dtype=np.uint8), cells[::-1], p=[0.05, 0.9, 0.05])
    case = {
        "grid": {
            name: {"edges": [0, n], "cells": [n], "growth": [1.005]}
            for name, n in zip("xyz", cells, strict=True)
        }
        | {"periodic": ["x", "z"]},
        "materials": {
            "a": melting,
            "b": {"conductivity": [1, {"table": [[0, 1], [1, 0.5]]}, 2], "heat_capacity": 2},
        },
        "geometry": [
            {"image": cpu.save("labels", labels) | {"labels": {0: "void", 1: "a", 2: "b"}}}
        ],
        "contacts": [{"between": ["a", "b"], "resistance": 0.3}],
        "initial": cpu.save("start", random.random(cells[::-1])),
        "sources": [{"region": "a", "power_density": 0.1}],
        "solve": {"steps": STEPS},
        "compute": {"precision": precision},
    }
    results = gpu(case)
    assert results.field().tobytes() == cpu(case).field().tobytes()
    assert abs(results["energy.imbalance"]) < (1e-12 if precision == "double" else 1e-4)
