"""Files as people really save them, the limits on them, and names that must stay text."""

import csv
import os
import re
import subprocess
from collections.abc import Callable
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from running import UNIT_MATERIAL, Case, Runner
from test_input import CASE

Rows = list[list[str]]
FILES: dict[str, Rows] = {
    "load": [["0", "1.5"], ["0.5", "1000.25"], ["1", "2"]],
    "plan": [["a", "0.5", "1", "0", "0"], ["b", "0.5", "1", "0.5", "0"]],
    "trace": [["a", "b"], ["1.5", "2"], ["3", "0.25"]],
    "path": [["1", "0.5", "0.5", "0", "0", "0.25"], ["0", "0.7", "0.5", "0", "1.5", "0.5"]],
}
HEADERS = {
    "load": ["Zeit [s]", "Wärme [W]"],
    "plan": ["name", "width", "height", "left", "bottom"],
    "path": ["Mode", "X(m)", "Y(m)", "Z(m)", "Power", "Parameter"],
}


def joined(rows: Rows, separator: str, end: str = "\n") -> str:
    return "".join(separator.join(row) + end for row in rows)


def quoted(rows: Rows) -> Rows:
    return [[f'"{cell}"' for cell in row] for row in rows]


def titled(name: str, rows: Rows) -> Rows:
    blank = [""] * len(rows[0])
    return [["Run 7 of März", *blank[1:]], blank, *[HEADERS.get(name, blank)], *rows, blank]


STYLES: dict[str, Callable[[str, Rows], bytes]] = {
    "commas": lambda _, rows: joined(rows, ",").encode(),
    "BOM and CRLF": lambda _, rows: joined(rows, ",", "\r\n").encode("utf-8-sig"),
    "old Mac": lambda _, rows: joined(rows, "\t", "\r").encode(),
    "no last newline": lambda _, rows: joined(rows, ", ").strip().encode(),
    "quoted": lambda _, rows: joined(quoted(rows), ",").encode(),
    "quoted decimal commas": lambda _, rows: joined(quoted(rows), ",").replace(".", ",").encode(),
    "trailing separators": lambda _, rows: joined(rows, ";", ";\n\n").encode(),
    "titled": lambda name, rows: joined(titled(name, rows), ",").encode(),
    "German Excel": lambda name, rows: (
        ("sep=;\r\n" + joined(titled(name, rows), ";", "\r\n")).replace(".", ",").encode("cp1252")
    ),
    "tabs and decimal commas": lambda _, rows: joined(rows, "\t").replace(".", ",").encode(),
}


def with_files(runner: Runner, style: Callable[[str, Rows], bytes]) -> Case:
    (runner.folder / "mes données").mkdir(exist_ok=True)
    paths = {name: f"mes données/{name} é.txt" for name in FILES}
    for name, rows in FILES.items():
        (runner.folder / paths[name]).write_bytes(style(name, rows))
    return {
        "grid": {"cells": [4, 3, 1], "size": 1},
        "materials": UNIT_MATERIAL,
        "initial": 0,
        "sources": [
            {"power": {"file": paths["load"]}},
            {"floorplan": {"file": paths["plan"], "trace": paths["trace"], "interval": 0.5}},
            {"beam": {"radius": 0.1, "path": {"file": paths["path"]}}},
        ],
        "solve": {"end": 1, "step": 0.01},
    }


@pytest.mark.parametrize("style", STYLES)
def test_data_files_give_the_clean_files_result(cpu: Runner, style: str) -> None:
    clean = cpu(with_files(cpu, lambda _, rows: joined(rows, " ").encode()))
    assert clean["energy.added"] == pytest.approx(501 + 3.375 + 0.6)
    assert cpu(with_files(cpu, STYLES[style])).contents() == clean.contents()


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("load", "0,1\n1,2".encode("utf-16"), "not UTF-8"),
        ("load", b"0,1,5\n1,2,5", "txt:1: a table has two columns"),
        ("load", b"0;1,500\n1;2,000", "txt:1: the comma in '1,500'"),
        ("load", b"0;1.234,5\n1;2,5", "txt:1"),
        ("load", b"0,1 200\n1,2", "load é.txt:"),
        ("load", b"0,1\n#N/A,2\n2,3", "txt:2"),
        ("load", b"0,1\n1,\n2,3", "txt:2"),
        ("load", b"0,\n1,2\n2,3", "txt:1"),
        ("load", b",1\n1,2\n2,3", "txt:1"),
        ("load", b"O,1\n1,2\n2,3", "txt:1"),
        ("load", b"0,1\n1,#N/A\n2,3", "txt:2"),
        ("load", b"0,1\n1,nan", "txt:2: 'nan' is not a number"),
        ("load", b"0,1\n2,2\n1,3", "txt:3"),
        ("load", b"time,power\n", "no rows"),
        ("plan", b"a 0.5 1 0\nb 0.5 1 0.5 0", "txt:1"),
        ("trace", b"a c\n1 2", "unknown block 'c'"),
        ("trace", b"a b\n1 2\n3", "txt:3"),
        ("trace", b"a,b\n,2\n3,4", "txt:2"),
        ("path", b"1 0.5 0.5 0 0\n0 0.7 0.5 0 1 1", "txt:1"),
        ("path", b"l 0.5 0.5 0 0 1\n0 0.7 0.5 0 1 1", "txt:1"),
    ],
)
def test_a_doubtful_data_file_is_named(cpu: Runner, name: str, data: bytes, words: str) -> None:
    case = with_files(cpu, lambda own, rows: data if own == name else joined(rows, " ").encode())
    assert words in cpu.refusal(case)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_case_in_another_encoding(cpu: Runner, encoding: str) -> None:
    path = cpu.folder / "mon cas é.yaml"
    path.write_bytes(f"# Wärme\r\n{CASE}".encode(encoding))
    assert cpu(path)["field"] == cpu(CASE)["field"]
    path.write_bytes(CASE.replace("degC", "°C").encode(encoding))
    if encoding == "cp1252":
        assert re.search("yaml:4.*UTF-8", cpu.refusal(path))
    else:
        assert cpu(path)["field"] == cpu(CASE)["field"]


def test_the_locale_changes_nothing(cpu: Runner, monkeypatch: pytest.MonkeyPatch) -> None:
    case = with_files(cpu, STYLES["commas"])
    plain = cpu(case).contents()
    german = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", str(cpu.folder / "de_DE")]
    subprocess.run(german, check=True)
    monkeypatch.setenv("LOCPATH", str(cpu.folder))
    monkeypatch.setenv("LC_ALL", "de_DE")
    assert subprocess.check_output(["locale", "decimal_point"], env=os.environ) == b",\n"
    assert cpu(case).contents() == plain


OPEN_STL = "solid\nfacet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 1\nendloop\nendsolid\n"
BALL = "sphere: {center: [0, 0, 0], radius: 0.7}"


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (
            f"geometry: {{material: metal, {BALL}}}\noutput: {{probes: {{p: [1, 1, 1]}}}}",
            "yaml:9.*void",
        ),
        ("geometry: {image: {file: a.npy, labels: {0: metal}}}", "yaml:8.*value 1"),
        ("geometry: {material: metal, stl: {file: a.stl}}", "yaml:8.*a.stl.*not closed"),
        ("geometry: {image: {file: a.raw, type: uint8, labels: {0: metal}}}", "yaml:8.*63 bytes"),
        ("sources: {power: {file: missing.csv}}", "yaml:8.*missing.csv"),
        ("sources:\n- power: 1,5", "yaml:9"),
        ("sources:\n- power: 1 500", "yaml:9"),
        ("sources:\n- power: .inf", "yaml:9"),
        ("sources:\n- power: 1\n- power: 3 J", "yaml:10.*dimension"),
        ("solve: {end: 9}", "yaml:8.*repeated"),
    ],
)
def test_a_mistake_has_its_file_and_line(cpu: Runner, more: str, words: str) -> None:
    cpu.save("a", np.eye(4, dtype=np.uint8) * np.ones((4, 1, 1), np.uint8))
    (cpu.folder / "a.stl").write_text(OPEN_STL)
    (cpu.folder / "a.raw").write_bytes(bytes(63))
    message = cpu.refusal(CASE + more)
    assert re.search(words, message), message


def test_a_tiff_that_claims_vast_tiles_is_named(cpu: Runner) -> None:
    path = cpu.folder / "scan.tif"
    tifffile.imwrite(path, np.zeros((2, 16, 16), np.uint8), tile=(16, 16), compression="zlib")
    with tifffile.TiffFile(path, mode="r+b") as file:
        for tag in ("TileWidth", "TileLength"):
            file.pages[0].tags[tag].overwrite(1 << 28)
    case = {"grid": {"spacing": 1}, "initial": {"file": "scan.tif"}, "solve": {"steps": 0}}
    assert re.search("scan.tif.*one of its tiles", cpu.refusal(case))


BOMB = "a0: &a0 [x, x, x, x]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(30)
)
EXCESSES = {
    "case size": ("#" * (3 << 20), "limit of 2 MiB"),
    "nested lists": ("a: " + "[" * 1_000_000, "32 deep"),
    "nested maps": ("a: " + "{a: " * 400_000, "32 deep"),
    "nested blocks": ("a:\n" + "- " * 900_000, "32 deep"),
    "aliases": (BOMB, "1000000 values"),
    "nested brackets": (f"sources: {{power: {'(' * 900_000}1}}", "yaml:8"),
    "signs": (f"sources: {{power: {'-' * 900_000}t}}", "yaml:8"),
    "nested units": (f"sources: {{power: 1 {'(' * 900_000}W}}", "yaml:8"),
    "table size": ("sources: {power: {file: huge}}", "limit of 256 MiB"),
    "mesh size": ("geometry: {material: metal, stl: {file: huge}}", "limit of 2048 MiB"),
    "copies": (
        f"geometry: {{material: metal, {BALL}, "
        "repeat: {count: [1e6, 1e6, 1], pitch: [1, 1, 1]}}",
        "1000000 copies",
    ),
    "bins": ("output: {histograms: {h: {bins: 1e9}}}", "1048576"),
}


@pytest.mark.parametrize("excess", EXCESSES)
def test_input_past_a_limit_is_refused_on_little_memory_and_time(cpu: Runner, excess: str) -> None:
    with open(cpu.folder / "huge", "wb") as file:
        file.truncate(3 << 30)
    more, words = EXCESSES[excess]
    capped = [
        "prlimit",
        "--data=100000000",
        "--cpu=1",
        *cpu.on(0).command(CASE + more, cpu.folder / "out"),
    ]
    done = subprocess.run(capped, capture_output=True, text=True, check=False)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr[:300]
    assert len(done.stderr) < 1000


@pytest.mark.parametrize("ranks", [0, 2])
def test_names_stay_text(cpu: Runner, ranks: int) -> None:
    name = "a <b c=\"d\"> & 'é', {e}; %s $(f)"
    field = "é, {e}; %s $(f)"
    case = {
        "field": field,
        "grid": {"cells": 2, "size": 1},
        "materials": {name + "m": {"diffusivity": 1}},
        "initial": "z",
        "solve": {"steps": 1},
        "output": {
            "fields": ["material"],
            "probes": {name + "p": [0, 0, 0]},
            "histograms": {name: {}},
        },
    }
    results = cpu.on(ranks)(case)
    assert results.array(field).tobytes() == results.field().tobytes()
    for index in results.path.glob("fields/*.pvti"):
        assert next(ElementTree.parse(index).iter("PDataArray")).attrib["Name"] == field
    with open(results.path / "history.csv", encoding="utf-8", newline="") as file:
        assert {name + "p", name + "m.max"} < set(next(csv.reader(file)))
    assert results.table(f"histogram_{name}")["count"].sum() == 16
    assert list(results["probes"]) == [name + "p"]
    assert "cannot hold <" in cpu.on(ranks).refusal(case | {"field": name})


@pytest.mark.parametrize(
    ("key", "name"),
    [
        *(("probes", name) for name in ("=1+1", "+a", "-a", "@a", " =1", "a;=1", "\t=1", "a\nb")),
        *(("histograms", name) for name in ("../a", "/tmp/a", "a/../../b")),
        ("correlations", "../a"),
    ],
)
def test_a_name_cannot_be_a_formula_or_a_path(cpu: Runner, key: str, name: str) -> None:
    case = {"grid": {"cells": 1}, "initial": 0, "solve": {"steps": 0}}
    message = cpu.refusal(case | {"output": {key: {name: [0, 0, 0] if key == "probes" else {}}}})
    assert re.search("formula|control characters|slash", message), message
