#pragma once

#include "solver/geometry/patches.hpp"
#include "solver/heat/device_value.hpp"

namespace fdsolve {

/// A boundary of the case with its faces on the device.
class Surface {
 public:
  Surface(const Case& spec, const Boundary& boundary, const Patch& patch, const Domain& domain,
          Device device);

  const Boundary& boundary() const { return *boundary_; }
  double area() const { return area_; }

  Index face_count() const { return face_count_; }

  /// For loops over this rank's faces.
  Box positions() const { return Box::line(static_cast<int>(faces_.size())); }

  PatchView during(const Interval& interval) const;

  /// The faces in the halo.
  PatchView beside(const SurfaceLaw& law) const {
    return {beside_.data(), static_cast<int>(beside_.size()), law};
  }

  /// A law that never loses less heat per degree than the real one.
  PatchView stiffest() const;

  /// Whether all faces have one law, linear in the temperature.
  bool is_even() const;
  bool varies_in_time() const;

 private:
  const Boundary* boundary_;
  const TemperatureUnit* unit_;
  double area_;
  bool is_slanted_;
  Index face_count_;
  Buffer<SurfaceFace> faces_;
  Buffer<SurfaceFace> beside_;
  DeviceValue ambient_;
  DeviceValue transfer_;
  DeviceValue flux_;
  DeviceValue emissivity_;
  DeviceValue surroundings_;
};

}  // namespace fdsolve
