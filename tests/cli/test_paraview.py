"""A real ParaView opens the series."""

import json
import os
import shutil
import subprocess

import pytest
from running import ROOT, Runner

SCRIPT = """
import json, sys
from paraview import servermanager, simple
reader = simple.OpenDataFile(sys.argv[1])
times = list(reader.TimestepValues)
reader.UpdatePipeline(times[-1])
data = servermanager.Fetch(reader)
hidden = sum(not data.IsCellVisible(cell) for cell in range(data.GetNumberOfCells()))
span = reader.CellData["temperature"].GetRange()
print(json.dumps([times, span, data.GetNumberOfCells() - hidden]))
"""


def test_paraview_opens_the_series(cpu: Runner) -> None:
    pvpython = os.environ.get("PVPYTHON") or shutil.which("pvpython")
    if not pvpython:
        pytest.skip("needs ParaView's pvpython, on the PATH or in PVPYTHON")
    results = cpu(
        ROOT / "cases" / "heat_sink.yaml", "--set", "solve.end=1 s", "--set", "output.every=0.5"
    )
    (cpu.folder / "read.py").write_text(SCRIPT)
    command = [pvpython, str(cpu.folder / "read.py"), str(results.path / "fields.pvd")]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    times, extremes, visible = json.loads(printed.splitlines()[-1])
    assert times == [0, 0.5, 1]
    assert extremes == pytest.approx([results["field.min"], results["field.max"]])
    assert visible == 40 * 40 * 4 + 8 * 2 * 40 * 17 + 100
