#include "postprocess/statistics.hpp"

namespace fdsolve {
namespace {

Statistics::Spread spread(const Moments& moments, double reference) {
  if (moments.weight() == 0) return {not_a_number, not_a_number, not_a_number};
  const double mean = std::isfinite(moments.sum()) ? moments.mean() : not_a_number;
  return {reference + moments.min, reference + moments.max, reference + mean};
}

}  // namespace

std::vector<std::pair<std::string, double>> Statistics::columns() const {
  std::vector<std::pair<std::string, double>> columns;
  const auto add = [&](const std::string& prefix, const Spread& values) {
    columns.insert(columns.end(), {{prefix + "min", values.min},
                                   {prefix + "max", values.max},
                                   {prefix + "mean", values.mean}});
  };
  add("", field);
  columns.insert(columns.end(), probes.begin(), probes.end());
  for (const OfBoundary& boundary : boundaries) {
    if (boundary.heat_flow) columns.emplace_back(boundary.name + ".heat_flow", *boundary.heat_flow);
    add(boundary.name + ".", boundary.surface);
  }
  for (const OfRegion& region : regions) add(region.name + ".", region.values);
  if (melt_pool) {
    const auto [length, width, depth] = *melt_pool;
    columns.insert(
        columns.end(),
        {{"melt_pool.length", length}, {"melt_pool.width", width}, {"melt_pool.depth", depth}});
  }
  return columns;
}

StatisticsReader::StatisticsReader(const Problem& problem, HeatState& state)
    : problem_(problem), state_(state), probes_(problem) {
  const auto& regions = problem.regions().named();
  for (const Boundary& boundary : problem.spec().boundaries) {
    if (std::ranges::count(regions, boundary.name, &Regions::Named::name) > 0) {
      boundary.origin.refuse("the name '{}' is already that of a region or material",
                             boundary.name);
    }
  }
}

Statistics StatisticsReader::read(double time) const {
  const FieldView temperature = state_.temperature();
  const std::vector<Moments> parts = problem_.body().measure_parts(temperature);
  Moments solid;
  for (const Moments& part : parts) solid.merge(part);
  Statistics statistics{spread(solid, temperature.reference)};

  const std::vector<double> probes = probes_.read(state_, time);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    statistics.probes.emplace_back(problem_.spec().output.probes[i].name, probes[i]);
  }
  for (const Regions::Named& region : problem_.regions().named())
    statistics.regions.push_back(read_region(region, parts));
  for (const Surface& surface : problem_.surfaces()) {
    if (surface.boundary().name.empty()) continue;
    const auto measured = read_surface(surface, time);
    statistics.boundaries.push_back(
        {surface.boundary().name, surface.area(),
         problem_.spec().is_physical ? std::optional(measured.heat_flow.value()) : std::nullopt,
         spread(measured.surface, 0)});
  }
  if (problem_.has_material(
          [](const Material& material) { return material.melting.has_value(); })) {
    statistics.melt_pool = read_melt_pool(time);
  }
  return statistics;
}

double StatisticsReader::gross_heat_flow(double time) const {
  double flow = 0;
  for (const Surface& surface : problem_.surfaces()) flow += read_surface(surface, time).gross_flow;
  return flow;
}

Statistics::OfRegion StatisticsReader::read_region(const Regions::Named& region,
                                                   const std::vector<Moments>& parts) const {
  const FieldView temperature = state_.temperature();
  Moments moments;
  if (region.block != nullptr) {
    const Coverage block = problem_.regions().cover(*region.block, Holding::overlap).coverage;
    moments = reduce_all(problem_.device(), block.box,
                         MeasureRegion{problem_.body().view(), block, temperature});
  }
  for (int part = 0; part < std::ssize(parts); ++part) {
    if (region.parts.contains(part)) moments.merge(parts[part]);
  }
  return {region.name, moments.weight(), spread(moments, temperature.reference)};
}

MeasureSurface::Result StatisticsReader::read_surface(const Surface& surface, double time) const {
  return reduce_all(
      problem_.device(), surface.positions(),
      MeasureSurface{problem_.body().view(), surface.during({time, time}), state_.temperature()});
}

Point StatisticsReader::read_melt_pool(double time) const {
  problem_.domain().exchange(problem_.device(), state_.current());
  const auto& beams = problem_.beams();
  const MeasureMeltPool measure{problem_.body().view(), state_.current(),
                                beams.empty() ? std::array{1.0, 0.0} : beams.front().heading(time)};
  const auto pool = reduce_all(problem_.device(), problem_.domain().owned(), measure);
  Point size{};
  for (int i = 0; i < 3; ++i) size[i] = std::max(pool.extent[i].max - pool.extent[i].min, 0.0);
  return size;
}

}  // namespace fdsolve
