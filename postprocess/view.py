"""Opens fdsolve's results in ParaView, and can render a picture or the frames of a film.

    pvpython view.py DIR                        a window to turn the solid in
    pvbatch view.py DIR --png picture.png       the last state
    pvbatch view.py DIR --frames FOLDER         one picture for each output
    FDSOLVE_RESULTS=DIR paraview --script=view.py

Without a display, put `xvfb-run -a -s -noreset` before pvbatch.
"""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

from paraview import servermanager, simple


def name_materials(reader: Any, colours: Any) -> None:
    names = servermanager.Fetch(reader).GetFieldData().GetAbstractArray("material_names")
    numbers = range(1, names.GetNumberOfValues())
    colours.InterpretValuesAsCategories = 1
    colours.Annotations = [text for i in numbers for text in (str(i), names.GetValue(i))]
    colours.ApplyPreset("Brewer Qualitative Paired", False)


def fit(view: Any) -> None:
    view.ResetCamera(True)
    view.GetActiveCamera().Dolly(0.87)  # Room for the scale.


def show(results: Path, field: str | None = None, cut: bool = False) -> Any:
    """Shows the last state from above a corner, with the voids hidden. Returns the view."""
    series = results / "fields.pvd"
    if not series.exists():
        sys.exit(f"error: there is no {series}")
    reader = simple.PVDReader(registrationName=series.name, FileName=str(series))
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    scene.GoToLast()
    reader.UpdatePipeline(scene.AnimationTime)
    names = [name for name in reader.CellData.keys() if name != "vtkGhostType"]  # noqa: SIM118
    if field is not None and field not in names:
        sys.exit(f"error: there is no field '{field}'; there are {', '.join(names)}")
    field = field or servermanager.Fetch(reader).GetCellData().GetScalars().GetName()

    solid = reader
    low_x, high_x, low_y, high_y, low_z, high_z = reader.GetDataInformation().GetBounds()
    has_voids = reader.CellData["vtkGhostType"] is not None
    if has_voids and reader.GetDataInformation().DataSetTypeIsA("vtkRectilinearGrid"):
        # ParaView 5.11 leaves holes in the surface of a stretched grid that has hidden cells.
        solid = simple.Threshold(
            Input=reader, Scalars=["CELLS", "vtkGhostType"], LowerThreshold=0, UpperThreshold=0
        )
    if cut:
        solid = simple.Clip(Input=solid, Invert=0, Crinkleclip=1)
        solid.ClipType.Normal = [0, 1, 0]
        solid.ClipType.Origin = [low_x, (low_y + high_y) / 2, low_z]
    view = simple.GetActiveViewOrCreate("RenderView")
    view.UseColorPaletteForBackground = 0
    view.Background = [1, 1, 1]
    view.OrientationAxesLabelColor = [0, 0, 0]
    display = simple.Show(solid, view)
    display.SetRepresentationType("Surface")
    display.Ambient = 0.25
    display.Diffuse = 0.8
    simple.ColorBy(display, ("CELLS", field))
    colours = simple.GetColorTransferFunction(field)
    if field == "material":
        name_materials(reader, colours)
    else:
        colours.ApplyPreset("Inferno (matplotlib)", True)
        display.RescaleTransferFunctionToDataRange(False, True)
    display.SetScalarBarVisibility(view, True)
    bar = simple.GetScalarBar(colours, view)
    bar.TitleColor = bar.LabelColor = [0, 0, 0]
    bar.RangeLabelFormat = "%.4g"
    bar.ScalarBarLength = 0.6
    bar.WindowLocation = "Lower Right Corner"

    view.CameraFocalPoint = [0, 0, 0]
    view.CameraPosition = [0.6, -1, 0.6]
    view.CameraViewUp = [0, 0, 1]
    fit(view)
    return view


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("results", type=Path, metavar="DIR")
    parser.add_argument("--field", help="the array to colour by; the unknown by default")
    parser.add_argument("--cut", action="store_true", help="take away the nearer half")
    parser.add_argument("--png", type=Path)
    parser.add_argument("--frames", type=Path, metavar="FOLDER")
    parser.add_argument("--size", type=int, nargs=2, default=[1100, 700], metavar="PIXELS")
    options = parser.parse_args()
    view = show(options.results, options.field, options.cut)
    view.ViewSize = options.size
    fit(view)
    if options.png:
        simple.SaveScreenshot(str(options.png), view)
    if options.frames:
        options.frames.mkdir(parents=True, exist_ok=True)
        simple.GetDisplayProperties(view=view).RescaleTransferFunctionToDataRangeOverTime()
        simple.SaveAnimation(str(options.frames / "frame.png"), view)
    if not options.png and not options.frames:
        simple.Interact(view)


if "FDSOLVE_RESULTS" in os.environ:
    show(Path(os.environ["FDSOLVE_RESULTS"]))
elif __name__ == "__main__":
    main()
