"""Starts fdsolve and reads what it wrote, without any of its own code."""

import csv
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("FDSOLVE", str(ROOT / "build" / "fdsolve"))
LAUNCHER = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--quiet"]
Case = dict[str, Any]
UNIT_MATERIAL = {"m": {"conductivity": 1, "heat_capacity": 1}}


def outside_data(name: str) -> Path:
    path = Path(os.environ.get("FDSOLVE_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"needs {name} in the folder FDSOLVE_DATA")
    return path


def box(low: list[float], high: list[float]) -> Case:
    return {"box": {"min": low, "max": high}}


def read_piece(path: Path, name: str) -> tuple[tuple[slice, ...], np.ndarray]:
    head, data = path.read_bytes().split(b'<AppendedData encoding="raw">', 1)
    piece = next(ElementTree.fromstring(head + b"</VTKFile>").iter("Piece"))
    (tag,) = (one for one in piece.iterfind("CellData/*") if one.attrib["Name"] == name)
    start = data.index(b"_") + 1 + int(tag.attrib["offset"])
    size = int.from_bytes(data[start : start + 8], "little")
    values = np.frombuffer(data[start + 8 : start + 8 + size], tag.attrib["type"].lower())
    extent = np.array(piece.attrib["Extent"].split(), int).reshape(3, 2)[::-1]
    return tuple(slice(*ends) for ends in extent), values.reshape(*np.diff(extent).flat, -1)


class Results:
    def __init__(self, path: Path) -> None:
        self.path = path

    def __getitem__(self, key: str) -> Any:
        """A dotted path into the summary, or COLUMN@TIME in the history."""
        if "@" in key:
            column, time = key.split("@")
            history = self.table("history")
            return history[column][
                np.isclose(history["time"], float(time), rtol=1e-9, atol=0)
            ].item()
        value = json.loads((self.path / "summary.json").read_text())
        for part in key.split("."):
            value = value[part]
        return value

    def table(self, name: str) -> dict[str, np.ndarray]:
        with open(self.path / f"{name}.csv", newline="", encoding="utf-8") as file:
            header, *rows = csv.reader(file)
        return dict(zip(header, np.array(rows, dtype=float).T, strict=True))

    def checkpoints(self) -> list[Path]:
        return sorted(self.path.glob("checkpoints/*.h5"))

    def field(self) -> np.ndarray:
        with h5py.File(self.checkpoints()[-1]) as file:
            return file["field"][...]

    def series(self) -> list[tuple[float, Path]]:
        entries = ElementTree.parse(self.path / "fields.pvd").iter("DataSet")
        return [
            (float(entry.attrib["timestep"]), self.path / entry.attrib["file"]) for entry in entries
        ]

    def array(self, name: str, frame: int = -1) -> np.ndarray:
        """A cell array of a VTK file, with the shape (nz, ny, nx) or (nz, ny, nx, 3)."""
        path = self.series()[frame][1]
        pieces = [path]
        if path.suffix.startswith(".p"):
            pieces = [
                path.parent / one.attrib["Source"] for one in ElementTree.parse(path).iter("Piece")
            ]
        whole = None
        for piece in pieces:
            place, values = read_piece(piece, name)
            if whole is None:
                whole = np.empty((*self["cells"][::-1], values.shape[-1]), values.dtype)
            whole[place] = values
        assert whole is not None
        return whole if whole.shape[-1] > 1 else whole[..., 0]

    def contents(self) -> dict[str, bytes]:
        """All that a restart must leave as an undisturbed run would."""
        files = [
            *self.path.glob("*.csv"),
            *self.path.glob("fields*"),
            *self.path.glob("fields/*"),
            *self.path.glob("slices/*"),
        ]
        found = {
            str(file.relative_to(self.path)): file.read_bytes() for file in files if file.is_file()
        }
        return found | {"field": self.field().tobytes()}

    def check_expectations(self, case: Path) -> None:
        expectations = re.findall(
            r"^# expect (\S+) = (\S+) \+- ([^\s%]+)(%?)", case.read_text(), re.M
        )
        assert expectations
        for key, value, tolerance, percent in expectations:
            allowed = float(tolerance) * (abs(float(value)) / 100 if percent else 1)
            assert abs(self[key] - float(value)) <= allowed, (key, self[key])


class Runner:
    def __init__(self, folder: Path, device: str, ranks: int = 0) -> None:
        self.folder = folder
        self.device = device
        self.ranks = ranks

    def on(self, ranks: int) -> "Runner":
        """Under a launcher, or with 0 without one."""
        return Runner(self.folder, self.device, ranks)

    def command(self, case: Case | str | Path, out: Path, *options: str) -> list[str]:
        if not isinstance(case, Path):
            text = case if isinstance(case, str) else yaml.safe_dump(case, sort_keys=False)
            case = self.folder / "case.yaml"
            case.write_text(text, encoding="utf-8")
        launch = [*LAUNCHER, "-n", str(self.ranks)] if self.ranks else []
        return [
            *launch,
            PROGRAM,
            str(case),
            "--output",
            str(out),
            "--device",
            self.device,
            *options,
        ]

    def attempt(
        self, case: Case | str | Path, out: Path, *options: str
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            self.command(case, out, *options), capture_output=True, text=True, check=False
        )

    def __call__(self, case: Case | str | Path, *options: str, out: Path | None = None) -> Results:
        out = out or Path(tempfile.mkdtemp(dir=self.folder))
        done = self.attempt(case, out, *options)
        assert done.returncode == 0, done.stderr
        return Results(out)

    def refusal(self, case: Case | str | Path, *options: str, out: Path | None = None) -> str:
        done = self.attempt(case, out or self.folder / "refused", *options)
        assert done.returncode == 2, done.stdout + done.stderr
        return done.stderr

    def save(self, name: str, array: np.ndarray) -> dict[str, str]:
        np.save(self.folder / f"{name}.npy", array)
        return {"file": f"{name}.npy"}
