#pragma once

#include <filesystem>

#include "postprocess/snapshot.hpp"
#include "solver/run/simulation.hpp"

namespace fdsolve {

/// The arrays of one output, copied so that they can be written while the run goes on.
class VtkFrame {
 public:
  VtkFrame(Simulation& simulation, bool run_goes_on);

  /// ".vti", or ".vtr" for a stretched grid.
  const char* ending() const { return spec_->grid.is_uniform() ? ".vti" : ".vtr"; }

  /// This rank's cells.
  void write(const std::filesystem::path& path);

  /// The text of a .pvti or .pvtr file that joins the ranks' `pieces`, which lie beside it.
  std::string index_of(const std::vector<std::string>& pieces) const;

 private:
  const Case* spec_;
  std::vector<Snapshot> arrays_;
};

}  // namespace fdsolve
