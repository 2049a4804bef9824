"""What people type: spellings that must work, and mistakes that must be named."""

import pytest
from running import Runner

CASE = """\
grid: {size: 1, cells: 4}
materials:
  metal: {conductivity: 2, density: 3, specific_heat: 4}
initial: 20 degC
boundaries:
  - {name: side, faces: x_min, convection: {h: 5, ambient: 30 degC}}
solve: {end: 0.5}
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(
            ("conductivity: 2", f"conductivity: {text}")
            for text in ("2 W/mK", "2 W/m-K", "2 W/(m·K)", "0.02 W/cm/°C", "2 W m-1 K-1")
        ),
        *(
            ("h: 5", f"h: {text}")
            for text in ("5 W/m2K", "5 W/m²K", "0.5 mW/(cm^2 K)", "10/2", "{table: [[0, 5]]}")
        ),
        ("specific_heat: 4", "specific_heat: 4 J/kgK"),
        ("30 degC", "86 °F"),
        ("30 degC", "303.15 K"),
        ("size: 1", "size: 1_000 mm"),
        ("cells: 4", "spacing: 25 cm"),
        ("conductivity: 2,", "<<: {conductivity: 2, density: 9},"),
        ("\n", "\r\n"),
        ("grid", "\ufeffgrid"),
    ],
)
def test_a_spelling_changes_nothing(cpu: Runner, old: str, new: str) -> None:
    assert cpu(CASE.replace(old, new))["field.mean"] == pytest.approx(
        cpu(CASE)["field.mean"], rel=1e-12
    )


def test_results_follow_the_temperature_unit(cpu: Runner) -> None:
    celsius, fahrenheit = cpu(CASE), cpu(CASE + "units: {temperature: degF}")
    assert fahrenheit["field.mean"] == pytest.approx(1.8 * celsius["field.mean"] + 32)
    assert fahrenheit["energy.added"] == pytest.approx(celsius["energy.added"])


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2^-1 * 6", 3),
        ("log(e) + log10(1000)", 4),
        ("max(1, 7, 3) % 4", 3),
        ("x*t + y/z", 1),
    ],
)
def test_expressions_follow_mathematics(cpu: Runner, expression: str, value: float) -> None:
    assert cpu({"grid": {"cells": 1}, "initial": expression, "solve": {"steps": 0}})[
        "field.mean"
    ] == pytest.approx(value)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "conductivity",
            "conductivty",
            ["case.yaml:3", "materials.metal", "Did you mean 'conductivity'"],
        ),
        ("x_min", "xmin", ["case.yaml:6", "boundaries[0].faces", "Did you mean 'x_min'"]),
        ("density: 3", "density: 3, density: 4", ["case.yaml:3", "repeated"]),
        ("density: 3", "density: 3,5", ["case.yaml:3", "decimals"]),
        ("density: 3", "density: .nan", ["case.yaml:3", "density"]),
        ("density: 3", "density: -3", ["positive"]),
        ("h: 5", "h: 5 W/mK", ["wrong dimension"]),
        ("20 degC", "20", ["case.yaml:4", "ambiguous"]),
        ("20 degC", "-300 degC", ["absolute zero"]),
        ("initial: 20 degC", "initial: log(x - 0.5)\nunits: {temperature: C}", ["cell (0, 0, 0)"]),
        ("cells: 4", "spacing: 0.3", ["no multiple", "0.25"]),
        ("cells: 4", "cells: 100000", ["memory"]),
        (
            "end: 0.5",
            "end: 0.5, step: 0.1, method: explicit",
            ["case.yaml:7", "stability limit of 0.0625"],
        ),
        ("solve:", "output: {probes: {p: [2, 0, 0]}}\nsolve:", ["outside"]),
        ("solve:", "output: {probes: {max: [0, 0, 0]}}\nsolve:", ["column"]),
        ("solve:", "output: {histograms: {../h: {}}}\nsolve:", ["slash"]),
        ("solve:", "sources: [{region: metl, power: 1}]\nsolve:", ["Did you mean 'metal'"]),
        (
            "solve:",
            "geometry: [{material: metal, box: {min: [0, 0, 0], max: [1, 1, 0.3]}}]\nsolve:",
            ["83%", "would do"],
        ),
        ("solve:", "a: &a [*a]\nsolve:", ["alias"]),
        ("grid", ",\ngrid", ["case.yaml"]),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(
    cpu: Runner, old: str, new: str, words: list[str]
) -> None:
    message = cpu.refusal(CASE.replace(old, new))
    assert all(word in message for word in words), message
    assert not list(cpu.folder.glob("refused/*"))


@pytest.mark.parametrize(
    "text",
    [
        "0,1.5\n1,2.5\n",
        "\ufeffLoad case 7\r\n\r\ntime;power\r\n0;1,5\r\n1;2,5\r\n;\r\n",
        '"t","P"\n"0","1.5"\n"1","2.5"',
        "# watts\n0\t1.5\n  1   2.5 \n",
        "0, 1.5\n1, 2.5\n",
    ],
)
def test_tables_as_people_save_them(cpu: Runner, text: str) -> None:
    (cpu.folder / "load é.csv").write_text(text, encoding="utf-8")
    case = (
        "{grid: {size: 1, cells: 1}, geometry: {material: air}, initial: 0, solve: {end: 1}, "
        "sources: {power: {file: load é.csv}}}"
    )
    assert cpu(case)["energy.added"] == pytest.approx(2, rel=1e-12)
