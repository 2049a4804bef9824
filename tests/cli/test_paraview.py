"""A real ParaView opens and draws every kind of output."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from running import ROOT, Runner

VIEW = ROOT / "postprocess" / "view.py"
# ParaView connects more than once, and a server that resets in between turns it away.
SCREEN = "-screen 0 1280x1024x24 -noreset"
SCRIPT = """
import json, runpy, sys
from pathlib import Path
from paraview import servermanager, simple
runpy.run_path(sys.argv[1])["show"](Path(sys.argv[2]), "material")
reader = simple.FindSource("fields.pvd")
shown = servermanager.Fetch(simple.GetActiveSource())
cells = range(shown.GetNumberOfCells())
visible = sum(map(shown.IsCellVisible, cells)) if shown.IsA("vtkImageData") else len(cells)
ranges = {name: array.GetRange() for name, array in reader.CellData.items()}
names = list(simple.GetColorTransferFunction("material").Annotations)[1::2]
times = list(reader.TimestepValues) or [0]
Path(sys.argv[3]).write_text(json.dumps([times, ranges, visible, names]))
"""


def paraview(*words: str | Path) -> None:
    pvpython = os.environ.get("PVPYTHON") or shutil.which("pvpython")
    if not pvpython or not shutil.which("xvfb-run"):
        pytest.skip("needs xvfb-run, and ParaView's pvpython on the PATH or in PVPYTHON")
    # Tests side by side would all take the first free display.
    display = ["xvfb-run", "-n", str(100 + os.getpid() % 30000), "-a", "-s", SCREEN]
    done = subprocess.run(
        [*display, pvpython, *map(str, words)], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("name", "settings", "times", "materials"),
    [
        ("heat_sink", ["solve.end=1 s", "output.every=0.5"], [0, 0.5, 1], ["die", "aluminium"]),
        ("circuit_board", ["compute.precision=single"], [0], ["board", "package"]),
        (
            "laser_track",
            [
                "solve.end=0.1 ms",
                "output.fields=[material, liquid_fraction, peak, dose, cooling_rate]",
            ],
            [0, 1e-4],
            ["alloy"],
        ),
    ],
    ids=["uniform with voids", "stretched and steady", "gathered fields"],
)
@pytest.mark.parametrize("ranks", [0, 3])
def test_paraview_opens_the_series(
    cpu: Runner,
    ranks: int,
    name: str,
    settings: list[str],
    times: list[float],
    materials: list[str],
) -> None:
    settings = [*settings, "output.hot_spots="]
    results = cpu.on(ranks)(ROOT / "cases" / f"{name}.yaml", *(f"--set={one}" for one in settings))
    (cpu.folder / "read.py").write_text(SCRIPT)
    paraview(cpu.folder / "read.py", VIEW, results.path, cpu.folder / "found.json")
    found_times, ranges, visible, names = json.loads((cpu.folder / "found.json").read_text())
    assert (found_times, names) == (times, materials)
    assert visible == np.isfinite(results.field()).sum()
    for array in set(ranges) - {"vtkGhostType", "material"}:
        values = results.array(array)
        values = values[..., 0] if values.ndim == 4 else values
        assert ranges[array] == pytest.approx([np.nanmin(values), np.nanmax(values)]), array


def test_the_script_renders_a_picture_and_a_film(cpu: Runner) -> None:
    results = cpu(ROOT / "cases" / "chip.yaml")
    paraview(
        VIEW,
        results.path,
        "--cut",
        "--png",
        cpu.folder / "last.png",
        "--frames",
        cpu.folder / "film",
    )
    frames = [path.read_bytes() for path in (cpu.folder / "film").glob("*.png")]
    assert len(set(frames)) == len(results.series())
    assert (cpu.folder / "last.png").read_bytes().startswith(b"\x89PNG")
