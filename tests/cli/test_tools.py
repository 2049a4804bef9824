"""`init`, `check`, `report`, the resolved case, the schema and the package."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from running import PROGRAM, ROOT, UNIT_MATERIAL, Runner, box

EXAMPLES = sorted(path.stem for path in (ROOT / "cases").glob("*.yaml"))


def call(folder: Path, *words: str, program: str = PROGRAM, status: int = 0) -> str:
    done = subprocess.run(
        [program, *words], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def in_browser(page: Path, then: str = "") -> str:
    """The page after its scripts, and any more, have run. Nothing can be fetched."""
    browser = shutil.which("chromium")
    if not browser:
        pytest.skip("needs chromium")
    tried = page.with_name("tried.html")
    tried.write_text(page.read_text().replace("</body>", f"<script>{then}</script></body>"))
    options = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    command = [
        browser,
        *options,
        f"--user-data-dir={page.parent / 'browser'}",
        "--dump-dom",
        tried.as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return re.sub(r"<script.*?</script>", "", dom, flags=re.S)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_goes_from_init_to_a_report(tmp_path: Path, name: str) -> None:
    assert name in call(tmp_path, "init")
    call(tmp_path, "init", name)
    assert "is sound" in call(tmp_path, "check", f"{name}.yaml")
    call(tmp_path, f"{name}.yaml")
    call(tmp_path, "report", f"{name}.out")
    page = tmp_path / f"{name}.out" / "report.html"
    assert not re.search(r"<(script|link|img)[^>]*(src|href)=", page.read_text())
    charts = re.search(r'data-charts="(\d+)"', in_browser(page))
    assert charts
    assert int(charts[1]) >= 1


def test_the_slider_redraws_and_names_stay_text(cpu: Runner) -> None:
    name = '</script><b id="x">, "a"'
    case = {
        "grid": {"size": 1, "cells": 6},
        "materials": {name: UNIT_MATERIAL["m"]},
        "initial": 0,
        "boundaries": [{"faces": "all", "fixed": 1}],
        "solve": {"end": 9},
        "output": {"times": [4], "probes": {name: [0.5, 0.5, 0.5]}, "fields": "none"},
    }
    out = cpu(case).path
    call(cpu.folder, "report", str(out))
    script = """
    const canvas = () => document.querySelector("#field canvas");
    const red = () => canvas().getContext("2d").getImageData(99, 99, 1, 1).data[0];
    const slider = document.getElementById("time");
    document.body.dataset.hot = red() > 200;
    slider.value = 0;
    slider.dispatchEvent(new Event("input"));
    document.body.dataset.cold = red() < 50;
    const charts = Object.values(Chart.instances);
    const probes = charts.find((one) => one.options.plugins.title.text === "Probes");
    document.body.dataset.probe = probes.data.datasets[0].data.at(-1).y.toFixed(2);
    """
    dom = in_browser(out / "report.html", script)
    for expected in (
        'data-hot="true"',
        'data-cold="true"',
        'data-probe="1.00"',
        "t = 0 s",
        "&lt;/script&gt;",
    ):
        assert expected in dom
    assert '<b id="x">' not in dom


def test_init_and_report_leave_other_files_alone(tmp_path: Path) -> None:
    (tmp_path / "wall.yaml").write_text("mine")
    assert "already here" in call(tmp_path, "init", "wall", status=2)
    assert "wall" in call(tmp_path, "init", "wal", status=2)
    assert "not a directory of results" in call(tmp_path, "report", "nothing", status=2)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("wall.yaml", "mine")]


def test_check_says_what_a_run_would_do(tmp_path: Path) -> None:
    case = {
        "grid": {"size": [4, 2, 2], "spacing": 0.5},
        "materials": UNIT_MATERIAL | {"fast": {"conductivity": 10, "heat_capacity": 1}},
        "geometry": [{"material": "m"}, {"material": "fast", **box([0, 0, 0], [1.5, 2, 2])}],
        "initial": 0,
        "sources": [{"name": "heater", "power": 40, "scale": {"pulse": {"on_time": 1}}}],
        "solve": {"end": 4},
        "compute": {"device": "cuda"},
    }
    (tmp_path / "case.yaml").write_text(yaml.safe_dump(case))
    printed = " ".join(call(tmp_path, "check", "case.yaml").split())
    for expected in (
        "8 x 4 x 4",
        "fast 6 m^3",
        "m 10 m^3",
        "heater 10 W",
        "0.00375 s",
        "conduction in 'fast'",
        "GPU",
    ):
        assert expected in printed
    assert "outside" in call(
        tmp_path, "check", "case.yaml", "--set", "output.probes.p=[9,0,0]", status=2
    )
    assert [path.name for path in tmp_path.iterdir()] == ["case.yaml"]


@pytest.mark.parametrize("name", ["chip", "wall", "tortuosity", "stencil"])
def test_the_resolved_case_runs_as_it_is(cpu: Runner, name: str) -> None:
    first = cpu(ROOT / "cases" / f"{name}.yaml")
    resolved = first.path / "case.resolved.yaml"
    assert yaml.safe_load(resolved.read_text())["checkpoint"] == {"wall": "10 min", "keep": 2}
    second = cpu(resolved)
    assert second.contents() == first.contents()
    assert (second.path / resolved.name).read_text() == resolved.read_text()


@pytest.mark.parametrize(
    ("field", "flow", "amount"),
    [("temperature", "2 W", "Energy: 6 J added"), ("salt", "2 a second", "Amount: 6 added")],
)
def test_only_heat_is_given_in_watts(tmp_path: Path, field: str, flow: str, amount: str) -> None:
    case = {
        "field": field,
        "grid": {"size": [1, 1, 1], "cells": 2},
        "materials": UNIT_MATERIAL if field == "temperature" else {"m": {"diffusivity": 1}},
        "initial": 0,
        "boundaries": [{"name": "inlet", "faces": "x_min", "flux": 2}],
        "solve": {"end": 3},
    }
    (tmp_path / "case.yaml").write_text(json.dumps(case))
    printed = call(tmp_path, "case.yaml", "--device", "cpu")
    assert flow in printed
    assert amount in printed


def test_the_schema_knows_the_cases(tmp_path: Path) -> None:
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads(call(tmp_path, "schema"))
    for path in [*ROOT.glob("cases/*.yaml"), *ROOT.glob("tests/reference/*.yaml")]:
        case = yaml.safe_load(path.read_text())
        jsonschema.validate(case, schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(case | {"solve": {"ende": 1}}, schema)


def test_the_manual_has_the_keys_as_they_are(tmp_path: Path) -> None:
    assert (ROOT / "docs" / "keys.md").read_text() == call(tmp_path, "keys")


def test_the_package_holds_a_whole_program(tmp_path: Path) -> None:
    configuration = Path(PROGRAM).parent / "CPackConfig.cmake"
    if not configuration.exists():
        pytest.skip("needs the build folder")
    call(tmp_path, "--config", str(configuration), "-B", ".", program="cpack")
    package = str(next(tmp_path.glob("fdsolve_*.deb")))
    assert "libhdf5" in call(tmp_path, "--field", package, "Depends", program="dpkg-deb")
    call(tmp_path, "--extract", package, "root", program="dpkg-deb")
    for words in (["init", "chip"], ["chip.yaml"], ["report", "chip.out"]):
        call(tmp_path, *words, program=str(tmp_path / "root/usr/bin/fdsolve"))
    assert (tmp_path / "chip.out" / "report.html").stat().st_size > 100_000
