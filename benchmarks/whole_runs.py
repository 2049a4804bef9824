"""Times whole runs of the fdsolve command.

Usage: whole_runs.py FDSOLVE DATA_FOLDER [NAME ...] [-- more fdsolve arguments]
DATA_FOLDER holds the public inputs that docs/performance.md names. Results go to TMPDIR.
"""

import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from hard_cases import Case, hard_cases

HERE = Path(__file__).resolve().parent
NOISE = "mod(43758.5453 * sin(12.9898*x + 78.233*y + 37.719*z), 1)"
NO_FILES: Case = {"output": {"fields": "none"}, "checkpoint": "none"}
LAUNCHER = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
VOLUME = "TF-500x500x500-1x2x6-v3.tiff"


class Bench:
    def __init__(self, program: str, data: Path, scratch: Path, options: list[str]) -> None:
        self.program, self.data, self.scratch, self.options = program, data, scratch, options

    def run(self, case: Case | Path, *settings: str, ranks: int = 0, threads: int = 0) -> Case:
        if not isinstance(case, Path):
            (self.scratch / "case.yaml").write_text(json.dumps(case))
            case = self.scratch / "case.yaml"
        with tempfile.TemporaryDirectory(dir=self.scratch) as out:
            command = [self.program, str(case), "--output", out, "--quiet", *self.options]
            launch = [*LAUNCHER, "-n", str(ranks)] if ranks else []
            limit = ["env", f"OMP_NUM_THREADS={threads}"] if threads else []
            subprocess.run(
                [*launch, *limit, *command, *(f"--set={one}" for one in settings)], check=True
            )
            summary: Case = json.loads((Path(out) / "summary.json").read_text())
        return summary

    def volume(self, labels: Case) -> Case:
        if not (self.scratch / VOLUME).exists():
            zipfile.ZipFile(self.data / f"{VOLUME}.zip").extract(VOLUME, self.scratch)
        return {"grid": {"spacing": 1}, "geometry": [{"image": {"file": VOLUME, "labels": labels}}]}

    def reference(self, name: str) -> Path:
        text = (HERE.parent / "tests" / "reference" / f"{name}.yaml").read_text()
        (self.scratch / "reference.yaml").write_text(text.replace("../data", str(self.data)))
        return self.scratch / "reference.yaml"

    def rates(self, name: str, case: Case | Path, *settings: str) -> None:
        for precision in ("double", "single"):
            chosen = (*settings, f"compute.precision={precision}")
            summary = self.run(case, *chosen)
            seconds = summary["seconds"]
            bare = self.run(case, *chosen, f"output.sample_every_steps={summary['steps']}")[
                "seconds"
            ]
            sampling = (seconds["solve"] + seconds["output"]) / (bare["solve"] + bare["output"]) - 1
            print(
                f"{name}, {precision}: {summary['cell_updates_per_second'] / 1e9:.0f} Gcell/s, "
                f"{1e6 * seconds['solve'] / summary['steps']:.2f} us a step, "
                f"set-up {seconds['setup']:.2f} s, "
                f"sampling {sampling:+.1%}, all analysis {seconds['output'] / seconds['solve']:.1%}"
            )


def stencil(bench: Bench) -> None:
    for cells, steps in (
        ([512] * 3, 4800),
        ([1024] * 3, 1200),
        ([211, 199, 223], 24000),
        ([1009, 997, 31], 9600),
        ([67, 61, 4001], 9600),
        ([4001, 61, 67], 9600),
        ([64] * 3, 96000),
    ):
        case = HERE / "baselines" / "stencil.yaml"
        bench.rates(f"stencil {cells}", case, f"grid.cells={cells}", f"solve.steps={steps}")


def two_phases(bench: Bench) -> None:
    case = bench.volume({"0": "a", "255": "b"}) | NO_FILES
    case["materials"] = {"a": {"diffusivity": 1}, "b": {"diffusivity": 0.1}}
    bench.rates("500^3 volume", case | {"initial": NOISE, "solve": {"steps": 2400}})


def output(bench: Bench) -> None:
    case = HERE / "baselines" / "stencil.yaml"
    ends, every = (
        bench.run(case, "solve.steps=28800", f"output={{every_steps: {gap}}}")["seconds"]
        for gap in (28800, 9600)
    )
    lost = (every["total"] - every["setup"]) / (ends["total"] - ends["setup"]) - 1
    print(f"two more outputs of 512^3 cells in {ends['solve']:.1f} s of steps: {lost:+.1%}")


def stl(bench: Bench) -> None:
    around, along = np.meshgrid(*(np.arange(n + 1) % n * 2 * np.pi / n for n in (200, 250)))
    reach = 170 + 70 * np.cos(around)
    torus = np.stack([reach * np.cos(along), reach * np.sin(along), 200 * np.sin(around)], -1)
    a, b, c, d = torus[:-1, :-1], torus[1:, :-1], torus[1:, 1:], torus[:-1, 1:]
    corners = np.concatenate([np.stack(three, 2) for three in ((a, b, c), (a, c, d))])
    records = np.zeros(100_000, [("normal", "3f4"), ("corners", "(3,3)f4"), ("spare", "u2")])
    records["corners"] = corners.reshape(-1, 3, 3)
    header = bytes(80) + len(records).to_bytes(4, "little")
    (bench.scratch / "torus.stl").write_bytes(header + records.tobytes())
    case = {
        "grid": {"cells": 512, "spacing": 1, "origin": [-256] * 3},
        "geometry": [{"material": "steel", "stl": {"file": "torus.stl", "unit": "m"}}],
        "initial": 0,
        "solve": {"steps": 0},
    }
    seconds = bench.run(case | NO_FILES)["seconds"]
    print(f"100,000 triangles on 512^3 cells: set-up {seconds['setup']:.2f} s")


def iterations(bench: Bench, sizes: tuple[int, ...] = (48, 97)) -> None:
    for size in sizes:
        for name, case in hard_cases(size, bench.scratch):
            summary, implicit = bench.run(case | NO_FILES), bench.run(one_implicit_step(case))
            print(
                f"{name}, {size}^3: {summary['iterations']} iterations to "
                f"{summary['residual']:.0e}, {summary['seconds']['solve']:.3f} s, "
                f"{summary['peak_memory_bytes'] / size**3:.0f} bytes a cell; "
                f"an implicit step {implicit['peak_memory_bytes'] / size**3:.0f}"
            )


def large_iterations(bench: Bench) -> None:
    iterations(bench, (320,))


def tortuosity(bench: Bench) -> None:
    electrode = bench.run(bench.reference("electrode_tortuosity"))
    case = bench.volume({"0": "void", "255": "a"}) | {"materials": {"a": {"diffusivity": 1}}}
    volume = bench.run(case | NO_FILES | {"solve": {"type": "effective"}})
    for name, summary in (("electrode", electrode), ("500^3 volume", volume)):
        found = [f"{one['tortuosity']:.5f}" for one in summary["effective"].values()]
        print(
            f"{name}: tortuosities {', '.join(found)} in {summary['seconds']['solve']:.3f} s, "
            f"{summary['iterations']} iterations, "
            f"{summary['peak_memory_bytes'] / np.prod(summary['cells']):.0f} bytes a cell"
        )


def billion(bench: Bench) -> None:
    for name, case in hard_cases(1000, bench.scratch, "uniform|flat"):
        for one in (case | NO_FILES, one_implicit_step(case)):
            summary = bench.run(one)
            print(
                f"{name}, 1000^3, {summary['method']}: {summary['iterations']} iterations, "
                f"{summary['seconds']['solve']:.2f} s, "
                f"{summary['peak_memory_bytes'] / 1e9:.1f} bytes a cell"
            )


def chip(bench: Bench) -> None:
    summary = bench.run(bench.reference("ev6_chip"), "solve={end: 1 s}", "initial=steady")
    print(
        f"EV6 through its trace: {summary['method']}, {summary['steps']} steps, "
        f"{summary['iterations']} iterations, {summary['seconds']}"
    )


def methods(bench: Bench) -> None:
    for case in sorted(HERE.parent.glob("cases/*.yaml")):
        if "solve: {end" not in case.read_text():
            continue
        runs = {
            method: bench.run(case, f"solve.method={method}", "checkpoint=none")
            for method in ("auto", "explicit", "super", "implicit")
        }
        times = [f"{name} {run['seconds']['solve']:.4f} s" for name, run in runs.items()]
        print(f"{case.stem}: {', '.join(times)}; auto is {runs['auto']['method']}")


def gpu_ranks(bench: Bench) -> None:
    case = HERE / "baselines" / "stencil.yaml"
    for precision in ("double", "single"):
        for ranks in (1, 2, 4)[: 3 if precision == "double" else 2]:
            settings = ("grid.cells=1024", "solve.steps=1200", f"compute.precision={precision}")
            summary = bench.run(case, *settings, ranks=ranks)
            print(
                f"1024^3, {precision}, {ranks} ranks: "
                f"{summary['cell_updates_per_second'] / 1e9:.0f} Gcell/s, "
                f"{summary['peak_memory_bytes'] / 1e9:.2f} GB a rank"
            )


def cpu_ranks(bench: Bench) -> None:
    case = HERE / "baselines" / "stencil.yaml"
    for ranks, threads in ((0, 2), (2, 1), (4, 1)):
        summary = bench.run(
            case, "solve.steps=384", "compute.device=cpu", ranks=ranks, threads=threads
        )
        print(
            f"512^3, {ranks or 1} ranks of {threads} threads: "
            f"{summary['cell_updates_per_second'] / 1e9:.2f} Gcell/s, "
            f"{summary['peak_memory_bytes'] / 1e9:.2f} GB a rank"
        )


def rank_iterations(bench: Bench) -> None:
    for name, case in hard_cases(97, bench.scratch):
        counts = [
            bench.run(case | NO_FILES, ranks=ranks)["iterations"] for ranks in (1, 2, 3, 5, 8)
        ]
        print(f"{name}, 97^3: {counts} iterations on 1, 2, 3, 5 and 8 ranks")


def one_implicit_step(case: Case) -> Case:
    materials = {name: one | {"heat_capacity": 1} for name, one in case["materials"].items()}
    solve = {"method": "implicit", "step": 1e4, "steps": 1}
    return case | NO_FILES | {"materials": materials, "initial": 0, "solve": solve}


SUITES: dict[str, Callable[[Bench], None]] = {
    suite.__name__: suite
    for suite in (
        stencil,
        two_phases,
        output,
        stl,
        iterations,
        large_iterations,
        tortuosity,
        billion,
        chip,
        methods,
        gpu_ranks,
        cpu_ranks,
        rank_iterations,
    )
}


def main(arguments: list[str]) -> None:
    end = arguments.index("--") if "--" in arguments else len(arguments)
    if end < 2:
        sys.exit(f"{__doc__}Names: {' '.join(SUITES)}")
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(arguments[1]).resolve()
        bench = Bench(arguments[0], data, Path(scratch), arguments[end + 1 :])
        for name in arguments[2:end] or SUITES:
            SUITES[name](bench)


if __name__ == "__main__":
    main(sys.argv[1:])
