#pragma once

#include <functional>

#include "postprocess/gradient_field.hpp"
#include "solver/heat/heat_state.hpp"

namespace fdsolve {

/// A copy of this rank's share of an array for a result file, which stays as it is while the run
/// goes on.
class Snapshot {
 public:
  /// `write(planes, to)` fills device memory that starts at the first of the planes.
  using Writer = std::function<void(const Box&, void*)>;

  /// With `stays_on_device`, and room there, the copy to the host waits for `on_host`.
  Snapshot(const Body& body, std::string name, VoxelType type, int components, bool stays_on_device,
           const Writer& write);

  const std::string& name() const { return name_; }
  VoxelType type() const { return type_; }
  int components() const { return components_; }
  /// In global positions.
  const Box& held() const { return domain_->slab(); }
  std::size_t bytes() const { return held().count() * cell_bytes(); }

  /// The values without padding or halos, x fastest. Any one thread may call it.
  std::byte* on_host();

 private:
  std::size_t cell_bytes() const { return components_ * bytes_of(type_); }

  std::string name_;
  VoxelType type_;
  int components_;
  const Domain* domain_;
  Buffer<std::byte> memory_;
  bool is_packed_ = false;
};

/// Takes snapshots of a run's arrays. Voids are not numbers in those of real numbers.
class Snapshots {
 public:
  /// `run_goes_on` makes it worth keeping the copies on the device for a while.
  Snapshots(const Problem& problem, HeatState& state, double time, bool run_goes_on)
      : problem_(problem), state_(state), time_(time), run_goes_on_(run_goes_on) {}

  Snapshot unknown(std::string name) const;
  Snapshot field(OutputField field) const;

  /// Exactly as they are stored, for a checkpoint.
  Snapshot state() const;
  Snapshot gathered(OutputField field) const;

  /// One byte a cell: `label` of the index of its material in the case, which is -1 in a void.
  Snapshot labels(std::string name, const std::function<int(int)>& label) const;

 private:
  Snapshot values(std::string name, const FieldView& from, Precision precision,
                  bool as_liquid_fraction = false) const;

  const Problem& problem_;
  HeatState& state_;
  double time_;
  bool run_goes_on_;
};

}  // namespace fdsolve
