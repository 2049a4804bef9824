#include <fmt/ranges.h>
#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkLogger.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkStringOutputWindow.h>
#include <vtkXMLImageDataReader.h>

#include <cstring>

#include "io/input/images.hpp"

namespace fdsolve {
namespace {

/// The named array; else the active scalars; else the only array.
vtkDataArray* choose_array(vtkImageData& data, const ImageRequest& request) {
  std::vector<vtkDataArray*> arrays;
  std::vector<std::string> names;
  for (vtkDataSetAttributes* attributes :
       std::array<vtkDataSetAttributes*, 2>{data.GetCellData(), data.GetPointData()}) {
    if (!request.dataset && attributes->GetScalars() != nullptr) return attributes->GetScalars();
    for (int i = 0; i < attributes->GetNumberOfArrays(); ++i) {
      vtkDataArray* array = attributes->GetArray(i);
      if (array == nullptr || array->GetName() == nullptr) continue;
      if (request.dataset == array->GetName()) return array;
      arrays.push_back(array);
      names.emplace_back(array->GetName());
    }
  }
  if (request.dataset) request.origin.refuse_unknown("dataset", *request.dataset, names);
  if (arrays.size() != 1)
    throw std::runtime_error(
        fmt::format("say which `dataset`: it has [{}]", fmt::join(names, ", ")));
  return arrays.front();
}

}  // namespace

Image read_vti(const ImageRequest& request) {
  vtkLogger::SetStderrVerbosity(vtkLogger::VERBOSITY_OFF);
  const vtkNew<vtkStringOutputWindow> messages;
  vtkOutputWindow::SetInstance(messages);
  const vtkNew<vtkXMLImageDataReader> reader;
  reader->SetFileName(request.path.c_str());
  const auto require_no_error = [&] {
    if (messages->GetOutput().find("ERROR") != std::string::npos)
      throw std::runtime_error("it is damaged, or not a VTK image");
  };
  reader->UpdateInformation();
  require_no_error();
  std::array<int, 6> whole{};
  reader->GetOutputInformation(0)->Get(vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT(),
                                       whole.data());
  // With points from a box's lower corner to its upper one, as far as the file has them.
  const auto read = [&](const Box& points) -> vtkDataArray& {
    std::array<int, 6> extent{};
    for (int side = 0; side < side_count; ++side) {
      const int axis = axis_of(side);
      extent[side] = std::min(whole[2 * axis] + (is_upper(side) ? points.high : points.low)[axis],
                              whole[2 * axis + 1]);
    }
    reader->Modified();
    reader->vtkAlgorithm::UpdateExtent(extent.data());
    require_no_error();
    return *choose_array(*reader->GetOutput(), request);
  };

  vtkDataArray& array = read({{}, {1, 1, 1}});
  const int is_by_point =
      array.GetNumberOfTuples() == reader->GetOutput()->GetNumberOfPoints() ? 1 : 0;
  std::vector<Index> shape;
  for (int axis = 2; axis >= 0; --axis)
    shape.push_back(std::max<Index>(Index{whole[2 * axis + 1]} - whole[2 * axis] + is_by_point, 1));
  const bool is_real = array.GetDataType() == VTK_FLOAT || array.GetDataType() == VTK_DOUBLE;
  const auto type = find_voxel_type(is_real                      ? 'f'
                                    : array.GetDataTypeMin() < 0 ? 'i'
                                                                 : 'u',
                                    array.GetDataTypeSize());
  if (!type || array.GetNumberOfComponents() != 1)
    throw std::runtime_error("its array is not one plain number a cell");
  Image image(cells_of_shape(shape), *type);
  if (image.held.empty()) return image;
  Box points = image.held;
  for (int& end : points.high) end -= is_by_point;
  vtkDataArray& share = read(points);
  if (share.GetNumberOfTuples() != image.count())
    throw std::runtime_error("its array does not fill its extent");
  std::memcpy(image.bytes.data(), share.GetVoidPointer(0), image.bytes.size());
  return image;
}

}  // namespace fdsolve
