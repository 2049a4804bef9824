#include "io/hdf5_file.hpp"

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "solver/parallel/ranks.hpp"
#include "solver/parallel/team.hpp"

namespace fdsolve {
namespace {

[[noreturn]] void fail(const std::string& action) {
  // The innermost error is the cause. For a system call it buries errno's text among details.
  std::string cause;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  const std::string marker = "error message = '";
  if (const std::size_t start = cause.find(marker); start != std::string::npos) {
    cause = cause.substr(start + marker.size());
    cause.resize(cause.find('\''));
  }
  throw std::runtime_error("cannot " + action + ": " + cause);
}

void check(herr_t status, const std::string& action) {
  if (status < 0) fail(action);
}

void prepare_library() {
  // Its exit handler crashes on a file that could not be closed, as on a full disk.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

hid_t native_type(VoxelType type) {
  const std::array types{H5T_NATIVE_UINT8,  H5T_NATIVE_INT8,  H5T_NATIVE_UINT16, H5T_NATIVE_INT16,
                         H5T_NATIVE_UINT32, H5T_NATIVE_INT32, H5T_NATIVE_UINT64, H5T_NATIVE_INT64,
                         H5T_NATIVE_FLOAT,  H5T_NATIVE_DOUBLE};
  return types.at(static_cast<int>(type));
}

template <class T>
hid_t native_type() {
  return std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
}

VoxelType voxel_type(hid_t type) {
  const int size = static_cast<int>(H5Tget_size(type));
  switch (H5Tget_class(type)) {
    case H5T_FLOAT:
      return size <= 4 ? VoxelType::float32 : VoxelType::float64;
    case H5T_INTEGER:
    case H5T_ENUM:  // How h5py stores booleans.
      if (const auto found = find_voxel_type(H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i', size))
        return *found;
      [[fallthrough]];
    default:
      throw std::runtime_error("the dataset does not hold plain numbers");
  }
}

}  // namespace

Hdf5File::Handle::Handle(hid_t id, const std::string& action) : id_(id) {
  if (id < 0) fail(action);
}

Hdf5File::Handle::~Handle() {
  // Closing a shared object waits for the other ranks, which may not know of the failure.
  const bool is_abandoned = std::uncaught_exceptions() > 0 && ranks::count() > 1;
  if (id_ >= 0 && !is_abandoned) H5Idec_ref(id_);
}

hid_t Hdf5File::Handle::release() { return std::exchange(id_, H5I_INVALID_HID); }

Hdf5File Hdf5File::open(const std::filesystem::path& path) {
  prepare_library();
  return Hdf5File({H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), "open it as HDF5"});
}

Hdf5File Hdf5File::create(const std::filesystem::path& path) {
  prepare_library();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS), "start HDF5");
  // From 1.8 on the format has checksums on all metadata.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18), "start HDF5");
  if (ranks::count() > 1)
    check(H5Pset_fapl_mpio(access, ranks::team().all, MPI_INFO_NULL), "start HDF5");
  return Hdf5File({H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), "create it"});
}

void Hdf5File::close() { check(H5Fclose(file_.release()), "finish it"); }

template <class T>
T Hdf5File::attribute(const std::string& name) const {
  const std::string action = "read the attribute " + name;
  const Handle attribute(H5Aopen(file_, name.c_str(), H5P_DEFAULT), action);
  const Handle space(H5Aget_space(attribute), action);
  const Handle type(H5Aget_type(attribute), action);
  if (H5Sget_simple_extent_npoints(space) != 1 || H5Tis_variable_str(type) > 0) {
    throw std::runtime_error("cannot " + action + ": it has another form");
  }
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    value.resize(H5Tget_size(type));
    check(H5Aread(attribute, type, value.data()), action);
    value.resize(std::strlen(value.c_str()));
  } else {
    check(H5Aread(attribute, native_type<T>(), &value), action);
  }
  return value;
}

template <class T>
void Hdf5File::set_attribute(const std::string& name, const T& value) {
  const std::string action = "write the attribute " + name;
  constexpr bool is_text = std::is_same_v<T, std::string>;
  const Handle space(H5Screate(H5S_SCALAR), action);
  const Handle type(H5Tcopy(is_text ? H5T_C_S1 : native_type<T>()), action);
  const void* data = &value;
  if constexpr (is_text) {
    check(H5Tset_size(type, value.size() + 1), action);
    data = value.c_str();
  }
  const Handle attribute(H5Acreate2(file_, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT),
                         action);
  check(H5Awrite(attribute, type, data), action);
}

template double Hdf5File::attribute(const std::string&) const;
template std::int64_t Hdf5File::attribute(const std::string&) const;
template std::string Hdf5File::attribute(const std::string&) const;
template void Hdf5File::set_attribute(const std::string&, const double&);
template void Hdf5File::set_attribute(const std::string&, const std::int64_t&);
template void Hdf5File::set_attribute(const std::string&, const std::string&);

bool Hdf5File::has_attribute(const std::string& name) const {
  return H5Aexists(file_, name.c_str()) > 0;
}

bool Hdf5File::has_dataset(const std::string& name) const {
  const hid_t dataset = H5Dopen2(file_, name.c_str(), H5P_DEFAULT);
  return dataset >= 0 && H5Dclose(dataset) >= 0;
}

std::vector<std::string> Hdf5File::dataset_names() const {
  std::vector<std::string> names;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/,
                      void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, add, &names), "list its datasets");
  std::erase_if(names, [&](const std::string& name) { return !has_dataset(name); });
  return names;
}

Hdf5File::Handle Hdf5File::select(hid_t space, const Box& box, const std::string& action) {
  std::vector<hsize_t> size(H5Sget_simple_extent_ndims(space));
  H5Sget_simple_extent_dims(space, size.data(), nullptr);
  // As in `cells_of_shape`, axes of length 1 beyond three are dropped from the front first.
  auto last = std::ssize(size) - 1;
  for (int first = 0; last - first > 2;) size[first] == 1 ? ++first : --last;
  std::vector<hsize_t> start(size.size());
  for (int axis = 0; axis < 3 && axis <= last; ++axis) {
    start[last - axis] = box.low[axis];
    size[last - axis] = box.size(axis);
  }
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, size.data(), nullptr),
        action);
  return {H5Screate_simple(static_cast<int>(size.size()), size.data(), nullptr), action};
}

Image Hdf5File::read(const std::string& name) const {
  const std::string action = "read the dataset " + name;
  const Handle dataset(H5Dopen2(file_, name.c_str(), H5P_DEFAULT), action);
  const Handle space(H5Dget_space(dataset), action);
  const Handle type(H5Dget_type(dataset), action);
  std::vector<hsize_t> shape(std::max(H5Sget_simple_extent_ndims(space), 0));
  H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  Image image(cells_of_shape({shape.begin(), shape.end()}), voxel_type(type));
  if (image.held.empty()) return image;
  const Handle memory = select(space, image.held, action);
  check(H5Dread(dataset, native_type(image.type), memory, space, H5P_DEFAULT, image.bytes.data()),
        action);
  return image;
}

void Hdf5File::write(const std::string& name, const Cell& cells, const Box& held, VoxelType type,
                     const void* voxels) {
  const std::string action = "write the dataset " + name;
  const std::vector<hsize_t> shape(cells.rbegin(), cells.rend());
  const Handle space(H5Screate_simple(3, shape.data(), nullptr), action);
  const Handle options(H5Pcreate(H5P_DATASET_CREATE), action);
  check(H5Pset_obj_track_times(options, false), action);
  const Handle dataset(
      H5Dcreate2(file_, name.c_str(), native_type(type), space, H5P_DEFAULT, options, H5P_DEFAULT),
      action);
  const Handle memory = select(space, held, action);
  const Handle transfer(H5Pcreate(H5P_DATASET_XFER), action);
  if (ranks::count() > 1) check(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE), action);
  check(H5Dwrite(dataset, native_type(type), memory, space, transfer, voxels), action);
}

}  // namespace fdsolve
