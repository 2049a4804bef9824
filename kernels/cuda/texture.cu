// `kernel: texture`: the field lives in 3D textures between the first and last step of a pass.

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/stepper.hpp"
#include "kernels/physics/rules.hpp"

namespace fdsolve::cuda {
namespace {

constexpr Cell tile = {32, 8, 16};

/// Textures have no double format, so a double travels as two ints.
template <class Real>
using Texel = std::conditional_t<sizeof(Real) == sizeof(float), float, int2>;

template <class To, class From>
FD_DEVICE To same_bits(const From& from) {
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

/// A 3D array that kernels read as a texture and write as a surface.
template <class Real>
class Volume {
 public:
  explicit Volume(const Layout& layout) : layout_(layout) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel<Real>>();
    check(cudaMalloc3DArray(&array_, &format, extent(), cudaArraySurfaceLoadStore));
    note_allocation(bytes());
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array_;
    const cudaTextureDesc unfiltered{};
    check(cudaCreateTextureObject(&texture_, &resource, &unfiltered, nullptr));
    check(cudaCreateSurfaceObject(&surface_, &resource));
  }

  Volume(const Volume&) = delete;
  Volume& operator=(const Volume&) = delete;

  ~Volume() {
    cudaStreamSynchronize(cudaStreamPerThread);
    cudaDestroySurfaceObject(surface_);
    cudaDestroyTextureObject(texture_);
    cudaFreeArray(array_);
    note_allocation(-bytes());
  }

  void fill(const Real* field) const {
    cudaMemcpy3DParms copy{};
    copy.srcPtr = make_cudaPitchedPtr(const_cast<Real*>(field), layout_.pitch * sizeof(Real),
                                      layout_.cells[0], layout_.cells[1]);
    copy.dstArray = array_;
    copy.extent = extent();
    copy.kind = cudaMemcpyDeviceToDevice;
    check(cudaMemcpy3DAsync(&copy, cudaStreamPerThread));
  }

  cudaTextureObject_t texture() const { return texture_; }
  cudaSurfaceObject_t surface() const { return surface_; }

 private:
  cudaExtent extent() const {
    return make_cudaExtent(layout_.cells[0], layout_.cells[1], layout_.cells[2]);
  }
  std::ptrdiff_t bytes() const { return layout_.box().count() * Index{sizeof(Real)}; }

  Layout layout_;
  cudaArray_t array_ = nullptr;
  cudaTextureObject_t texture_ = 0;
  cudaSurfaceObject_t surface_ = 0;
};

/// Writes to the field `to` if there is one, and otherwise to the surface.
template <class Rule, class Real = typename Rule::Real>
__global__ void __launch_bounds__(tile[0] * tile[1])
    texture_step(const __grid_constant__ Layout layout, const Box box,
                 const __grid_constant__ Rule rule, int step, cudaTextureObject_t from,
                 cudaSurfaceObject_t surface, Real* to, Sum* inflows) {
  constexpr Cell size = tile;
  const int tiles_x = divide_up(layout.cells[0], size[0]);
  const int tiles_y = divide_up(layout.cells[1], size[1]);
  const int block = static_cast<int>(blockIdx.x);
  const int thread = static_cast<int>(threadIdx.x);
  Cell cell = {block % tiles_x * size[0] + thread % size[0],
               block / tiles_x % tiles_y * size[1] + thread / size[0],
               block / tiles_x / tiles_y * size[2]};
  const int end_plane = std::min(cell[2] + size[2], layout.cells[2]);
  const auto fetch = [&](const Cell& at) {
    const auto centre = [&](int axis) { return static_cast<float>(at[axis]) + 0.5F; };
    return same_bits<Real>(tex3D<Texel<Real>>(from, centre(0), centre(1), centre(2)));
  };

  Real inflow = 0;
  if (layout.box().contains(cell)) {
    Site<Real> site{};
    site.values.centre = fetch(layout.neighbour(cell, 4));
    site.values.beside[5] = fetch(cell);
    for (; cell[2] < end_plane; ++cell[2]) {
      site.cell = cell;
      site.index = layout.index(cell);
      site.faces = layout.faces(cell);
      site.values.beside[4] = site.values.centre;
      site.values.centre = site.values.beside[5];
#pragma unroll
      for (int side = 0; side < side_count; ++side) {
        if (side != 4) site.values.beside[side] = fetch(layout.neighbour(cell, side));
      }
      if constexpr (Rule::reads_kinds) site.kinds = gather(layout, rule.kinds, cell);
      Real gained = 0;
      const Real next = rule(step, std::array{site}, gained)[0];
      if (box.contains(cell)) inflow += gained;
      if (to != nullptr) {
        if (box.contains(cell)) to[site.index] = next;
      } else {
        surf3Dwrite(same_bits<Texel<Real>>(next), surface, cell[0] * int{sizeof(Real)}, cell[1],
                    cell[2]);
      }
    }
  }
  add_to_block_slot(inflow, inflows);
}

template <class Rule, class Real = typename Rule::Real>
class TextureStepper final : public Stepper<Rule> {
 public:
  TextureStepper(const Layout& layout, const Box& box)
      : layout_(layout), box_(box), volumes_{Volume<Real>(layout), Volume<Real>(layout)} {}

  Kernel kernel() const override { return Kernel::texture; }

  int depth(Index remaining) const override {
    return static_cast<int>(std::min<Index>(remaining, max_depth));
  }

  bool can_take(int /*steps*/) const override { return true; }

  void pass(const Rule& rule, int steps, const Real* from, Real* to, Tally& inflow) override {
    Index blocks = 1;
    for (int axis = 0; axis < 3; ++axis) blocks *= divide_up(layout_.cells[axis], tile[axis]);
    volumes_[0].fill(from);
    for (int step = 0; step < steps; ++step) {
      launch(texture_step<Rule>, {blocks, tile[0] * tile[1]}, layout_, box_, rule, step,
             volumes_[step % 2].texture(), volumes_[1 - step % 2].surface(),
             step + 1 == steps ? to : nullptr, inflow.slots(blocks));
    }
  }

 private:
  Layout layout_;
  Box box_;
  std::array<Volume<Real>, 2> volumes_;
};

}  // namespace

template <class Rule>
std::unique_ptr<Stepper<Rule>> make_texture_stepper(const Layout& layout, const Box& box) {
  return std::make_unique<TextureStepper<Rule>>(layout, box);
}

#define FD_INSTANTIATE(Rule) \
  template std::unique_ptr<Stepper<Rule>> make_texture_stepper(const Layout&, const Box&);
FD_LINEAR_RULES(FD_INSTANTIATE)
FD_GENERAL_RULES(FD_INSTANTIATE)

}  // namespace fdsolve::cuda
