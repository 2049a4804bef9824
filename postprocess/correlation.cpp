// Only the curves along the axes are wanted. Each is the sum of its lines' correlations, so lines
// are transformed in small batches, and no spectrum of the whole grid is ever held.

#include "postprocess/correlation.hpp"

#include <bit>
#include <numbers>

#include "kernels/core/tally.hpp"
#include "postprocess/one_rank_only.hpp"

namespace fdsolve {
namespace {

constexpr Index batch_values = 1 << 21;

PartSet parts_between(int first, int end) {
  PartSet parts;
  for (int part = first; part < end; ++part) parts.insert(part);
  return parts;
}

double length_of(const CorrelationCurve& curve) {
  const auto zero = std::ranges::find(curve.lags, 0) - curve.lags.begin();
  for (std::size_t i = zero + 1; i < curve.lags.size(); ++i) {
    const double before = curve.values[i - 1] / curve.values[zero];
    const double now = curve.values[i] / curve.values[zero];
    if (now > 1 / std::numbers::e) continue;
    return std::lerp(curve.lags[i - 1], curve.lags[i],
                     (before - 1 / std::numbers::e) / (before - now));
  }
  return not_a_number;
}

}  // namespace

Correlation::Correlation(const Problem& problem, HeatState& state,
                         const CorrelationRequest& request)
    : problem_(&problem), state_(&state), request_(&request) {
  require_one_rank(request.origin, "a correlation");
  if (!problem.spec().grid.is_uniform())
    request.origin.refuse("a correlation needs a uniform grid");
  for (const std::string& name : {request.of, request.with}) parts_of(name);
}

PartSet Correlation::parts_of(const std::string& name) const {
  const Case& spec = problem_->spec();
  if (name == spec.field_name)
    return parts_between(problem_->body().view().cells.first_solid, kind_limit);
  std::vector<std::string> names{spec.field_name};
  for (const Regions::Named& region : problem_->regions().named()) {
    if (region.block != nullptr) continue;
    if (region.name == name) return region.parts;
    names.push_back(region.name);
  }
  for (int part = 0; part < std::ssize(spec.voids); ++part) {
    if (spec.voids[part] == name) return parts_between(part, part + 1);
    names.push_back(spec.voids[part]);
  }
  request_->origin.refuse_unknown("field or phase", name, names);
}

Signal Correlation::signal(const std::string& name) const {
  const Body& body = problem_->body();
  Signal found{parts_of(name)};
  if (name == problem_->spec().field_name) {
    found.field = state_->temperature();
    found.mean = body.measure_solid(found.field).mean();
    return found;
  }
  for (int part = 0; part < std::ssize(body.parts()); ++part) {
    if (found.parts.contains(part)) found.mean += static_cast<double>(body.parts()[part].cells);
  }
  found.mean /= static_cast<double>(body.layout().box().count());
  return found;
}

Correlation::LagSums Correlation::sum_products(int axis, const Signal& first,
                                               const std::optional<Signal>& second) const {
  const Device device = problem_->device();
  const BodyView& body = problem_->body().view();
  const Box grid = body.grid.layout.box();
  const int cells = grid.size(axis);
  // Padding keeps the ends of a line from meeting, unless they do.
  const int length =
      body.grid.layout.periodic[axis] ? cells : static_cast<int>(std::bit_ceil(2U * cells));
  const int frequencies = length / 2 + 1;
  const int across = axis == 2 ? 1 : 2;
  const Index per_layer = grid.count() / cells / grid.size(across);
  const int layers = static_cast<int>(
      std::clamp<Index>(batch_values / (per_layer * length), 1, grid.size(across)));
  const Index batch = layers * per_layer;
  if (!transforms_[axis]) transforms_[axis] = plan_fourier(device, length, static_cast<int>(batch));

  const Buffer<double> lines(device, batch * length);
  const Buffer<Complex> spectra(device, (second ? 2 : 1) * batch * frequencies);
  Complex* later = spectra.data() + (second ? batch * frequencies : 0);
  const int groups = static_cast<int>(std::min<Index>(batch, MultiplySpectra::groups));
  const Buffer<Complex> sums(device, Index{groups} * frequencies);
  std::array squares{Tally(device), Tally(device)};
  for (Box slab = grid; slab.low[across] < grid.high[across]; slab.low[across] += layers) {
    slab.high[across] = std::min(slab.low[across] + layers, grid.high[across]);
    for (int turn = 0; turn < (second ? 2 : 1); ++turn) {
      accumulate(device, slab,
                 LayOutLines{body, turn == 0 ? first : *second, slab, axis, length, lines.data()},
                 squares[turn].slots());
      transforms_[axis](lines.data(), turn == 0 ? spectra.data() : later);
    }
    for_each(
        device, {{}, {frequencies, groups, 1}},
        MultiplySpectra{spectra.data(), later, frequencies, slab.count() / cells, sums.data()});
  }
  std::vector<Complex> total = sums.download();
  for (std::size_t i = frequencies; i < total.size(); ++i) {
    total[i % frequencies].real += total[i].real;
    total[i % frequencies].imaginary += total[i].imaginary;
  }
  total.resize(frequencies);
  const double own = squares[0].collect();
  return {cpu::invert_fourier(total, length), {own, second ? squares[1].collect() : own}};
}

CorrelationCurve Correlation::curve(int axis, const Signal& first,
                                    const std::optional<Signal>& second) const {
  const Case& spec = problem_->spec();
  const bool is_cross = second.has_value();
  const LagSums products = sum_products(axis, first, second);

  const int cells = spec.grid.cells()[axis];
  const auto length = std::ssize(products.by_lag);
  const auto all = static_cast<double>(spec.grid.box().count());
  LagSums pairs{std::vector<double>(length), {all, all}};
  if (problem_->body().has_voids() &&
      (request_->of == spec.field_name || request_->with == spec.field_name)) {
    // The field has no value in a void, so pairs with one do not count.
    const auto presence = [&](const std::string& name) {
      return Signal{name == spec.field_name ? parts_of(name) : parts_between(0, kind_limit)};
    };
    pairs = sum_products(axis, presence(request_->of),
                         is_cross ? std::optional(presence(request_->with)) : std::nullopt);
  } else {
    for (Index lag = 0; lag < length; ++lag) {
      const Index lost = spec.grid.periodic[axis] ? 0 : std::min(lag, length - lag);
      pairs.by_lag[lag] = all / cells * static_cast<double>(cells - lost);
    }
  }

  const double spread = std::sqrt(products.squares[0] / pairs.squares[0]) *
                        std::sqrt(products.squares[1] / pairs.squares[1]);
  const int longest = spec.grid.periodic[axis] ? cells / 2 : cells - 1;
  CorrelationCurve found;
  for (int lag = is_cross ? -longest : 0; lag <= longest; ++lag) {
    const Index place = (lag + length) % length;
    const double count = std::round(pairs.by_lag[place]);
    found.lags.push_back(lag * spec.grid.width(axis, {}));
    found.values.push_back(count > 0 && spread > 0 ? products.by_lag[place] / count / spread
                                                   : not_a_number);
  }
  found.length = length_of(found);
  return found;
}

std::array<CorrelationCurve, 3> Correlation::measure() {
  const Signal first = signal(request_->of);
  const auto second =
      request_->of != request_->with ? std::optional(signal(request_->with)) : std::nullopt;
  std::array curves{curve(0, first, second), curve(1, first, second), curve(2, first, second)};
  std::ranges::transform(curves, lengths_.begin(), &CorrelationCurve::length);
  return curves;
}

}  // namespace fdsolve
