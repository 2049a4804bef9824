#include "solver/balance/conduction.hpp"

namespace fdsolve {

Conduction::Conduction(const Problem& problem) : tables_(problem.device()) {
  const Case& spec = problem.spec();
  const Layout& layout = problem.body().layout();
  if (!can_number(layout))
    spec.grid_origin.refuse("steady, effective and implicit solves take at most 2^31 cells a rank");
  border_ = Border::of_grid(problem.device(), problem.domain());
  std::vector<Point> conductivities(1);
  for (const Material& material : spec.materials) {
    const auto& k = material.conductivity;
    conductivities.push_back({k[0].max(), k[1].max(), k[2].max()});
    conductivity_ = std::max(conductivity_, std::ranges::max(conductivities.back()));
  }
  if (conductivity_ == 0) conductivity_ = 1;
  for (const Axis& axis : spec.grid.axes)
    length_ = std::min(length_, std::ranges::min(axis.widths()));
  usual_conductivities_ = tables_.keep(conductivities);
  if (problem.has_material(&Material::conductivity_varies)) {
    const bool by_axis =
        problem.has_material([](const Material& one) { return !one.anisotropy(); });
    factors_ = Buffer<double>(problem.device(), layout.size() * (by_axis ? 3 : 1));
  }
  leaks_ = Buffer<double>(problem.device(), layout.size());
  exact_ = make_graph<double>(problem, conductivities);
  rough_ = make_graph<float>(problem, conductivities);
}

template <class Real>
GridGraph<Real> Conduction::make_graph(const Problem& problem,
                                       const std::vector<Point>& conductivities) {
  const Body& body = problem.body();
  const Domain& domain = problem.domain();
  const Grid& grid = problem.spec().grid;
  const auto real = [](double value) { return static_cast<Real>(value); };
  GridGraph<Real> graph{body.layout(),       domain.owned(),
                        body.layout().box(), domain.whole().low,
                        body.view().cells,   static_cast<int>(problem.plan().kinds.size())};
  for (int axis = 0; axis < 3; ++axis) {
    const auto width = [&](int position) {
      return grid.axes[axis].widths()[domain.global(axis, position)] / length_;
    };
    std::vector<typename GridGraph<Real>::Span> spans;
    for (int position = -1; position <= graph.layout.cells[axis]; ++position) {
      const double own = width(position);
      spans.push_back(
          {real(own),
           {real(2 / (own + width(position - 1))), real(2 / (own + width(position + 1)))}});
    }
    graph.spans[axis] = tables_.keep(spans) + 1;
  }

  const std::vector<int> materials = problem.materials_of_kinds();
  std::vector<std::array<Real, 3>> by_kind;
  std::vector<Real> contacts;
  std::vector<std::array<Real, 3>> pair_weights;
  for (const int first : materials) {
    const Point& k = conductivities[first];
    by_kind.push_back(
        {real(k[0] / conductivity_), real(k[1] / conductivity_), real(k[2] / conductivity_)});
    for (const int second : materials) {
      const double contact = body.contact_resistance()[first * conductivities.size() + second];
      contacts.push_back(first == second ? -1 : real(contact * conductivity_ / length_));
      std::array<Real, 3>& weights = pair_weights.emplace_back();
      for (int axis = 0; axis < 3; ++axis)
        weights[axis] =
            real(problem.even_conductance(axis, first, second) * grid.volume({}) / unit());
    }
  }
  graph.conductivities = tables_.keep(by_kind);
  graph.contacts = tables_.keep(contacts);
  if (grid.is_uniform() && !varies()) graph.pair_weights = tables_.keep(pair_weights);
  graph.factors = factors_.data();
  graph.factor_stride = factors_.size() > leaks_.size() ? graph.size() : 0;
  graph.leaks = leaks_.data();
  return graph;
}

OpenBalance Conduction::opening() const {
  return {.factors = factors_.data(),
          .factor_stride = exact_.factor_stride,
          .usual_conductivity = usual_conductivities_,
          .leaks = leaks_.data()};
}

}  // namespace fdsolve
