#pragma once

#include "kernels/ops/paint.hpp"
#include "solver/heat/problem.hpp"

namespace fdsolve {

/// The field and what is gathered from it, on the device. The state is the temperature, or the
/// scaled enthalpy of `CurveSegment`. Voids and padding hold finite numbers of no meaning.
class HeatState {
 public:
  explicit HeatState(const Problem& problem);

  /// Sets the case's initial values.
  void initialise();
  void paint_initial(const FieldView& field) const;

  /// Starts from a solve's result instead. It may lie in the state's own memory.
  void adopt(const FieldView& temperature);

  /// Sets what a checkpoint stored: differences from `reference`.
  void restore(const Image& stored, double reference);
  void restore(OutputField gathered, const Image& values);

  FieldView current() const { return view(fields_[0]); }

  /// Where a step writes, before `swap`. In between steps it is scratch memory.
  FieldView next();
  void swap();

  /// Brings the gathered fields up to date, between a step and `swap`.
  void gather(double step);

  /// Valid until the next call of `next`.
  FieldView temperature();

  /// For what also reads the cells beside this rank's.
  FieldView temperature_with_halo();

  /// Whether the state is other than the values that the results show.
  bool differs_from_results() const { return has_enthalpy_ || precision_ == Precision::float32; }
  bool has_enthalpy() const { return has_enthalpy_; }

  /// In double precision. Only those of peak, dose and cooling rate that the case writes.
  const std::map<OutputField, Buffer<double>>& gathered() const { return gathered_; }

  /// In single precision, moves the reference to the field if the field has left it behind.
  void recentre();

  /// Names the first cell whose value is not finite.
  std::optional<std::string> find_non_finite(const FieldView& field) const;

 private:
  FieldView view(const Buffer<std::byte>& field) const {
    return {field.data(), precision_, reference_};
  }
  void convert(const FieldView& from, const FieldView& to, Convert::To quantity) const;
  void start_from_temperature();
  void paint_image(const Image& image, const Coverage& region, const FieldView& field) const;
  std::optional<double> better_reference() const;

  const Problem& problem_;
  Precision precision_;
  bool has_enthalpy_;
  double reference_ = 0;
  std::array<Buffer<std::byte>, 2> fields_;
  bool next_is_temperature_ = false;
  std::map<OutputField, Buffer<double>> gathered_;
};

}  // namespace fdsolve
