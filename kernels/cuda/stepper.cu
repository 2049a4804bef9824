#include "kernels/cuda/stepper.hpp"

#include "kernels/cuda/fused/choices.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/physics/rules.hpp"

namespace fdsolve::cuda {

std::string why_unfit(Kernel kernel, const Layout& layout) {
  if (kernel != Kernel::texture) return "";
  for (int axis = 0; axis < 3; ++axis) {
    const int limit = std::min(card().maxTexture3D[axis], card().maxSurface3D[axis]);
    if (layout.cells[axis] > limit) {
      return "a texture on this card holds at most " + std::to_string(limit) + " cells along " +
             "xyz"[axis] + ", and the grid has " + std::to_string(layout.cells[axis]);
    }
  }
  return "";
}

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_stepper(Kernel kernel, const Layout& layout, const Box& box,
                                            int kind_count) {
  if (kernel == Kernel::tiled) return make_tiled_stepper<Rule>(layout, box);
  if (kernel == Kernel::texture) return make_texture_stepper<Rule>(layout, box);
  if (auto bricks = make_brick_stepper<Rule>(layout, box)) return bricks;
  return make_fused_stepper<Rule>(layout, box, fused_choices<Rule>(layout, box, kind_count),
                                  kernel == Kernel::automatic);
}

#define FD_INSTANTIATE(Rule) \
  template std::unique_ptr<Stepper<Rule>> make_stepper(Kernel, const Layout&, const Box&, int);
FD_LINEAR_RULES(FD_INSTANTIATE)

}  // namespace fdsolve::cuda
