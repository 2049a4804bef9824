#pragma once

#include <memory>
#include <string>

#include "kernels/core/layout.hpp"
#include "kernels/core/tally.hpp"

namespace fdsolve {

enum class Kernel : std::uint8_t { automatic, tiled, texture, fused };

/// A way to traverse a box of whole rows with a step rule. All of them give the same bits. A pass
/// reads as many cells beyond the box as it takes steps, and stores and tallies none of those.
template <class Rule>
class Stepper {
 public:
  using Real = typename Rule::Real;

  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  virtual Kernel kernel() const = 0;

  /// How many of the `remaining` steps the next pass should take.
  virtual int depth(Index remaining) const = 0;

  /// Whether a pass can take so many. It can take one, and any number that `depth` gives.
  virtual bool can_take(int steps) const = 0;

  /// Takes `steps` steps in one pass. The heat that enters the cells
  /// is added to `inflow`, in the rule's own unit.
  virtual void pass(const Rule& rule, int steps, const Real* from, Real* to, Tally& inflow) = 0;
};

/// Why `kernel` cannot run a grid on `device`; empty if it can.
std::string why_unfit(Device device, Kernel kernel, const Layout& layout);

/// The general rule is not fused: it gets the tiled kernel in that one's place.
template <class Rule>
std::unique_ptr<Stepper<Rule>> make_stepper(Device device, Kernel kernel, const Layout& layout,
                                            const Box& box, int kind_count);

}  // namespace fdsolve
