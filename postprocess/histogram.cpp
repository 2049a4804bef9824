#include "postprocess/histogram.hpp"

#include "kernels/ops/patterns.hpp"

namespace fdsolve {
namespace {

constexpr double payload_unit = 0x1p43;
static_assert(payload_unit == static_cast<double>(Index{1} << payload_bits));

struct BinSums {
  std::vector<std::uint64_t> counts;
  std::vector<double> fractions;
};

template <class Real>
BinSums run(Device device, const HistogramJob<Real>& job) {
  const Buffer<BinTotal> totals(device, job.binning.bins + 2);
  add_to_histogram(device, job, totals.data());
  std::vector<BinTotal> all = totals.download();
  ranks::merge_each(all);
  BinSums sums;
  for (const BinTotal& total : all) {
    sums.counts.push_back(total.count);
    sums.fractions.push_back(
        (static_cast<double>(total.high) * 0x1p32 + static_cast<double>(total.low)) / payload_unit);
  }
  return sums;
}

template <class Real>
BinSums run_with_remainder(Device device, HistogramJob<Real> job,
                           typename HistogramJob<Real>::Payload payload) {
  job.payload = payload;
  BinSums sums = run(device, job);
  job.is_remainder = true;
  const BinSums remainders = run(device, job);
  for (std::size_t slot = 0; slot < sums.fractions.size(); ++slot) {
    sums.fractions[slot] += remainders.fractions[slot] / payload_unit;
  }
  return sums;
}

}  // namespace

template <class Real>
std::vector<Real> bin_edges(double low, double high, int bins) {
  std::vector<Real> edges;
  for (int i = 0; i < bins; ++i)
    edges.push_back(static_cast<Real>(i * ((high - low) / bins) + low));
  edges.push_back(static_cast<Real>(high));
  return edges;
}

template <class Real>
Binning<Real> make_binning(const std::vector<Real>& edges, const Real* device_edges,
                           double reference) {
  const int bins = static_cast<int>(edges.size()) - 1;
  const double low = edges.front();
  const double high = edges.back();
  const double bins_per_unit =
      std::min<double>(bins / (high - low), std::numeric_limits<Real>::max());
  const double doubt = 3 * std::numeric_limits<Real>::epsilon() *
                       (std::fabs(low) + std::fabs(high) + std::fabs(low - reference)) *
                       bins_per_unit;
  const bool has_guess = bins_per_unit < std::numeric_limits<Real>::max();
  return {bins,
          device_edges,
          reference,
          static_cast<Real>(low - reference),
          static_cast<Real>(bins_per_unit),
          static_cast<Real>(has_guess ? 0.5 - doubt : 0)};
}

template std::vector<float> bin_edges(double, double, int);
template std::vector<double> bin_edges(double, double, int);
template Binning<float> make_binning(const std::vector<float>&, const float*, double);
template Binning<double> make_binning(const std::vector<double>&, const double*, double);

Histogram::Histogram(const Problem& problem, HeatState& state, const HistogramRequest& request)
    : problem_(&problem),
      state_(&state),
      request_(&request),
      cells_(problem.cover(request.region, Holding::centres, state.current())) {
  const auto& named = problem.regions().named();
  const auto region = std::ranges::find(named, request.region.name, &Regions::Named::name);
  is_whole_parts_ = !request.region.shape && (region == named.end() || region->block == nullptr);
}

Moments Histogram::range_of(const FieldView& field) const {
  const Body& body = problem_->body();
  const Coverage& region = cells_.coverage;
  if (!is_whole_parts_)
    return reduce_all(body.device(), region.box, MeasureRegion{body.view(), region, field});
  Moments range;
  const std::vector<Moments> parts = body.measure_parts(field);
  for (int part = 0; part < std::ssize(parts); ++part) {
    if (region.parts.contains(part)) range.merge(parts[part]);
  }
  return range;
}

std::vector<HistogramRow> Histogram::measure() const {
  const FieldView values = state_->temperature();
  FieldView keys = values;
  Buffer<std::byte> lengths;
  std::optional<Moments> key_range;
  if (request_->of != HistogramRequest::Of::unknown) {
    const Layout& layout = problem_->body().layout();
    // The state's scratch field is free unless it holds the temperature.
    if (state_->has_enthalpy())
      lengths = Buffer<std::byte>(problem_->device(), layout.size() * bytes_of(values.precision));
    keys = {state_->has_enthalpy() ? lengths.data() : state_->next().data, values.precision};
    if (request_->of == HistogramRequest::Of::gradient) {
      GradientField(*problem_).write<1>(state_->temperature_with_halo(), layout.box(), keys.data);
    } else {
      key_range =
          reduce_all(problem_->device(), cells_.coverage.box,
                     WriteDistance{problem_->body().view(), cells_.coverage, values,
                                   request_->above - values.reference, request_->centre, keys});
      if (key_range->weight() == 0) key_range = Moments{0, 1};
    }
  }
  return with_real(values.precision,
                   [&]<class Real>(Real) { return measure<Real>(keys, values, key_range); });
}

template <class Real>
std::vector<HistogramRow> Histogram::measure(const FieldView& keys, const FieldView& values,
                                             std::optional<Moments> key_range) const {
  const Moments value_range = range_of(values);
  std::array<double, 2> range{};
  if (request_->range) {
    range = *request_->range;
  } else {
    if (!key_range) key_range = keys.data == values.data ? value_range : range_of(keys);
    range = {keys.rounded(keys.reference + key_range->min),
             keys.rounded(keys.reference + key_range->max)};
    if (range[0] == range[1]) range = {range[0] - 0.5, range[1] + 0.5};
  }
  const Device device = problem_->device();
  const Grid& grid = problem_->spec().grid;
  const std::vector<Real> edges = bin_edges<Real>(range[0], range[1], request_->bins);
  const Buffer<Real> device_edges(device, edges);
  const double value_span = value_range.max - value_range.min;
  double largest_volume = 1;
  for (const Axis& line : grid.axes) largest_volume *= std::ranges::max(line.widths());

  using Job = HistogramJob<Real>;
  const Job job{problem_->body().view(),
                cells_.coverage,
                is_whole_parts_ && problem_->domain().axis() == 2 && grid.is_uniform() &&
                    std::isinf(request_->above),
                make_binning(edges, device_edges.data(), keys.reference),
                keys.as<Real>(),
                values.as<Real>(),
                value_range.min,
                value_span > 1e-290 ? payload_unit / value_span : 0,
                Job::Payload::value,
                1 / largest_volume,
                false,
                request_->above - values.reference};
  const BinSums sums = grid.is_uniform()
                           ? run(device, job)
                           : run_with_remainder(device, job, Job::Payload::weighted_value);
  const std::vector<double> weights =
      grid.is_uniform() ? std::vector<double>(sums.counts.begin(), sums.counts.end())
                        : run_with_remainder(device, job, Job::Payload::volume).fractions;

  std::vector<HistogramRow> rows;
  for (int slot = 0; slot < request_->bins + 2; ++slot) {
    const double lower = slot > 0 ? edges[slot - 1] : -infinity;
    const double upper = slot <= request_->bins ? edges[slot] : infinity;
    if (sums.counts[slot] == 0 && std::isinf(upper - lower)) continue;
    double mean =
        values.reference + value_range.min + value_span * sums.fractions[slot] / weights[slot];
    if (request_->of == HistogramRequest::Of::unknown) mean = std::clamp(mean, lower, upper);
    rows.push_back({lower, upper, sums.counts[slot], weights[slot] * largest_volume, mean});
  }
  return rows;
}

}  // namespace fdsolve
