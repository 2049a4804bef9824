"""Runs under MPI, against the same runs on one rank."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from random_cases import SEEDS, RandomCase
from running import LAUNCHER, PROGRAM, ROOT, UNIT_MATERIAL, Case, Results, Runner, box
from test_geometry import MARKED, WRITERS
from test_restart import warming_block


def assert_same_bits(found: Results, wanted: Results) -> None:
    assert found.field().tobytes() == wanted.field().tobytes()
    for table in wanted.path.glob("*.csv"):
        assert (found.path / table.name).read_text() == table.read_text(), table.name
    for picture in wanted.path.glob("slices/*"):
        assert (found.path / "slices" / picture.name).read_bytes() == picture.read_bytes()
    assert [when for when, _ in found.series()] == [when for when, _ in wanted.series()]


@pytest.mark.parametrize("seed", SEEDS)
def test_explicit_steps_give_the_same_bits(run: Runner, seed: int) -> None:
    random = RandomCase(seed)
    case = random.case
    case["solve"]["method"] = "super" if seed % 7 == 3 else "explicit"
    case["compute"] = {"precision": "single" if seed % 5 in (0, 1) else "double"}
    if seed % 3 == 1:
        case["sources"].append(random.beam())
        case["output"]["fields"] += ["peak"]
    alone = run(case)
    for ranks in ((2, 5), (1, 3))[seed // 4 % 2]:
        shared = run.on(ranks)(case)
        assert shared["ranks"] == ranks
        assert_same_bits(shared, alone)
        for name in ("temperature", *case["output"]["fields"]):
            assert shared.array(name).tobytes() == alone.array(name).tobytes(), name
        close = 1e-4 if case["compute"]["precision"] == "single" else 1e-10
        assert shared["energy.added"] == pytest.approx(alone["energy.added"], rel=close)


@pytest.mark.parametrize("cells", [[33, 40, 61], [33, 130, 20]], ids=["along z", "along y"])
@pytest.mark.parametrize("phases", [1, 2])
def test_fused_steps_give_the_same_bits(run: Runner, cells: list[int], phases: int) -> None:
    speckle = np.random.default_rng(1).integers(0, phases, cells[::-1], np.uint8)
    case = {
        "grid": {"spacing": 1, "periodic": "yz"[phases - 1]},
        "materials": {"a": {"diffusivity": 1}, "b": {"diffusivity": 0.2}},
        "geometry": {"image": run.save("phases", speckle) | {"labels": {0: "a", 1: "b"}}},
        "initial": run.save("start", np.random.default_rng(2).random(cells[::-1])),
        "boundaries": [{"faces": "x_min", "fixed": "1 + t/9"}],
        "solve": {"steps": 101},
        "output": {"sample_every_steps": 50},
    }
    alone = run(case)
    for ranks in (2, 4 if run.device == "cuda" else 3):
        shared = run.on(ranks)(case)
        assert shared["kernel"] == "fused"
        assert_same_bits(shared, alone)
        assert shared["energy.added"] == pytest.approx(alone["energy.added"], rel=1e-10)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
@pytest.mark.parametrize("solve", [{"type": "steady"}, {"method": "implicit", "end": 1}], ids=str)
def test_solves_agree_in_as_many_iterations(run: Runner, seed: int, solve: Case) -> None:
    case = RandomCase(seed + 4).case | {"solve": solve}
    if "type" in solve:
        case["output"] = {"probes": case["output"]["probes"]}
    alone, shared = run(case), run.on((2, 3, 5)[seed % 3])(case)
    span = alone["field.max"] - alone["field.min"]
    close = 1e-5 if "type" in solve else 1e-3
    np.testing.assert_allclose(shared.field(), alone.field(), rtol=0, atol=close * span)
    assert shared["iterations"] <= 1.2 * alone["iterations"]
    assert abs(shared["energy.imbalance"]) < 1e-6


def test_flat_cells_take_as_many_iterations(run: Runner) -> None:
    """Its strong edges cross the slabs, so the ranks soon have nothing of their own to pair."""
    case = {
        "grid": {"cells": [40, 40, 40], "spacing": [1, 1, 0.01]},
        "materials": UNIT_MATERIAL,
        "boundaries": [{"faces": "x_min", "fixed": "y"}],
        "sources": [{"power_density": "x*z"}],
        "solve": {"type": "steady"},
    }
    alone, shared = run(case), run.on(5)(case)
    np.testing.assert_allclose(shared.field(), alone.field(), rtol=1e-6)
    assert shared["iterations"] <= 1.2 * alone["iterations"]


def test_a_large_porous_sample_has_the_same_tortuosity(run: Runner) -> None:
    noise = np.random.default_rng(3).standard_normal((61, 64, 67))
    for axis in (0, 1, 2) * 3:
        noise += np.roll(noise, 1, axis)
    pores = run.save("pores", (noise > 0.3 * noise.std()).astype(np.uint8))
    case = {
        "grid": {"spacing": 1, "periodic": ["y", "z"]},
        "materials": {"a": {"diffusivity": 1}},
        "geometry": {"image": pores | {"labels": {0: "void", 1: "a"}}},
        "solve": {"type": "effective"},
    }
    alone = run(case)
    for ranks in (2, 5):
        for axis, found in run.on(ranks)(case)["effective"].items():
            wanted = alone["effective"][axis]
            assert found["tortuosity"] == pytest.approx(wanted["tortuosity"], rel=1e-9)
            assert found["connected_fraction"] == wanted["connected_fraction"] < 1
            assert found["iterations"] <= 1.2 * wanted["iterations"]


def test_a_part_that_nothing_cools_is_followed_across_ranks(run: Runner) -> None:
    case = {
        "grid": {"cells": [5, 3, 12], "spacing": 1},
        "materials": UNIT_MATERIAL,
        "geometry": [
            {"material": "m", **box([0, 0, 0], [2, 3, 12])},
            {"name": "island", "material": "m", **box([3, 0, 1], [5, 3, 11])},
        ],
        "initial": "z",
        "boundaries": [{"faces": "z_min", "fixed": 7}],
        "solve": {"type": "steady"},
    }
    np.testing.assert_allclose(run.on(5)(case).field(), run(case).field(), rtol=1e-7)
    heated = case | {"sources": [{"power": 1, "region": box([3, 0, 9], [5, 3, 10])}]}
    assert run.on(3).refusal(heated) == run.refusal(heated)


@pytest.mark.parametrize("cells", [[9, 1, 1], [4, 3, 2]])
def test_ranks_that_a_grid_has_no_layers_for_idle(cpu: Runner, cells: list[int]) -> None:
    case = {
        "grid": {"cells": cells, "spacing": 1, "periodic": "y"},
        "materials": UNIT_MATERIAL,
        "initial": "x*y + z",
        "solve": {"steps": 9},
    }
    assert_same_bits(cpu.on(5)(case), cpu(case))


@pytest.mark.parametrize("ranks", [3, 4], ids=["along z", "along y"])
def test_each_rank_reads_its_share_of_any_image(cpu: Runner, ranks: int) -> None:
    sources = []
    for name, write in WRITERS.items():
        write(cpu.folder / name)
        image = {"file": name} | ({"type": "uint8"} if name.endswith(".raw") else {})
        sources.append({"power_density": {"image": image}})
    case = {
        "grid": {"cells": [5, 4, 3], "spacing": 1},
        "materials": {"m": {"conductivity": 0, "heat_capacity": 1}},
        "initial": 0,
        "sources": sources,
        "solve": {"steps": 1, "step": 1},
    }
    assert (cpu.on(ranks)(case).field() == len(WRITERS) * MARKED).all()


def test_a_checkpoint_restarts_on_other_rank_counts(run: Runner) -> None:
    case = warming_block("single", end=1)
    alone = run(case)
    results = run.on(3)(case)
    for ranks in (2, 0, 5):
        for checkpoint in results.checkpoints()[-2:]:
            checkpoint.unlink()
        assert_same_bits(run.on(ranks)(case, "--restart", out=results.path), alone)
    assert {file.stem[:17] for file in results.path.glob("fields/*")} == {
        file.stem for _, file in alone.series()
    }


def test_damage_in_one_ranks_share_is_passed_over_by_all(cpu: Runner) -> None:
    case = warming_block(end=1)
    results = cpu(case)
    data = bytearray(results.checkpoints()[-1].read_bytes())
    data[-5000] ^= 1
    results.checkpoints()[-1].write_bytes(data)
    done = cpu.on(3).attempt(case, results.path, "--restart")
    assert (done.returncode, done.stderr.count("damaged")) == (0, 1)
    assert_same_bits(results, cpu(case))


def last_rank_of(launcher: subprocess.Popen[bytes]) -> int:
    children = subprocess.check_output(["pgrep", "-P", str(launcher.pid)])
    return int(children.split()[-1])


@pytest.mark.parametrize("stop", [signal.SIGUSR1, signal.SIGKILL])
def test_a_signal_to_one_rank_ends_all_and_the_job_restarts(
    run: Runner, stop: signal.Signals
) -> None:
    case = warming_block(end=15)
    stopped = Results(run.folder / "stopped")
    with subprocess.Popen(run.on(3).command(case, stopped.path, "--quiet")) as launcher:
        while not stopped.checkpoints() and launcher.poll() is None:
            time.sleep(0.001)
        os.kill(last_rank_of(launcher), stop)
        assert launcher.wait(60) == (3 if stop == signal.SIGUSR1 else 128 + stop)
    assert_same_bits(run.on(2)(case, "--restart", out=stopped.path), run(case))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"initial": "1/(z - 16.5)"}, "cell (0, 0, 16)"),
        ({"grid": {"cels": 3}}, "Did you mean"),
        ({"output": {"hot_spots": {"above": 0}}}, "MPI ranks"),
        ({"output": {"correlations": {"c": {}}}}, "MPI ranks"),
        ({"geometry": {"image": {"file": "last.npy", "labels": {0: "steel"}}}}, "the value 7"),
    ],
)
def test_bad_input_on_one_rank_or_all_gives_one_message(
    cpu: Runner, change: Case, words: str
) -> None:
    image = np.zeros((17, 21, 30), np.uint8)
    image[8, 0, 0] = 7
    cpu.save("last", image)
    message = cpu.on(3).refusal(warming_block() | change)
    assert (message.count("error:"), words in message) == (1, True), message
    assert not list(cpu.folder.glob("refused/*"))


@pytest.mark.parametrize(("fields", "rank"), [("none", 0), ("none", 1), ([], 1)])
def test_a_write_that_fails_on_one_rank_ends_the_job(
    cpu: Runner, fields: str | list[str], rank: int
) -> None:
    case = warming_block() | {"grid": {"size": [30, 21, 17], "spacing": 0.125}}
    case |= {"solve": {"steps": 2}, "output": {"fields": fields}}
    out = cpu.folder / "out"
    # The limit leaves room for MPI's own shared memory.
    limits = [["prlimit", "--fsize=10000000"] * (one == rank) for one in range(2)]
    first, second = (["-n", "1", *limit, *cpu.on(0).command(case, out)] for limit in limits)
    done = subprocess.run(
        [*LAUNCHER, *first, ":", *second], capture_output=True, text=True, check=False, timeout=60
    )
    assert (done.returncode, done.stderr.count("error: cannot")) == (1, 1), done.stderr
    assert not [*out.glob("checkpoints/*"), *out.glob("fields/*.pvti")]


def test_memory_falls_with_the_ranks(cpu: Runner) -> None:
    labels = cpu.save("labels", np.zeros((200,) * 3, np.uint8)) | {"labels": {0: "m"}}
    case = {"grid": {"spacing": 1}, "materials": UNIT_MATERIAL, "geometry": {"image": labels}}
    case |= {"initial": "x", "solve": {"steps": 2}}
    empty = cpu.on(5)(ROOT / "cases" / "wall.yaml")["peak_memory_bytes"]
    one, five = (cpu.on(ranks)(case)["peak_memory_bytes"] - empty for ranks in (1, 5))
    assert five < one * (1 / 5 + 2 * 8 / 200) * 1.5


def test_a_plain_run_starts_no_mpi(cpu: Runner, tmp_path: Path) -> None:
    broken = os.environ | {"OMPI_MCA_pml": "none-of-that-name"}
    for ranks in (0, 1):
        command = cpu.on(ranks).command(warming_block(end=0.1), tmp_path / f"out{ranks}")
        done = subprocess.run(command, env=broken, capture_output=True, check=False)
        assert (done.returncode == 0) == (ranks == 0)


def test_the_slurm_script_queues_itself_until_the_case_is_done(cpu: Runner) -> None:
    """With stand-ins for Slurm's commands, and a limit that the first job runs into."""
    case = warming_block(end=0.5) | {"compute": {"device": "cpu"}}
    alone = cpu(case)
    launch = f"{' '.join(LAUNCHER)} -n 2 {PROGRAM}"
    stand_ins = {"srun": f'exec {launch} "$4" "$5" "$6" "$LIMIT"', "scontrol": 'echo "$@"'}
    for name, text in stand_ins.items():
        (cpu.folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (cpu.folder / name).chmod(0o755)
    for limit, is_queued in (("1ms", True), ("1h", False)):
        job = {"PATH": f"{cpu.folder}:{os.environ['PATH']}", "SLURM_JOB_ID": "7", "LIMIT": limit}
        script = ["bash", ROOT / "cases" / "cluster.sbatch", "case.yaml"]
        said = subprocess.check_output(script, cwd=cpu.folder, env=os.environ | job, text=True)
        assert ("requeue 7" in said) == is_queued
    assert_same_bits(Results(cpu.folder / "case.out"), alone)
