"""Runs the real program, on the CPU and, if there is one, on the GPU."""

import subprocess
from pathlib import Path

import pytest
from running import PROGRAM, Runner


@pytest.fixture(scope="session")
def gpu_obstacle(tmp_path_factory: pytest.TempPathFactory) -> str:
    folder = tmp_path_factory.mktemp("gpu")
    (folder / "case.yaml").write_text("{grid: {cells: 1}, initial: 0, solve: {steps: 0}}")
    done = subprocess.run(
        [PROGRAM, "case.yaml", "--device", "cuda"],
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0 or (done.returncode == 2 and "no GPU" in done.stderr), done.stderr
    return done.stderr.strip()


@pytest.fixture
def cpu(tmp_path: Path) -> Runner:
    return Runner(tmp_path, "cpu")


@pytest.fixture
def gpu(tmp_path: Path, gpu_obstacle: str) -> Runner:
    if gpu_obstacle:
        pytest.skip("needs a GPU")
    return Runner(tmp_path, "cuda")


@pytest.fixture(params=["cpu", "gpu"])
def run(request: pytest.FixtureRequest) -> Runner:
    return request.getfixturevalue(request.param)
