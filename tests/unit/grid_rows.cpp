#include <doctest/doctest.h>

#include <random>

#include "kernels/core/executor.hpp"
#include "kernels/linear/cycle.hpp"

namespace fdsolve {
namespace {

constexpr int kind_count = 4;

/// Kind 0 is a void. `change` is the chance that a cell does not take its neighbour's kind.
class RandomGraph {
 public:
  RandomGraph(const Layout& layout, double change, bool has_pair_weights, unsigned seed)
      : dice_(seed),
        kinds_(layout.size()),
        leaks_(numbers<double>(layout.size())),
        factors_(numbers<double>(layout.size())) {
    for (std::size_t i = 1; i < kinds_.size(); ++i)
      kinds_[i] = number() < change ? dice_() % kind_count : kinds_[i - 1];
    for (GridGraph<float>::Span& span : spans_) span = {number(), {number(), number()}};
    for (int pair = 0; pair < kind_count * kind_count; ++pair) {
      pair_weights_[pair] = {number(), number(), number()};
      contacts_[pair] = pair % 5 == 0 ? -1 : number();
    }
    const auto* spans = spans_.data() + 1;
    graph = {layout,
             layout.box(),
             layout.box(),
             {},
             {change > 0 ? kinds_.data() : nullptr, nullptr, nullptr, 1},
             kind_count,
             has_pair_weights ? pair_weights_.data() : nullptr,
             {spans, spans, spans},
             pair_weights_.data(),
             contacts_.data(),
             seed % 2 == 0 ? factors_.data() : nullptr,
             0,
             leaks_.data()};
  }

  template <class Real>
  std::vector<Real> numbers(Index count) {
    std::vector<Real> values(count);
    for (Real& value : values) value = number();
    return values;
  }

  GridGraph<float> graph{};

 private:
  float number() { return std::uniform_real_distribution<float>()(dice_); }

  std::mt19937 dice_;
  std::vector<Kind> kinds_;
  std::vector<double> leaks_;
  std::vector<double> factors_;
  std::array<GridGraph<float>::Span, 200> spans_{};
  std::array<std::array<float, 3>, std::size_t{kind_count} * kind_count> pair_weights_{};
  std::array<float, std::size_t{kind_count} * kind_count> contacts_{};
};

void check_sweep(RandomGraph& random) {
  const Layout& layout = random.graph.layout;
  std::vector<double> right = random.numbers<double>(layout.size());
  const std::vector<float> from = random.numbers<float>(layout.size());
  std::vector<float> together(layout.size());
  std::vector<float> one_by_one(layout.size());
  WithRows<Sweep<GridGraph<float>, double>> sweep{
      {random.graph, {right.data()}, bold_sweep, from.data(), together.data()}};
  for_each(Device::cpu, layout.box(), sweep);
  sweep.to = one_by_one.data();
  for (int node = 0; node < layout.size(); ++node) {
    if (layout.box().contains(random.graph.place(node))) sweep(random.graph.place(node));
  }
  CHECK(together == one_by_one);
}

TEST_CASE("the CPU's batches of matrix rows have the bits of single rows") {
  unsigned seed = 0;
  for (const int width : {33, 34, 35, 66, 151}) {
    for (const double change : {0.0, 0.002, 0.03, 0.5}) {
      for (const bool has_pair_weights : {false, true}) {
        for (const bool wraps : {false, true, false}) {
          RandomGraph random(Layout::padded({width, 5, wraps ? 1 : 6}, {wraps, wraps, wraps}),
                             change, has_pair_weights, ++seed);
          CAPTURE(seed);
          check_sweep(random);
        }
      }
    }
  }
}

}  // namespace
}  // namespace fdsolve
