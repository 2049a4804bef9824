#include "kernels/physics/general_rule.hpp"
#include "solver/heat/spacings.hpp"
#include "solver/stepping/kind_heat_table.hpp"

namespace fdsolve {
namespace {

template <class Real, std::size_t Count>
std::array<Real, Count> narrow(const std::array<double, Count>& values) {
  std::array<Real, Count> narrowed{};
  std::ranges::copy(values, narrowed.begin());
  return narrowed;
}

/// The segment for states and temperatures that count from `reference`.
template <class Real>
CurveSegment<Real> relative(const CurveSegment<double>& segment, bool is_first, double reference) {
  const auto real = [](double value) { return static_cast<Real>(value); };
  // A material's first segment is the identity from any start, and exactly so from 0.
  const double start_shift = is_first ? 0 : reference;
  return {{real(segment.start_state - start_shift), real(segment.start_temperature - start_shift),
           real(segment.warming), real(segment.curvature), real(segment.largest_conductivity),
           real(segment.largest_slope), real(segment.end_state - reference),
           real(segment.end_temperature - reference)},
          narrow<Real>(segment.conductivity),
          narrow<Real>(segment.conductivity_slope),
          real(segment.start_liquid),
          real(segment.end_liquid)};
}

template <class Real>
class GeneralRunner final : public RunnerOf<GeneralRule<Real>> {
  using Base = RunnerOf<GeneralRule<Real>>;
  using Entry = typename GeneralRule<Real>::MaterialEntry;
  using KindEntry = typename GeneralRule<Real>::KindEntry;
  using Base::problem;
  using Base::rule;

 public:
  GeneralRunner(const Problem& its_problem, Kernel kernel)
      : Base(its_problem, kernel),
        heat_(its_problem, 1),
        spacings_(problem.spec().grid, problem.domain(), problem.device()),
        contacts_(problem.device(), std::vector<Real>(problem.body().contact_resistance().begin(),
                                                      problem.body().contact_resistance().end())),
        materials_(problem.device(), problem.body().materials().size()),
        segments_(problem.device(), problem.body().segments().size()),
        entries_(1) {
    for (const Material& material : problem.spec().materials) {
      entries_.push_back({narrow<Real>(material.anisotropy().value_or(Point{-1, -1, -1})), 0});
    }
    std::vector<KindEntry> kinds;
    for (const int material : problem.materials_of_kinds()) {
      const MaterialView& view = problem.body().materials()[material];
      kinds.push_back({material, view.first_segment, view.segment_count});
    }
    kinds_ = Buffer<KindEntry>(problem.device(), kinds);
    const BodyView& body = problem.body().view();
    rule = {body.cells.kinds,    kinds_.data(),    materials_.data(), segments_.data(),
            body.material_count, contacts_.data(), spacings_.view(),  {}};
  }

  double collect_added() override { return this->collect_inflow() * this->length(); }

 private:
  void update(const Steps& steps, int depth, bool is_new) override {
    rule.heat = heat_.update(steps, depth, this->reference(), is_new);
    if (!is_new) return;
    const Body& body = problem.body();
    for (std::size_t material = 1; material < entries_.size(); ++material) {
      entries_[material].rate =
          static_cast<Real>(steps.length / body.materials()[material].base_capacity);
    }
    materials_.upload(entries_);
    std::vector<CurveSegment<Real>> segments;
    bool is_first = true;
    for (const CurveSegment<double>& segment : body.segments()) {
      segments.push_back(relative<Real>(segment, is_first, this->reference()));
      is_first = std::isinf(segment.end_state);
    }
    segments_.upload(segments);
  }

  KindHeatTable<Real> heat_;
  Spacings<Real> spacings_;
  Buffer<Real> contacts_;
  Buffer<KindEntry> kinds_;
  Buffer<Entry> materials_;
  Buffer<CurveSegment<Real>> segments_;
  std::vector<Entry> entries_;
};

}  // namespace

std::unique_ptr<RuleRunner> make_general_runner(const Problem& problem, Kernel kernel) {
  return make_in_precision<GeneralRunner>(problem, kernel);
}

}  // namespace fdsolve
