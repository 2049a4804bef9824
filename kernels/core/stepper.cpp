#include "kernels/core/stepper.hpp"

#include "kernels/cpu/stepper.hpp"
#include "kernels/cuda/stepper.hpp"
#include "kernels/physics/rules.hpp"

namespace fdsolve {

std::string why_unfit(Device device, Kernel kernel, const Layout& layout) {
  if constexpr (with_cuda) {
    if (device == Device::cuda) return cuda::why_unfit(kernel, layout);
  }
  return kernel == Kernel::texture ? "the texture kernel needs a GPU" : "";
}

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_stepper(Device device, Kernel kernel, const Layout& layout,
                                            const Box& box, int kind_count) {
  if constexpr (is_general<Rule>) {
    if constexpr (with_cuda) {
      if (kernel == Kernel::texture) return cuda::make_texture_stepper<Rule>(layout, box);
    }
    FD_DISPATCH(device, make_tiled_stepper<Rule>(layout, box));
  } else {
    FD_DISPATCH(device, make_stepper<Rule>(kernel, layout, box, kind_count));
  }
}

#define FD_INSTANTIATE(Rule)                                                                      \
  template std::unique_ptr<Stepper<Rule>> make_stepper(Device, Kernel, const Layout&, const Box&, \
                                                       int);
FD_LINEAR_RULES(FD_INSTANTIATE)
FD_GENERAL_RULES(FD_INSTANTIATE)

}  // namespace fdsolve
