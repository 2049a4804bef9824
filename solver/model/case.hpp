#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "kernels/core/field_view.hpp"
#include "kernels/core/stepper.hpp"
#include "solver/model/image.hpp"
#include "solver/model/material.hpp"
#include "solver/model/shape.hpp"
#include "solver/model/value.hpp"

// A case, checked and in SI units, except that temperatures are in the unit of the results.

namespace fdsolve {

struct TemperatureUnit {
  std::string name;  ///< Empty if temperatures are as typed.
  double kelvins_per_degree = 1;
  double absolute_zero = 0;

  double from_kelvin(double kelvins) const { return kelvins / kelvins_per_degree + absolute_zero; }
  double to_kelvin(double value) const { return (value - absolute_zero) * kelvins_per_degree; }
};

/// What a shape or a label fills its cells with: an index into the materials, or into the voids.
struct Filling {
  bool is_void = false;
  int index = 0;
};

struct LabelledImage {
  struct Label {
    double lowest;
    double highest;
    Filling filling;
  };

  std::shared_ptr<const Image> image;
  std::vector<Label> labels;
};

struct GeometryEntry {
  Origin origin;
  std::string name;
  Filling filling;
  std::optional<Shape> shape;  ///< Without a shape or an image, everywhere.
  std::optional<LabelledImage> image;
  std::vector<Point> shifts{Point{}};  ///< One for each copy of the shape.
};

struct Contact {
  std::array<int, 2> materials;
  double resistance;
};

/// A name, a shape, or with neither the whole solid.
struct Region {
  Origin origin;
  std::string name;
  std::optional<Shape> shape;
};

struct InitialEntry {
  Value value;
  std::shared_ptr<const Image> image;  ///< In place of the value.
  Region region;
};

struct Boundary {
  Origin origin;
  std::string name;
  unsigned sides = 0;
  std::set<int> voids;
  std::optional<Shape> within;
  bool is_fixed = false;
  Value ambient;  ///< Or the fixed value.
  Value transfer;
  bool transfer_is_total = false;  ///< In W/K over the whole patch.
  Value flux;
  Value power;
  Value emissivity;
  Value surroundings;

  std::array<const Value*, 6> inputs() const {
    return {&ambient, &transfer, &flux, &power, &emissivity, &surroundings};
  }
};

struct Beam {
  /// A straight move or a wait.
  struct Leg {
    double start_time;
    double end_time;
    std::array<double, 2> from;
    std::array<double, 2> to;
    std::optional<double> power;

    double length() const { return std::hypot(to[0] - from[0], to[1] - from[1]); }
  };

  double absorptivity = 1;
  double radius = 0;
  double depth = 0;
  std::vector<Leg> path;
};

struct Source {
  Origin origin;
  std::string name;
  Region region;
  /// A floorplan's block: the source keeps to this box, and its cells are a region called `name`.
  std::optional<Bounds> block;
  Value strength;            ///< W/m^3, or watts for a beam or if `is_total`.
  double mean_strength = 0;  ///< Of a block's trace.
  bool is_total = false;
  std::shared_ptr<const Image> image;  ///< Multiplies the strength.
  Value scale{1};
  Value exchange;
  Value ambient;
  std::optional<Beam> beam;

  std::array<const Value*, 4> inputs() const { return {&strength, &scale, &exchange, &ambient}; }
};

/// When something happens. Times are seconds.
struct Schedule {
  double every = 0;
  Index every_steps = 0;
  std::vector<double> times;
};

enum class SolveType : std::uint8_t { transient, steady, effective };
inline constexpr std::array solve_type_names{"transient", "steady", "effective"};

enum class Method : std::uint8_t { automatic, euler, super, implicit };
inline constexpr std::array method_names{"auto", "explicit", "super", "implicit"};

/// The solves that are not transient take 0 `steps`.
struct SolveSettings {
  Origin origin;
  SolveType type = SolveType::transient;
  Method method = Method::automatic;
  bool starts_steady = false;
  std::vector<int> axes;
  std::optional<double> end;
  std::optional<Index> steps;
  std::optional<double> step;
  Origin step_origin;
  double tolerance = 0;
};

enum class OutputField : std::uint8_t {
  gradient,
  flux,
  material,
  liquid_fraction,
  peak,
  dose,
  cooling_rate
};

/// Whether a field remembers the run's past.
constexpr bool is_gathered(OutputField field) { return field >= OutputField::peak; }

inline constexpr std::array output_field_names{"gradient", "flux", "material",    "liquid_fraction",
                                               "peak",     "dose", "cooling_rate"};

struct Probe {
  Origin origin;
  std::string name;
  Point position;
};

struct HistogramRequest {
  Origin origin;
  std::string name;
  enum class Of : std::uint8_t { unknown, gradient, distance } of = Of::unknown;
  Point centre{};
  double above = -infinity;
  int bins = 0;
  std::optional<std::array<double, 2>> range;
  Region region;
};

struct CorrelationRequest {
  Origin origin;
  std::string name;
  std::string of;
  std::string with;
};

struct HotSpotRequest {
  Origin origin;
  double above;
  double max_travel = infinity;
};

struct OutputSettings {
  std::filesystem::path directory;
  Schedule schedule;
  std::optional<Schedule> sampling;
  bool writes_fields = true;
  std::set<OutputField> fields;
  std::vector<Probe> probes;
  std::vector<HistogramRequest> histograms;
  std::vector<CorrelationRequest> correlations;
  std::optional<HotSpotRequest> hot_spots;
};

struct CheckpointSettings {
  bool is_enabled = true;
  Schedule schedule;
  double wall_seconds = infinity;
  int keep = 1;
};

inline constexpr std::array precision_names{"double", "single"};
inline constexpr std::array kernel_names{"auto", "tiled", "texture", "fused"};

struct ComputeSettings {
  Origin device_origin;
  Origin kernel_origin;
  std::optional<Device> device;
  Precision precision = Precision::float64;
  Kernel kernel = Kernel::automatic;
};

/// Weights by side, and of the cell itself.
struct RawStencil {
  std::array<double, side_count> beside;
  double centre;
};

struct Case {
  std::string field_name = "temperature";
  TemperatureUnit unit;
  Origin grid_origin;
  Grid grid;
  std::vector<Material> materials;
  /// False for a raw stencil and for a case that only analyses an image: their one material
  /// is a stand-in, and they have no heat.
  bool is_physical = true;
  bool has_diffusivities = false;
  std::optional<RawStencil> stencil;
  std::vector<std::string> voids{"void"};
  std::vector<GeometryEntry> geometry;
  std::vector<Contact> contacts;
  Origin initial_origin;
  std::vector<InitialEntry> initial;
  std::vector<Boundary> boundaries;
  std::vector<Source> sources;
  SolveSettings solve;
  ComputeSettings compute;
  OutputSettings output;
  CheckpointSettings checkpoint;
  /// A hash of each part of the case that a restart must not change.
  std::map<std::string, std::string> fingerprints;
  std::vector<std::filesystem::path> input_files;
  std::string resolved_text;  ///< The case with its defaults, as YAML.

  bool is_temperature() const { return field_name == "temperature"; }
};

}  // namespace fdsolve
