#include "solver/stepping/kind_heat_table.hpp"

#include "kernels/ops/paint.hpp"

namespace fdsolve {

template <class Real>
KindHeatTable<Real>::KindHeatTable(const Problem& problem, double scale)
    : problem_(problem),
      scale_(scale),
      laws_(problem.device(), max_depth * problem.plan().kinds.size()) {
  for (const CellKind& kind : problem.plan().kinds) {
    for (const auto& [term, weight] : kind.terms) {
      varies_ = varies_ || (term.axis < 0 ? problem.sources()[term.owner].varies_in_time()
                                          : problem.surfaces()[term.owner].varies_in_time());
    }
  }
  if (problem.plan().cell_sources.empty()) return;
  cell_gain_ = Buffer<Real>(problem.device(), problem.body().layout().size());
  const FieldView gain{cell_gain_.data(), problem.spec().compute.precision};
  for (const int index : problem.plan().cell_sources) {
    const VolumeSource& source = problem.sources()[index];
    PaintValue paint{problem.body().view(), source.coverage(), source.density({}), gain, true};
    paint.value.factor *= scale;
    for_each(problem.device(), paint.runs(), paint);
    if (!std::isfinite(problem.body().measure_solid(gain).sum())) {
      source.source().origin.refuse("the power density is not a finite number in every cell");
    }
  }
  problem.domain().exchange(problem.device(), gain.data, sizeof(Real), problem.domain().halo());
}

template <class Real>
void KindHeatTable<Real>::append_laws(const Interval& interval, double reference,
                                      std::vector<Law>& laws) const {
  const Case& spec = problem_.spec();
  std::map<int, LinearHeat> sources;
  std::map<int, FaceLaw> surfaces;
  for (const CellKind& kind : problem_.plan().kinds) {
    LinearHeat total;
    for (auto [term, weight] : kind.terms) {
      LinearHeat heat;
      if (term.axis < 0) {
        if (!sources.contains(term.owner))
          sources[term.owner] = problem_.sources()[term.owner].linear(interval);
        heat = sources[term.owner];
      } else {
        if (!surfaces.contains(term.owner)) {
          surfaces[term.owner] = problem_.surfaces()[term.owner].during(interval).law.at({});
        }
        const Material& material = spec.materials[problem_.body().parts()[kind.part].material];
        const double width = spec.grid.width(term.axis, {});
        heat = surfaces[term.owner].linear(2 * material.conductivity[term.axis].max() / width, 1);
        weight /= width;
      }
      total.gain += weight * heat.gain;
      total.loss += weight * heat.loss;
    }
    laws.push_back({static_cast<Real>(scale_ * (total.gain - total.loss * reference)),
                    static_cast<Real>(scale_ * total.loss)});
  }
}

template <class Real>
KindHeat<Real> KindHeatTable<Real>::update(const Steps& steps, int depth, double reference,
                                           bool is_new) {
  if (is_new || varies_) {
    std::vector<Law> laws;
    for (int step = 0; step < (varies_ ? depth : 1); ++step)
      append_laws(steps.interval(step), reference, laws);
    laws_.upload(laws);
  }
  const Body& body = problem_.body();
  return {
      cell_gain_.size() > 0 ? body.view().cells.first_solid : static_cast<int>(body.parts().size()),
      laws_.data(), varies_ ? static_cast<int>(problem_.plan().kinds.size()) : 0,
      cell_gain_.data()};
}

template class KindHeatTable<float>;
template class KindHeatTable<double>;

}  // namespace fdsolve
