#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/core/device.hpp"

namespace fdsolve {

/// Owns an array on a device. It starts out zeroed.
template <class T>
class Buffer {
 public:
  Buffer() = default;

  Buffer(Device device, std::size_t count)
      : memory_(count > 0 ? static_cast<T*>(allocate(device, count * sizeof(T))) : nullptr,
                Release{device, count}) {}

  Buffer(Device device, std::span<const T> values) : Buffer(device, values.size()) {
    upload(values);
  }

  T* data() const { return memory_.get(); }
  std::size_t size() const { return memory_ ? memory_.get_deleter().count : 0; }
  Device device() const { return memory_.get_deleter().device; }

  void upload(std::span<const T> values) const {
    if (!values.empty()) copy_bytes(device(), data(), values.data(), values.size_bytes());
  }

  void zero() const {
    if (memory_) set_bytes(device(), data(), 0, size() * sizeof(T));
  }

  std::vector<T> download() const {
    std::vector<T> values(size());
    if (!values.empty()) copy_bytes(device(), values.data(), data(), size() * sizeof(T));
    return values;
  }

 private:
  struct Release {
    Device device;
    std::size_t count;
    void operator()(T* memory) const { release(device, memory, count * sizeof(T)); }
  };

  std::unique_ptr<T, Release> memory_{nullptr, Release{Device::cpu, 0}};
};

/// Keeps small arrays of any type on a device, for as long as it lives.
class Tables {
 public:
  explicit Tables(Device device) : device_(device) {}

  template <class T>
  const T* keep(const std::vector<T>& table) {
    return reinterpret_cast<const T*>(
        kept_.emplace_back(device_, std::as_bytes(std::span(table))).data());
  }

 private:
  Device device_;
  std::vector<Buffer<std::byte>> kept_;
};

}  // namespace fdsolve
