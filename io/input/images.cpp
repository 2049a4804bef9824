#include "io/input/images.hpp"

#include <fmt/ranges.h>
#include <nifti2_io.h>

#include <map>
#include <utility>

#include "io/hdf5_file.hpp"
#include "io/input/text.hpp"

namespace fdsolve {
namespace {

Image read_hdf5(const ImageRequest& request) {
  const Hdf5File file = Hdf5File::open(request.path);
  const std::vector<std::string> names = file.dataset_names();
  if (request.dataset) {
    if (!file.has_dataset(*request.dataset))
      request.origin.refuse_unknown("dataset", *request.dataset, names);
    return file.read(*request.dataset);
  }
  if (names.size() != 1)
    throw std::runtime_error(fmt::format("say which `dataset`: it has {}", fmt::join(names, ", ")));
  return file.read(names.front());
}

Image read_nifti(const std::filesystem::path& path) {
  nifti_set_debug_level(0);
  const std::unique_ptr<nifti_image, void (*)(nifti_image*)> file(nifti_image_read(path.c_str(), 0),
                                                                  nifti_image_free);
  if (!file) throw std::runtime_error("it is not a NIfTI file");
  const std::map<int, VoxelType> types{
      {DT_UINT8, VoxelType::uint8},     {DT_INT8, VoxelType::int8},
      {DT_UINT16, VoxelType::uint16},   {DT_INT16, VoxelType::int16},
      {DT_UINT32, VoxelType::uint32},   {DT_INT32, VoxelType::int32},
      {DT_UINT64, VoxelType::uint64},   {DT_INT64, VoxelType::int64},
      {DT_FLOAT32, VoxelType::float32}, {DT_FLOAT64, VoxelType::float64}};
  if (!types.contains(file->datatype)) throw std::runtime_error("its voxels are not plain numbers");
  std::vector<Index> shape;
  for (Index axis = file->ndim; axis >= 1; --axis) shape.push_back(file->dim[axis]);
  Image image(cells_of_shape(shape), types.at(file->datatype));
  std::array<std::int64_t, 7> start{};
  std::array<std::int64_t, 7> size{1, 1, 1, 1, 1, 1, 1};
  // As in `cells_of_shape`, axes of length 1 beyond three are dropped from the slow end first.
  int first = 0;
  for (Index last = file->ndim; last - first > 3;) file->dim[last] == 1 ? --last : ++first;
  for (int axis = 0; axis < 3; ++axis) {
    start.at(first + axis) = image.held.low[axis];
    size.at(first + axis) = image.held.size(axis);
  }
  void* voxels = image.bytes.data();
  if (!image.held.empty() &&
      std::cmp_not_equal(nifti_read_subregion_image(file.get(), start.data(), size.data(), &voxels),
                         image.bytes.size()))
    throw std::runtime_error("it is cut short");
  if (file->scl_slope == 0 || (file->scl_slope == 1 && file->scl_inter == 0)) return image;
  Image scaled(image.cells, VoxelType::float64);
  image.widen(0, image.count(), scaled.as<double>());
  for (double& value : std::span(scaled.as<double>(), scaled.count()))
    value = value * file->scl_slope + file->scl_inter;
  return scaled;
}

Image read_by_ending(const ImageRequest& request) {
  const std::string name = lower_case(request.path.filename().string());
  const auto ends_with = [&](std::initializer_list<const char*> endings) {
    return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
  };
  if (ends_with({".tif", ".tiff", ".btf", "*"}) || std::filesystem::is_directory(request.path))
    return read_tiff(request);
  if (!std::filesystem::is_regular_file(request.path))
    throw std::runtime_error("there is no such file");
  if (ends_with({".npy"})) return read_npy(request.path);
  if (ends_with({".raw"})) return read_raw(request);
  if (ends_with({".vti"})) return read_vti(request);
  if (ends_with({".nii", ".nii.gz"})) return read_nifti(request.path);
  if (ends_with({".h5", ".hdf5", ".hdf"})) return read_hdf5(request);
  throw std::runtime_error(
      "its ending is none of .tif, .tiff, .npy, .raw, .vti, .nii, .nii.gz, .h5 and .hdf5");
}

}  // namespace

Image read_image(const ImageRequest& request) {
  try {
    return read_by_ending(request);
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    request.origin.refuse("cannot use the image '{}': {}", request.path.string(), error.what());
  }
}

}  // namespace fdsolve
