#pragma once

#include "kernels/physics/coverage.hpp"
#include "solver/geometry/part_map.hpp"

namespace fdsolve {

/// A region's cells, with the memory behind their `shares`.
struct CoveredCells {
  Coverage whole;  ///< In global positions, and without the shares.
  bool has_shares = false;
  Coverage coverage;  ///< This rank's, in local positions.
  Buffer<double> shares;

  void set_shares(Buffer<double> by_cell) {
    shares = std::move(by_cell);
    coverage.shares = shares.data();
    has_shares = true;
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
  Regions(const Case& spec, const PartMap& map);

  const std::vector<Part>& parts() const { return parts_; }
  const std::vector<Named>& named() const { return named_; }

  /// On the host.
  CoveredCells cover(const Region& region, Holding holding) const;
  CoveredCells cover(const Source& source, Holding holding) const;

 private:
  void add(const Origin& origin, const Named& region);
  Coverage whole_parts(const PartSet& parts) const;
  CoveredCells own_part(const Coverage& whole) const;
  void keep_to_box(Coverage& coverage, const Bounds& bounds, Holding holding) const;

  const Grid& grid_;
  const Domain& domain_;
  std::vector<Part> parts_;
  PartSet solid_;
  std::vector<Named> named_;
};

}  // namespace fdsolve
