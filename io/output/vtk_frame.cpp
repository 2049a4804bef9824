#include "io/output/vtk_frame.hpp"

#include <fmt/ranges.h>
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

std::array<int, 6> extent_of(const Box& box) {
  return {box.low[0], box.high[0], box.low[1], box.high[1], box.low[2], box.high[2]};
}

vtkSmartPointer<vtkDataSet> mesh_of(const Grid& grid, const Box& held) {
  std::array extent = extent_of(held);
  const auto& [x, y, z] = grid.axes;
  if (grid.is_uniform()) {
    const auto image = vtkSmartPointer<vtkImageData>::New();
    image->SetExtent(extent.data());
    image->SetOrigin(x.edges()[0], y.edges()[0], z.edges()[0]);
    image->SetSpacing(x.widths()[0], y.widths()[0], z.widths()[0]);
    return image;
  }
  const auto coordinates = [&](int axis, const char* name) {
    auto array = vtkSmartPointer<vtkDoubleArray>::New();
    array->SetName(name);  // Or VTK names it by its address, and equal runs give unequal files.
    for (int edge = held.low[axis]; edge <= held.high[axis]; ++edge)
      array->InsertNextValue(grid.axes[axis].edges()[edge]);
    return array;
  };
  const auto stretched = vtkSmartPointer<vtkRectilinearGrid>::New();
  stretched->SetExtent(extent.data());
  stretched->SetXCoordinates(coordinates(0, "x"));
  stretched->SetYCoordinates(coordinates(1, "y"));
  stretched->SetZCoordinates(coordinates(2, "z"));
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

// VTK's own writer of these needs all the pieces' data, or its MPI modules. The
// case's reader has refused a name that XML would have to escape.
std::string VtkFrame::index_of(const std::vector<std::string>& pieces) const {
  const Grid& grid = spec_->grid;
  const auto& [x, y, z] = grid.axes;
  const char* type = grid.is_uniform() ? "PImageData" : "PRectilinearGrid";
  std::string text = fmt::format(
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"{0}\" version=\"1.0\">\n  <{0} WholeExtent=\"{1}\" "
      "GhostLevel=\"0\"",
      type, fmt::join(extent_of(grid.box()), " "));
  if (grid.is_uniform()) {
    text += fmt::format(R"( Origin="{} {} {}" Spacing="{} {} {}")", x.edges()[0], y.edges()[0],
                        z.edges()[0], x.widths()[0], y.widths()[0], z.widths()[0]);
  }
  text += fmt::format(">\n    <PCellData Scalars=\"{}\">\n", spec_->field_name);
  const auto declare = [&](VoxelType values, const std::string& name, int components) {
    text += fmt::format("      <PDataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\"/>\n",
                        values == VoxelType::float64   ? "Float64"
                        : values == VoxelType::float32 ? "Float32"
                                                       : "UInt8",
                        name, components);
  };
  for (const Snapshot& array : arrays_) declare(array.type(), array.name(), array.components());
  text += "    </PCellData>\n";
  if (!grid.is_uniform()) {
    text += "    <PCoordinates>\n";
    for (const char* axis : {"x", "y", "z"}) declare(VoxelType::float64, axis, 1);
    text += "    </PCoordinates>\n";
  }
  for (int rank = 0; rank < std::ssize(pieces); ++rank) {
    text += fmt::format("    <Piece Extent=\"{}\" Source=\"{}\"/>\n",
                        fmt::join(extent_of(Split(grid.cells()).slab(rank)), " "),
                        std::filesystem::path(pieces[rank]).filename().string());
  }
  return text + fmt::format("  </{}>\n</VTKFile>\n", type);
}

void VtkFrame::write(const std::filesystem::path& path) {
  const vtkSmartPointer<vtkDataSet> mesh = mesh_of(spec_->grid, arrays_.front().held());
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
