"""Times every example and subcommand as a whole process, at its usual size and at ten times that.

Usage: breadth.py FDSOLVE DEVICE
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import yaml
from hard_cases import Case, blobs

CASES = Path(__file__).resolve().parents[1] / "cases"
FINER = np.array([2.5, 2, 2])


def measure(*words: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run([sys.argv[1], *words], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def describe(case: Case) -> str:
    Path("case.yaml").write_text(json.dumps(case))
    shutil.rmtree("case.out", ignore_errors=True)
    seconds = measure("case.yaml", "--device", sys.argv[2])
    summary = json.loads(Path("case.out/summary.json").read_text())
    megabytes = summary["peak_memory_bytes"] / 1e6
    check, report = measure("check", "case.yaml"), measure("report", "case.out")
    work = f"{summary['steps']} {summary['method']}"
    return (
        f"{seconds:6.2f} s {megabytes:4.0f} MB {work:>15}, check {check:.2f}, report {report:.2f}"
    )


def ten_times_the_cells(case: Case) -> Case:
    grid, geometry = case["grid"], case.get("geometry", [])
    if geometry and "image" in geometry[0]:
        np.save("pores.npy", np.where(blobs(69, 0.63), 0, 255).astype(np.uint8))
        geometry[0]["image"]["file"] = "pores.npy"
        return case
    for entry in (grid, *geometry):
        for key in {"spacing", "max_spacing"} & entry.keys():
            entry[key] = (entry[key] / FINER).tolist()
    if "cells" in grid:
        grid["cells"] = (grid["cells"] * FINER).astype(int).tolist()
    return case


def block() -> Case:
    return {
        "grid": {"cells": [50, 40, 10], "spacing": 1},
        "materials": {"m": {"conductivity": 1, "heat_capacity": 1}},
        "initial": "x",
        "solve": {"steps": 2000},
    }


def outputs(count: int) -> Case:
    return block() | {"output": {"every_steps": 2000 // count, "histograms": {"h": {}}}}


def probes(count: int) -> Case:
    places = np.random.default_rng(1).random((count, 3)).round(4) * [50, 40, 10]
    return block() | {"output": {"probes": {f"p{i}": one.tolist() for i, one in enumerate(places)}}}


def regions(count: int) -> Case:
    entries = [
        {
            "name": f"r{i}",
            "material": "m",
            "box": {"min": [i % 50, i // 50, 0], "max": [i % 50 + 1, i // 50 + 1, 10]},
        }
        for i in range(count)
    ]
    return block() | {"geometry": [{"material": "m"}, *entries]}


def blocks(count: int) -> Case:
    rows = count // 20
    plan = (f"b{i} 2.5 {40 / rows} {i % 20 * 2.5} {i // 20 * 40 / rows}\n" for i in range(count))
    Path("plan.flp").write_text("".join(plan))
    names = " ".join(f"b{i}" for i in range(count))
    np.savetxt(
        "plan.ptrace", np.random.default_rng(1).random((5, count)), header=names, comments=""
    )
    floorplan = {"file": "plan.flp", "trace": "plan.ptrace", "interval": 60}
    return block() | {"sources": [{"floorplan": floorplan}]}


def table(count: int) -> Case:
    along = np.linspace(0, 300, count)
    np.savetxt("table.csv", np.stack([along, 1 + np.sin(along / 9) ** 2], 1), delimiter=",")
    return {"file": "table.csv"}


def load_rows(count: int) -> Case:
    return block() | {"sources": [{"power": table(count)}], "solve": {"end": 300}}


def material_rows(count: int) -> Case:
    material = {"conductivity": table(count), "heat_capacity": 1}
    return block() | {"materials": {"m": material}, "solve": {"steps": 200}}


def path_rows(count: int) -> Case:
    Path("path.txt").write_text(
        "".join(f"0 {i % 2 * 50} {40 * i / count} 0 1 {count / 6}\n" for i in range(count))
    )
    beam = {"radius": 2, "path": {"file": "path.txt"}}
    return block() | {"sources": [{"beam": beam}], "solve": {"end": 300}}


GROWING: dict[Callable[[int], Case], int] = {
    outputs: 200,
    probes: 1000,
    regions: 25,
    blocks: 100,
    load_rows: 100_000,
    material_rows: 1000,
    path_rows: 100,
}


def main() -> None:
    shutil.copytree(CASES / "data", "data")
    for words in (["--version"], ["keys"], ["schema"], ["init", "chip"]):
        print(f"{' '.join(words)}: {measure(*words):.3f} s")
    for path in sorted(CASES.glob("*.yaml")):
        case = yaml.safe_load(path.read_text())
        print(f"{path.stem:<22}{describe(case)} |{describe(ten_times_the_cells(case))}", flush=True)
    for make, count in GROWING.items():
        name = f"{count} {make.__name__}"
        print(f"{name:<22}{describe(make(count))} |{describe(make(10 * count))}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.argv[1] = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
