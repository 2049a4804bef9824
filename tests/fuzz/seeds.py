"""Writes a few sound inputs for each parser, into folders under the one that is given."""

import shutil
import sys
from pathlib import Path

import numpy as np
import tifffile

ROOT = Path(__file__).resolve().parents[2]
CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], np.float32)
TRIANGLES = CORNERS[[[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]]]


def text_stl() -> str:
    loops = ("".join(f"vertex {x} {y} {z}\n" for x, y, z in one) for one in TRIANGLES)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{one}endloop\nendfacet\n" for one in loops)
    return f"solid a\n{facets}endsolid a\n"


def main(folder: Path) -> None:
    chip = ((ROOT / "cases" / "data" / name).read_text() for name in ("chip.flp", "chip.ptrace"))
    cases = [*ROOT.glob("cases/*.yaml"), *ROOT.glob("tests/reference/*.yaml")]
    texts = {
        "case": [path.read_text() for path in cases],
        "value": ["20 °C", "1_0 kg m^2/(W s³) K", "max(x, 2)^-t % sin(pi*y) + (z < 1 ? 2 : 3)"],
        "table": ["t,P\n0,1.5\n1,2\n", '\ufeffa b\r\n"0";"1,5"\r\n1;2,5\r\n# c\n'],
        "floorplan": ["\f".join(chip)],
        "path": ["Mode X Y Z P T\n1 0 0 0 0 1e-3\n0 1e-3 0 0 195 0.8\n"],
        "stl": [text_stl()],
        "npy": [],
        "tiff": [],
    }
    for parser, samples in texts.items():
        (folder / parser).mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(samples):
            (folder / parser / f"seed{number}").write_text(text, encoding="utf-8")
    shutil.copytree(ROOT / "cases" / "data", folder / "data", dirs_exist_ok=True)
    facets = b"".join(bytes(12) + one.tobytes() + bytes(2) for one in TRIANGLES)
    (folder / "stl" / "binary").write_bytes(bytes(80) + (4).to_bytes(4, "little") + facets)
    volume = np.arange(24).reshape(2, 3, 4)
    np.save(folder / "npy" / "c.npy", volume.astype(np.uint8))
    np.save(folder / "npy" / "fortran.npy", np.asfortranarray(volume, ">f4"))
    for name, options in {
        "strips": {},
        "tiles": {"tile": (16, 16)},
        "fiji": {"imagej": True},
    }.items():
        tifffile.imwrite(
            folder / "tiff" / name, volume.astype(np.uint16), photometric="minisblack", **options
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
