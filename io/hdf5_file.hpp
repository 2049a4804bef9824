#pragma once

#include <hdf5.h>

#include <filesystem>
#include <string>
#include <vector>

#include "solver/model/image.hpp"

namespace fdsolve {

/// The little of HDF5 that images and checkpoints need. Throws std::runtime_error with the cause.
/// The library is not thread-safe: only one thread may use it at a time.
class Hdf5File {
 public:
  static Hdf5File open(const std::filesystem::path& path);
  /// All ranks create, write and close a file together, and give its attributes the same values.
  static Hdf5File create(const std::filesystem::path& path);

  /// Reports a failure to write what was still buffered.
  void close();

  /// Attributes of the root. `T` is double, std::int64_t or std::string.
  template <class T>
  T attribute(const std::string& name) const;
  template <class T>
  void set_attribute(const std::string& name, const T& value);

  bool has_attribute(const std::string& name) const;
  bool has_dataset(const std::string& name) const;
  std::vector<std::string> dataset_names() const;

  /// This rank's share.
  Image read(const std::string& name) const;
  void write(const std::string& name, const Cell& cells, const Box& held, VoxelType type,
             const void* voxels);

 private:
  /// Closes its object.
  class Handle {
   public:
    Handle(hid_t id, const std::string& action);
    Handle(Handle&& other) noexcept : id_(other.release()) {}
    ~Handle();
    operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)
    hid_t release();

   private:
    hid_t id_;
  };

  explicit Hdf5File(Handle file) : file_(std::move(file)) {}

  /// Selects a box in a dataset's space, and returns the space of that box in memory.
  static Handle select(hid_t space, const Box& box, const std::string& action);

  Handle file_;
};

}  // namespace fdsolve
