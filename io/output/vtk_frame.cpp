#include "io/output/vtk_frame.hpp"

#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkErrorCode.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkRectilinearGrid.h>
#include <vtkStringArray.h>
#include <vtkXMLImageDataWriter.h>
#include <vtkXMLRectilinearGridWriter.h>

namespace fdsolve {
namespace {

vtkSmartPointer<vtkDataArray> borrow(Snapshot& snapshot) {
  const int type = snapshot.type() == VoxelType::float64   ? VTK_DOUBLE
                   : snapshot.type() == VoxelType::float32 ? VTK_FLOAT
                                                           : VTK_UNSIGNED_CHAR;
  auto array = vtkSmartPointer<vtkDataArray>::Take(vtkDataArray::CreateDataArray(type));
  array->SetName(snapshot.name().c_str());
  array->SetNumberOfComponents(snapshot.components());
  array->SetVoidArray(snapshot.on_host(),
                      static_cast<vtkIdType>(snapshot.bytes() / bytes_of(snapshot.type())), 1);
  return array;
}

vtkSmartPointer<vtkDataSet> mesh_of(const Grid& grid) {
  const auto& [x, y, z] = grid.axes;
  if (grid.is_uniform()) {
    const auto image = vtkSmartPointer<vtkImageData>::New();
    image->SetDimensions(x.cells() + 1, y.cells() + 1, z.cells() + 1);
    image->SetOrigin(x.edges()[0], y.edges()[0], z.edges()[0]);
    image->SetSpacing(x.widths()[0], y.widths()[0], z.widths()[0]);
    return image;
  }
  const auto coordinates = [](const Axis& line, const char* name) {
    auto array = vtkSmartPointer<vtkDoubleArray>::New();
    array->SetName(name);  // Or VTK names it by its address, and equal runs give unequal files.
    for (const double edge : line.edges()) array->InsertNextValue(edge);
    return array;
  };
  const auto stretched = vtkSmartPointer<vtkRectilinearGrid>::New();
  stretched->SetDimensions(x.cells() + 1, y.cells() + 1, z.cells() + 1);
  stretched->SetXCoordinates(coordinates(x, "x"));
  stretched->SetYCoordinates(coordinates(y, "y"));
  stretched->SetZCoordinates(coordinates(z, "z"));
  return stretched;
}

}  // namespace

VtkFrame::VtkFrame(Simulation& simulation, bool run_goes_on) : spec_(&simulation.problem().spec()) {
  const Snapshots snapshots(simulation.problem(), simulation.state(), simulation.clock().time,
                            run_goes_on);
  arrays_.push_back(snapshots.unknown(spec_->field_name));
  for (const OutputField field : spec_->output.fields) arrays_.push_back(snapshots.field(field));
  if (simulation.problem().body().has_voids()) {
    arrays_.push_back(snapshots.labels(vtkDataSetAttributes::GhostArrayName(), [](int material) {
      return material < 0 ? vtkDataSetAttributes::HIDDENCELL : 0;
    }));
  }
}

void VtkFrame::write(const std::filesystem::path& path) {
  const vtkSmartPointer<vtkDataSet> mesh = mesh_of(spec_->grid);
  for (Snapshot& array : arrays_) mesh->GetCellData()->AddArray(borrow(array));
  mesh->GetCellData()->SetActiveScalars(spec_->field_name.c_str());
  if (spec_->output.fields.contains(OutputField::material)) {
    const vtkNew<vtkStringArray> names;
    names->SetName("material_names");
    names->InsertNextValue("void");
    for (const Material& material : spec_->materials) names->InsertNextValue(material.name);
    mesh->GetFieldData()->AddArray(names);
  }

  vtkObject::GlobalWarningDisplayOff();
  const auto writer = vtkSmartPointer<vtkXMLWriter>::Take(
      spec_->grid.is_uniform() ? static_cast<vtkXMLWriter*>(vtkXMLImageDataWriter::New())
                               : vtkXMLRectilinearGridWriter::New());
  writer->SetFileName(path.c_str());
  writer->SetInputData(mesh);
  // The defaults are a hundred times slower, and stop at 4 GiB.
  writer->SetDataModeToAppended();
  writer->EncodeAppendedDataOff();
  writer->SetCompressorTypeToNone();
  writer->SetHeaderTypeToUInt64();
  writer->SetBlockSize(1 << 20);
  // Write() returns 1 even if it fails.
  if (writer->Write() == 0 || writer->GetErrorCode() != vtkErrorCode::NoError) {
    const bool is_full = writer->GetErrorCode() == vtkErrorCode::OutOfDiskSpaceError;
    throw std::runtime_error(is_full
                                 ? "No space left on device"
                                 : vtkErrorCode::GetStringFromErrorCode(writer->GetErrorCode()));
  }
}

}  // namespace fdsolve
