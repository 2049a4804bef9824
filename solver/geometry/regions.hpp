#pragma once

#include "kernels/physics/coverage.hpp"
#include "solver/geometry/part_map.hpp"

namespace fdsolve {

/// A `Coverage` with the memory behind its `shares`.
struct CoveredCells {
  Coverage coverage;
  Buffer<double> shares;

  void set_shares(Buffer<double> by_cell) {
    shares = std::move(by_cell);
    coverage.shares = shares.data();
  }

  /// Takes the shares from the host to where kernels will read them.
  void move_to(Device device) {
    if (shares.size() > 0 && device != Device::cpu) {
      set_shares(Buffer<double>(device, std::span<const double>(shares.data(), shares.size())));
    }
  }
};

/// How a shape holds cells: by how much of each it overlaps, or wholly if it holds the centre.
enum class Holding : std::uint8_t { overlap, centres };

/// The regions that have names, and the cells of any region.
class Regions {
 public:
  struct Named {
    std::string name;
    PartSet parts;
    const Source* block = nullptr;  ///< For a floorplan's block, in place of the parts.
  };

  /// Refuses a name that stands for two different regions.
  Regions(const Case& spec, std::vector<Part> parts, int first_solid);

  const std::vector<Part>& parts() const { return parts_; }
  const std::vector<Named>& named() const { return named_; }

  /// On the host.
  CoveredCells cover(const Region& region, Holding holding) const;
  CoveredCells cover(const Source& source, Holding holding) const;

 private:
  void add(const Origin& origin, const Named& region);
  Coverage whole_parts(const PartSet& parts) const;
  void keep_to_box(Coverage& coverage, const Bounds& bounds, Holding holding) const;

  const Grid& grid_;
  std::vector<Part> parts_;
  PartSet solid_;
  std::vector<Named> named_;
};

}  // namespace fdsolve
