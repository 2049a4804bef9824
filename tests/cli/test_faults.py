"""What clusters do to a run: kills, damage, full disks, rivals and too little memory."""

import os
import random
import re
import shlex
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from running import Case, Results, Runner
from test_restart import warming_block


def launch(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


PRIVATE_MOUNTS = ("unshare", "--user", "--map-root-user", "--mount", "sh", "-c")


def require_private_mounts() -> None:
    if launch(*PRIVATE_MOUNTS, "mount -t tmpfs none /tmp").returncode != 0:
        pytest.skip("needs user namespaces, to mount a small disk")


def busy_writer(method: str, precision: str) -> Case:
    """Spends most of its time on files."""
    case = warming_block(precision, end=0.06)
    case["solve"]["method"] = method
    case["output"] |= {
        "every": 0.005,
        "sample_every": 0.0025,
        "fields": ["flux", "peak"],
        "hot_spots": {"above": 30},
        "correlations": {"c": {}},
    }
    return case | {"checkpoint": {"every": 0.004}}


@pytest.mark.parametrize(
    ("method", "precision"),
    [("explicit", "double"), ("explicit", "single"), ("super", "single"), ("implicit", "double")],
)
def test_kills_at_random_moments_change_nothing(run: Runner, method: str, precision: str) -> None:
    case = busy_writer(method, precision)
    whole = run(case)
    busy = whole["seconds.total"] - whole["seconds.setup"]
    dice = random.Random(method + precision)
    kills = 0
    while kills < (25 if run.device == "cpu" else 6):
        out = Results(run.folder / f"killed{kills}")
        for _ in range(4):
            command = run.command(case, out.path, "--restart")
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.PIPE
            ) as process:
                if dice.random() < 0.8:
                    process.stdout.readline()  # It has been set up.
                time.sleep(dice.uniform(0, busy / 2))
                process.kill()
                assert b"damaged" not in process.stderr.read()
            assert process.returncode in (0, -9)
            kills += process.returncode == -9
        run(case, "--restart", out=out.path)
        assert out.contents() == whole.contents()
        assert out["energy"] == whole["energy"]


def test_no_flipped_bit_or_cut_goes_unnoticed(cpu: Runner) -> None:
    case = warming_block("single", end=0.01) | {"checkpoint": {"every": 0.006}}
    case |= {
        "grid": {"size": [30, 21, 17], "spacing": [1, 21, 1]},
        "output": {"sample_every": 0.002},
    }
    results = cpu(case)
    before = results.contents()
    last = results.checkpoints()[-1]
    sound = last.read_bytes()
    dice = random.Random(1)
    noticed = 0
    for trial in range(60):
        data = bytearray(sound)
        data[dice.randrange(len(data))] ^= 1 << dice.randrange(8)
        last.write_bytes(data if trial % 6 else sound[: dice.randrange(len(sound))])
        (results.path / "summary.json").unlink()
        done = cpu.attempt(case, results.path, "--restart")
        assert done.returncode == 0, done.stderr
        assert results.contents() == before
        noticed += "damaged" in done.stderr
    assert noticed > 40  # The rest fell between the file's objects.


def test_a_checkpoint_of_other_physics_is_refused_by_name(cpu: Runner) -> None:
    case = warming_block(end=0.01)
    out = cpu(case).path
    for setting, named in (
        ("geometry[1].material=glass", "materials"),
        ("geometry[1].box.max=[12, 21, 17]", "geometry"),
        ("sources=[{power: 1}]", "sources"),
        ("contacts=[{between: [copper, steel], resistance: 1}]", "contacts"),
        ("grid.periodic=x", "grid"),
        ("compute.precision=single", "precision (double there, single here)"),
    ):
        assert f"differs in: {named}" in cpu.refusal(case, "--restart", "--set", setting, out=out)


@pytest.mark.parametrize("free_kib", [0, 40, 130, 220, 400])
def test_a_full_disk_leaves_the_last_checkpoint_whole(cpu: Runner, free_kib: int) -> None:
    disk, saved = cpu.folder / "disk", Results(cpu.folder / "saved")
    disk.mkdir()
    require_private_mounts()
    mount = f"cd {cpu.folder} && mount -t tmpfs -o size=2m none disk"
    case = warming_block(end=0.25) | {"checkpoint": {"every": 0.1}}
    case["output"]["sample_every"] = 0.05
    case["solve"]["method"] = "explicit"
    command = shlex.join(cpu.command(case, disk / "out", "--quiet"))
    longer = ("--restart", "--set", "solve.end=2")
    done = launch(
        *PRIVATE_MOUNTS,
        f"{mount} && {command} && head -c {free_kib}K /dev/zero > disk/room; "
        "cat /dev/zero > disk/ballast 2> /dev/null; rm disk/room; "
        f"{command} {shlex.join(longer)}; status=$?; cp -r disk/out saved; exit $status",
    )
    assert done.returncode == 1
    assert re.search("cannot write.*No space left on device", done.stderr), done.stderr
    done = cpu.attempt(case, saved.path, *longer)
    assert (done.returncode, done.stderr) == (0, "")
    assert saved.contents() == cpu(case, *longer, out=cpu(case).path).contents()


@pytest.mark.parametrize(("folder", "status"), [(".", 2), ("checkpoints", 1), ("fields", 1)])
def test_a_read_only_directory_is_named(cpu: Runner, folder: str, status: int) -> None:
    unprivileged = ("unshare", "--user") if os.getuid() == 0 else ()
    if launch(*unprivileged, "true").returncode != 0:
        pytest.skip("root needs user namespaces to be refused anything")
    results = cpu(warming_block(end=0.25))
    last = results.checkpoints()[-1]
    before = last.read_bytes()
    (results.path / folder).chmod(0o555)
    done = launch(*unprivileged, *cpu.command(warming_block(), results.path, "--restart"))
    (results.path / folder).chmod(0o755)
    assert done.returncode == status
    assert re.search("cannot write.*Permission denied", done.stderr), done.stderr
    assert last.read_bytes() == before


def test_two_runs_cannot_share_a_directory(cpu: Runner) -> None:
    case, out = warming_block(end=1e6) | {"solve": {"steps": 10**9}}, cpu.folder / "out"
    with subprocess.Popen(cpu.command(case, out), stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        messages = [cpu.attempt(case, out, flag) for flag in ("--overwrite", "--restart")]
        first.terminate()
        first.communicate()
    assert all(one.returncode == 2 and "another fdsolve" in one.stderr for one in messages)
    assert first.returncode == 3


def test_a_name_that_we_no_longer_use_is_not_ours(cpu: Runner) -> None:
    results = cpu(warming_block(end=0.25))
    plain = warming_block(end=0.25) | {"output": {}}
    cpu(plain, "--overwrite", out=results.path)
    mine = results.path / "histogram_h.csv"
    mine.write_text("mine")
    cpu(plain, "--overwrite", out=results.path)
    assert "did not write" in cpu.refusal(warming_block(), "--overwrite", out=results.path)
    assert (mine.read_text(), results["status"]) == ("mine", "finished")


@pytest.mark.parametrize("cells", [600, 10**5, 10**8])
def test_too_little_host_memory_is_reported_with_the_amount(cpu: Runner, cells: int) -> None:
    case = {"grid": {"cells": cells}, "initial": 0, "solve": {"steps": 0}}
    done = launch("prlimit", "--as=1000000000", *cpu.command(case, cpu.folder / "out"))
    needed = re.search(r"need (?:over )?(\S+) GB", done.stderr)
    assert (done.returncode, bool(needed)) == (2, True), done.stderr
    assert 1 <= float(needed[1]) * 1e9 / cells**3 / 8 < 6


def test_a_batch_jobs_memory_limit_counts(cpu: Runner) -> None:
    """With stand-ins for the files of the process's control group."""
    require_private_mounts()
    groups = Path("/proc/self/cgroup").read_text()
    version_1 = re.search(":memory:(.*)", groups)
    file = Path(
        f"/sys/fs/cgroup/memory{version_1[1]}/memory.limit_in_bytes"
        if version_1
        else f"/sys/fs/cgroup{re.search('0::(.*)', groups)[1]}/memory.max"
    )
    case = {"grid": {"cells": 200}, "initial": 0, "solve": {"steps": 0}}
    done = launch(
        *PRIVATE_MOUNTS,
        f"mount -t tmpfs none /sys/fs/cgroup && mkdir -p {shlex.quote(str(file.parent))} && "
        f"echo 90000000 > {shlex.quote(str(file))} && "
        + shlex.join(cpu.command(case, cpu.folder / "out")),
    )
    assert (done.returncode, "0.09 GB are free" in done.stderr) == (2, True), done.stderr


def test_the_peak_memory_is_not_that_of_the_caller(cpu: Runner) -> None:
    ballast = np.ones(50_000_000)
    assert cpu(warming_block(end=0.01))["peak_memory_bytes"] < ballast.nbytes / 2


def test_too_little_gpu_memory_is_reported_with_the_amount(gpu: Runner) -> None:
    case = {"grid": {"cells": 4000}, "initial": 0, "solve": {"steps": 0}}
    assert "need 1.09e+03 GB of GPU memory" in gpu.refusal(case)


@pytest.mark.parametrize("method", ["explicit", "super", "implicit"])
def test_a_source_that_stops_being_finite_keeps_the_good_checkpoints(
    run: Runner, method: str
) -> None:
    case = warming_block() | {"sources": [{"power_density": "sqrt(0.7 - t*(x > 29))"}]}
    case["solve"]["method"] = method
    results = Results(run.folder / "out")
    done = run.attempt(case, results.path)
    assert done.returncode == 1
    assert re.search(r"cell \(\d+, \d+, \d+\).* step \d+", done.stderr), done.stderr
    assert results.table("history")["max"][-1] < 100
    assert 20 < np.nanmax(results.field()) < 100
    assert not (results.path / "summary.json").exists()
