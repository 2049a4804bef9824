"""Stops, restarts, and the output directory."""

import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from running import ROOT, Case, Results, Runner, box


def warming_block(precision: str = "double", end: float = 2) -> Case:
    return {
        "units": {"length": "mm", "temperature": "degC"},
        "grid": {"size": [30, 21, 17], "spacing": 1},
        "geometry": [
            {"material": "copper", **box([0, 0, 0], [30, 21, 9])},
            {"material": "steel", **box([0, 0, 9], [11, 21, 17])},
        ],
        "initial": "20 + x/3",
        "boundaries": [{"name": "hot", "faces": "z_min", "fixed": "60 + 5*t"}],
        "solve": {"end": end},
        "compute": {"precision": precision},
        "output": {"every": 0.25, "probes": {"p": [3, 4, 5]}, "histograms": {"h": {}}},
        "checkpoint": {"every": 0.3, "keep": 100},
    }


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_ends_as_an_undisturbed_one(
    run: Runner, stop: signal.Signals, precision: str
) -> None:
    case = warming_block(precision, end=15)
    whole = run(case)
    stopped = Results(run.folder / "stopped")
    with subprocess.Popen(run.command(case, stopped.path, "--quiet")) as process:
        while not stopped.checkpoints() and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(stop)
    assert process.returncode == (-stop if stop == signal.SIGKILL else 3)
    run(case, "--restart", out=stopped.path)
    assert stopped.contents() == whole.contents()
    assert stopped["energy"] == whole["energy"]


def test_the_wall_limit_stops_with_a_checkpoint(run: Runner) -> None:
    stopped = Results(run.folder / "stopped")
    assert run.attempt(warming_block(), stopped.path, "--wall-limit", "1 ms").returncode == 3
    assert stopped["status"] == "stopped"
    assert (
        run(warming_block(), "--restart", out=stopped.path).contents()
        == run(warming_block()).contents()
    )


def test_a_finished_run_is_left_alone_or_extended(run: Runner) -> None:
    case = warming_block() | {"solve": {"step": 1e-3, "steps": 700}}
    case["output"]["sample_every_steps"] = 50
    results = run(case)
    before = {file: file.stat().st_mtime_ns for file in results.path.rglob("*")}
    run(case, "--restart", out=results.path)
    assert {file: file.stat().st_mtime_ns for file in results.path.rglob("*")} == before
    longer = ("--set", "solve.steps=1500")
    run(case, "--restart", *longer, out=results.path)
    whole = run(case, *longer)
    assert results.field().tobytes() == whole.field().tobytes()
    assert results.table("history")["step"].tolist() == list(range(0, 1501, 50))
    assert [when for when, _ in results.series()] == [0, 0.25, 0.5, 0.7, 0.75, 1, 1.25, 1.5]


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_run_moves_between_devices(cpu: Runner, gpu: Runner, precision: str) -> None:
    case = warming_block(precision)
    for first, second in ((cpu, gpu), (gpu, cpu)):
        whole = first(case)
        assert (
            second(case, "--restart", str(whole.checkpoints()[2])).field().tobytes()
            == whole.field().tobytes()
        )


def test_gathered_fields_and_latent_heat_survive_a_restart(run: Runner) -> None:
    case = ROOT / "cases" / "laser_track.yaml"
    options = ("--set", "grid.spacing=20", "--set", "checkpoint={every: 0.33 ms}")
    results = run(case, *options)
    before = results.contents()
    results.checkpoints()[-1].unlink()
    assert run(case, *options, "--restart", out=results.path).contents() == before
    assert results.array("cooling_rate").max() > 0


@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_checkpoint_is_passed_over(cpu: Runner, damage: str) -> None:
    results = cpu(warming_block())
    before = results.contents()
    data = bytearray(results.checkpoints()[-1].read_bytes())
    data[-5000] ^= 1
    results.checkpoints()[-1].write_bytes(data[:-100] if damage == "cut" else data)
    done = cpu.attempt(warming_block(), results.path, "--restart")
    assert (done.returncode, "damaged" in done.stderr) == (0, True)
    assert results.contents() == before


def test_another_case_or_a_newer_format_is_refused(cpu: Runner) -> None:
    case = warming_block()
    out = cpu(case).path
    for setting, named in (
        ("boundaries[0].fixed=61", "boundaries"),
        ("grid.spacing=0.5", "30 x 21 x 17"),
    ):
        assert named in cpu.refusal(case, "--restart", "--set", setting, out=out)
    with h5py.File(Results(out).checkpoints()[-1], "r+") as file:
        file.attrs["format_version"] = 2
    assert "version 2" in cpu.refusal(case, "--restart", out=out)


def test_a_stored_version_1_checkpoint_restarts(run: Runner) -> None:
    case = ROOT / "tests" / "stored" / "version_1.yaml"
    resumed = run(case, "--restart", str(case.with_suffix(".h5")))
    assert resumed.table("history")["step"][0] > 20
    np.testing.assert_allclose(resumed.field(), run(case).field(), rtol=1e-6)


def test_only_our_own_files_are_replaced(cpu: Runner) -> None:
    case = warming_block()
    results = cpu(case)
    own = [results.path / "fields" / "mine.vti", results.path / "histogram_mine.csv"]
    for file in own:
        file.write_text("mine")
    assert "--overwrite" in cpu.refusal(case, out=results.path)
    from_checkpoint = case | {"initial": {"file": str(results.checkpoints()[-1])}}
    assert "the case reads" in cpu.refusal(from_checkpoint, "--overwrite", out=results.path)
    assert cpu(from_checkpoint).table("history")["mean"][0] == pytest.approx(
        results["field.mean"], rel=1e-14
    )
    cpu(warming_block(end=0.25), "--overwrite", out=results.path)
    assert len(list(results.path.glob("fields/step*"))) == 2
    assert all(file.read_text() == "mine" for file in own)


def test_a_write_that_fails_ends_the_run_and_leaves_no_part_file(cpu: Runner) -> None:
    out = cpu.folder / "out"
    command = ["prlimit", "--fsize=50000", *cpu.command(warming_block(), out)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "cannot write" in done.stderr) == (1, True), done.stderr
    assert not [*out.glob("fields/*"), *out.glob("checkpoints/*")]


def test_a_value_that_overflows_stops_the_run(run: Runner, tmp_path: Path) -> None:
    weights = dict.fromkeys(
        ["x_minus", "x_plus", "y_minus", "y_plus", "z_minus", "z_plus", "center"], 1
    )
    case = {
        "grid": {"cells": 5},
        "stencil": weights,
        "initial": 1,
        "solve": {"steps": 1000},
        "checkpoint": {"every_steps": 7},
    }
    done = run.attempt(case, tmp_path / "out")
    assert (done.returncode, "cell (0, 0, 0)" in done.stderr) == (1, True), done.stderr
    assert np.isfinite(Results(tmp_path / "out").field()).all()
