"""Shapes and image files."""

import itertools
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import pytest
import tifffile
from running import UNIT_MATERIAL, Case, Results, Runner, outside_data

MARKED = np.zeros((3, 4, 5), np.uint8)
MARKED[2, 1, 3] = 1


def slices(path: Path) -> None:
    for z, plane in enumerate(MARKED):
        tifffile.imwrite(path.with_name(f"slice_{z + 9}.tif"), plane)


def hdf5(path: Path) -> None:
    with h5py.File(path, "w") as file:
        file["scan/volume"] = MARKED.astype(">i2")


def nifti(path: Path) -> None:
    nibabel = pytest.importorskip("nibabel")
    nibabel.save(nibabel.Nifti1Image(MARKED.T, np.eye(4)), path)


def vti(path: Path) -> None:
    values = " ".join(map(str, MARKED.ravel()))
    path.write_text(
        '<VTKFile type="ImageData"><ImageData WholeExtent="0 4 0 3 0 2">'
        '<Piece Extent="0 4 0 3 0 2"><PointData>'
        f'<DataArray type="Int32" Name="a" format="ascii">{values}</DataArray>'
        "</PointData></Piece></ImageData></VTKFile>"
    )


def tiff(dtype: str, **options: object) -> Callable[[Path], object]:
    return lambda path: tifffile.imwrite(
        path, MARKED.astype(dtype), photometric="minisblack", **options
    )


WRITERS: dict[str, Callable[[Path], object]] = {
    "plain.tif": tiff("uint8"),
    "bits.tif": tiff("bool"),
    "big_endian.tif": tiff("uint16", byteorder=">"),
    "packed.tiff": tiff("int32", compression="zlib", bigtiff=True),
    "tiles.tif": tiff("float32", tile=(16, 16)),
    "imagej.tif": tiff(
        "uint16", imagej=True, truncate=True, byteorder=">", metadata={"axes": "ZYX"}
    ),
    "as_colours.tif": lambda path: tifffile.imwrite(
        path, MARKED, photometric="rgb", planarconfig="separate"
    ),
    "slice_*.tif": slices,
    "c.npy": lambda path: np.save(path, MARKED),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(MARKED.astype(">f8"))),
    "bytes.raw": MARKED.tofile,
    "volume.h5": hdf5,
    "scan.nii.gz": nifti,
    "points.vti": vti,
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_marked_voxel_lands_in_one_place(cpu: Runner, name: str) -> None:
    WRITERS[name](cpu.folder / name)
    is_raw = name.endswith(".raw")
    image = {"file": name, "labels": {0: "steel", "1-9": "copper"}} | (
        {"type": "uint8"} if is_raw else {}
    )
    results = cpu(
        {
            "grid": {"spacing": 1} | ({"cells": [5, 4, 3]} if is_raw else {}),
            "geometry": [{"image": image}],
            "initial": [{"value": 0}, {"value": "x + 10*y + 100*z", "region": "copper"}],
            "solve": {"steps": 0},
        }
    )
    assert np.array_equal(results.field(), 268.5 * MARKED)
    assert np.array_equal(results.array("temperature"), 268.5 * MARKED)
    again = cpu(
        {
            "grid": {"spacing": 1},
            "initial": {"file": str(results.series()[0][1])},
            "solve": {"steps": 0},
        }
    )
    assert np.array_equal(again.field(), results.field())


def measure(
    run: Runner, shape: Case, origin: list[float], size: list[float], cells: int | list[int]
) -> Results:
    return run(
        {
            "grid": {"origin": origin, "size": size, "cells": cells},
            "materials": UNIT_MATERIAL,
            "geometry": [{"material": "m", **shape}],
            "initial": 0,
            "boundaries": [{"name": "skin", "faces": "all", "flux": 1}],
            "solve": {"steps": 0},
            "output": {"fields": "none"},
        }
    )


def test_a_slanted_cylinder_has_its_true_area(run: Runner) -> None:
    cylinder = {"cylinder": {"from": [0.3, 0.3, 0.3], "to": [0.5, 0.6, 0.9], "radius": 0.15}}
    results = measure(run, cylinder, [0, 0, 0], [1, 1, 1.1], 100)
    assert results["regions.m.volume"] == pytest.approx(np.pi * 0.15**2 * 0.7, rel=0.005)
    assert results["boundaries.skin.heat_flow"] == pytest.approx(2 * np.pi * 0.15 * 0.85, rel=0.01)


@pytest.mark.parametrize("shift", [0, 0.5], ids=["on faces", "on centres"])
def test_an_aligned_stl_cube_fills_whole_cells(cpu: Runner, shift: float) -> None:
    text = "solid cube\n"
    for axis, side in itertools.product(range(3), (0, 1)):
        a, b, c, d = (
            np.roll([side, u, v], axis) * 6 + 2 + shift for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))
        )
        for triangle in ((a, b, c), (a, c, d)):
            corners = "".join("vertex {} {} {}\n".format(*corner) for corner in triangle)
            text += f"facet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\n"
    (cpu.folder / "cube.stl").write_text(text + "endsolid\n")
    results = measure(cpu, {"stl": {"file": "cube.stl"}}, [0, 0, 0], [10, 10, 10], 10)
    assert (results["regions.m.volume"], results["boundaries.skin.area"]) == (216, 216)
    (cpu.folder / "cube.stl").write_text(text[: text.rindex("facet normal")] + "endsolid\n")
    assert "not closed" in cpu.refusal(cpu.folder / "case.yaml")


@pytest.mark.parametrize(
    ("name", "volume", "area"),
    [("plate_holes", 767362.1, 133343.4), ("angle_block", 1.145523, 9.387338)],
)
def test_real_stl_files_converge(cpu: Runner, name: str, volume: float, area: float) -> None:
    path = outside_data(f"{name}.STL")
    corners = (
        np.frombuffer(path.read_bytes(), np.dtype("(4,3)<f4, <u2"), offset=84)["f0"][:, 1:]
        .reshape(-1, 3)
        .astype(float)
    )
    low, size = corners.min(axis=0), np.ptp(corners, axis=0)
    results = measure(
        cpu,
        {"stl": {"file": str(path)}},
        (low - size / 98).tolist(),
        (size * 50 / 49).tolist(),
        200,
    )
    assert results["regions.m.volume"] == pytest.approx(volume, rel=0.005)
    assert results["boundaries.skin.area"] == pytest.approx(area, rel=0.005)
