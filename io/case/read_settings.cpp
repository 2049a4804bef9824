// `solve` and `compute`.

#include "io/case/sections.hpp"

namespace fdsolve {
namespace {

using Sign = ValueReader::Sign;

void read_timeless(CaseReader& reader, const Entry& section) {
  SolveSettings& solve = reader.spec.solve;
  for (const char* key : {"end", "steps", "step", "method"}) {
    if (section.has(key)) section[key].refuse("this is for a transient solve");
  }
  if (reader.root.has("stencil")) section["type"].refuse("a `stencil` only takes steps");
  solve.steps = 0;
  solve.starts_steady = solve.type == SolveType::steady;
  if (solve.starts_steady) return;
  for (const char* key : {"initial", "boundaries", "sources"}) {
    if (reader.root.has(key))
      reader.root[key].refuse("`type: effective` sets its own conditions, and takes no `{}`", key);
  }
  if (const auto axes = section.find("axes")) {
    for (const Entry& item : axes->items()) {
      const int axis = item.choice("axis", {"x", "y", "z"});
      if (std::ranges::count(solve.axes, axis) == 0) solve.axes.push_back(axis);
    }
    if (solve.axes.empty()) axes->refuse("give at least one axis");
  }
}

void read_transient(CaseReader& reader, const Entry& section) {
  SolveSettings& solve = reader.spec.solve;
  if (const auto method = section.find("method")) {
    solve.method =
        static_cast<Method>(method->choice("method", {method_names.begin(), method_names.end()}));
  }
  const std::optional<Entry> length = section.one_of({"end", "steps"});
  if (!length) section.refuse("give `end` or `steps`");
  if (length->key() == "steps") {
    solve.steps = length->whole_number(0, most_steps);
  } else {
    solve.end = reader.values.number(*length, dimension::time, Sign::positive);
  }
  if (const auto step = section.find("step")) {
    solve.step = reader.values.number(*step, dimension::time, Sign::positive);
    solve.step_origin = step->origin();
  }
  if (solve.method > Method::euler &&
      (reader.root.has("stencil") || (solve.steps > 0 && !solve.step)))
    section["method"].refuse("`steps` without a `step` are explicit");
  if (reader.root.has("stencil") && (solve.end || solve.step)) {
    section.refuse(
        "with a `stencil` time counts steps: give `steps`, and neither `end` nor `step`");
  }
}

}  // namespace

void read_solve(CaseReader& reader) {
  const Entry section = reader.root["solve"];
  section.allow(keys_of("solve"));
  SolveSettings& solve = reader.spec.solve;
  solve.origin = section.origin();
  if (const auto type = section.find("type")) {
    solve.type = static_cast<SolveType>(
        type->choice("type", {solve_type_names.begin(), solve_type_names.end()}));
  }
  if (section.has("axes") && solve.type != SolveType::effective)
    section["axes"].refuse("this is for `type: effective`");
  solve.type == SolveType::transient ? read_transient(reader, section)
                                     : read_timeless(reader, section);
  if (const auto tolerance = section.find("tolerance")) {
    solve.tolerance = reader.values.number(*tolerance, dimension::number, Sign::positive);
    if (solve.tolerance >= 1) tolerance->refuse("a tolerance is a share, below 1");
    if (solve.tolerance < 1e-10 && solve.type == SolveType::transient)
      tolerance->refuse("time steps cannot reach less than 1e-10");
  }
}

void read_compute(CaseReader& reader) {
  const std::optional<Entry> section = reader.root.find("compute");
  if (!section) return;
  section->allow(keys_of("compute"));
  ComputeSettings& compute = reader.spec.compute;
  if (const auto device = section->find("device")) {
    compute.device_origin = device->origin();
    if (const int index = device->choice("device", {"cpu", "cuda", "auto"}); index < 2)
      compute.device = static_cast<Device>(index);
  }
  if (const auto precision = section->find("precision")) {
    compute.precision = static_cast<Precision>(
        precision->choice("precision", {precision_names.begin(), precision_names.end()}));
  }
  if (const auto kernel = section->find("kernel")) {
    compute.kernel_origin = kernel->origin();
    compute.kernel =
        static_cast<Kernel>(kernel->choice("kernel", {kernel_names.begin(), kernel_names.end()}));
  }
}

}  // namespace fdsolve
