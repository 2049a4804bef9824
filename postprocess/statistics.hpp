#pragma once

#include "postprocess/probes.hpp"
#include "solver/heat/heat_state.hpp"

namespace fdsolve {

/// The numbers that describe a run at one time.
struct Statistics {
  /// Not numbers if there is nothing to measure.
  struct Spread {
    double min;
    double max;
    double mean;
  };

  struct OfRegion {
    std::string name;
    double volume;
    Spread values;
  };

  struct OfBoundary {
    std::string name;
    double area;
    std::optional<double> heat_flow;
    Spread surface;
  };

  Spread field;
  std::vector<std::pair<std::string, double>> probes;
  std::vector<OfRegion> regions;
  std::vector<OfBoundary> boundaries;
  std::optional<Point> melt_pool;  ///< Length, width and depth.

  /// All that changes with time, under the names of the history's columns.
  std::vector<std::pair<std::string, double>> columns() const;
};

class StatisticsReader {
 public:
  StatisticsReader(const Problem& problem, HeatState& state);

  Statistics read(double time) const;

  /// The heat through all boundaries in watts, counted without its sign.
  double gross_heat_flow(double time) const;

 private:
  Statistics::OfRegion read_region(const Regions::Named& region,
                                   const std::vector<Moments>& parts) const;
  MeasureSurface::Result read_surface(const Surface& surface, double time) const;
  Point read_melt_pool(double time) const;

  const Problem& problem_;
  HeatState& state_;
  Probes probes_;
};

}  // namespace fdsolve
