#pragma once

#include <filesystem>

#include "postprocess/snapshot.hpp"
#include "solver/run/simulation.hpp"

namespace fdsolve {

/// What a checkpoint says besides its arrays. docs/results.md specifies the format.
struct RunState {
  Clock clock;
  EnergyLedger ledger;
  double reference = 0;
  std::map<std::string, std::string> fingerprints;
};

struct Checkpoint : RunState {
  static constexpr std::int64_t format_version = 1;

  std::map<std::string, Image> arrays;

  static bool looks_like_one(const std::filesystem::path& path);

  /// Throws InputError for a newer format, and std::runtime_error with the cause for damage.
  static Checkpoint load(const std::filesystem::path& path);
  static Checkpoint load_or_refuse(const std::filesystem::path& path, const Origin& origin);

  /// Refuses a case with another grid or other physics, and names the difference.
  void require_same_case(const Case& spec, const Origin& origin) const;

  void restore(Simulation& simulation) const;
};

/// A run's state, copied so that it can be written while the run goes on.
class CheckpointCopy {
 public:
  CheckpointCopy(Simulation& simulation, bool run_goes_on);

  void write(const std::filesystem::path& path);

 private:
  RunState state_;
  Cell cells_;
  std::vector<Snapshot> arrays_;
};

}  // namespace fdsolve
