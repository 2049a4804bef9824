#include "io/checkpoint.hpp"

#include <nlohmann/json.hpp>

#include "io/checksum.hpp"
#include "io/hdf5_file.hpp"

namespace fdsolve {
namespace {

/// Calls `visit(name, number)` for each attribute that is a number of the state.
template <class Visit>
void visit_numbers(RunState& state, const Visit& visit) {
  visit("time", state.clock.time);
  visit("step", state.clock.step);
  visit("origin_time", state.clock.origin_time);
  visit("origin_step", state.clock.origin_step);
  visit("step_length", state.clock.step_length);
  visit("reference", state.reference);
  visit("energy_added", state.ledger.added);
  visit("energy_missed", state.ledger.missed);
  visit("energy_turnover", state.ledger.turnover);
  visit("initial_reference", state.ledger.initial_reference);
  visit("initial_content", state.ledger.initial_content);
  visit("initial_unevenness", state.ledger.initial_unevenness);
}

/// The same for those that only guide the choice of steps, and may be left out.
template <class Visit>
void visit_hints(Clock& clock, const Visit& visit) {
  visit("last_jump", clock.last_jump);
  visit("opening_step", clock.opening_step);
  visit("lowest", clock.lowest);
  visit("highest", clock.highest);
}

const char* name_of(OutputField field) { return output_field_names.at(static_cast<int>(field)); }

Checkpoint read_unchecked(const std::filesystem::path& path,
                          std::map<std::string, std::string>& checksums) {
  const Hdf5File file = Hdf5File::open(path);
  if (const auto version = file.attribute<std::int64_t>("format_version");
      version > Checkpoint::format_version) {
    Origin{path.string()}.refuse(
        "this checkpoint has format version {}, and this fdsolve reads up to {}", version,
        Checkpoint::format_version);
  }
  Checkpoint checkpoint;
  visit_numbers(checkpoint,
                [&]<class T>(const char* name, T& number) { number = file.attribute<T>(name); });
  visit_hints(checkpoint.clock, [&](const char* name, double& number) {
    if (file.has_attribute(name)) number = file.attribute<double>(name);
  });
  const auto fingerprints =
      nlohmann::json::parse(file.attribute<std::string>("case"), nullptr, false);
  if (!fingerprints.is_object() || !fingerprints.contains("temperature unit"))
    throw std::runtime_error("it does not describe its case");
  checkpoint.fingerprints = fingerprints;
  for (const std::string& name : file.dataset_names()) {
    checkpoint.arrays[name] = file.read(name);
    checksums[name] = file.attribute<std::string>("checksum_" + name);
  }
  if (!checkpoint.arrays.contains("field")) throw std::runtime_error("it has no field");
  return checkpoint;
}

}  // namespace

bool Checkpoint::looks_like_one(const std::filesystem::path& path) {
  try {
    return Hdf5File::open(path).has_attribute("checksum_field");
  } catch (const std::runtime_error&) {
    return false;
  }
}

Checkpoint Checkpoint::load(const std::filesystem::path& path) {
  Checkpoint checkpoint;
  std::map<std::string, std::string> checksums;
  ranks::fail_together([&] { checkpoint = read_unchecked(path, checksums); });
  for (const auto& [name, array] : checkpoint.arrays) {
    if (checksum(array.bytes.data(), array.bytes.size(), array.held, array.cells) !=
        checksums.at(name))
      throw std::runtime_error("the checksum of its " + name + " is wrong");
  }
  return checkpoint;
}

Checkpoint Checkpoint::load_or_refuse(const std::filesystem::path& path, const Origin& origin) {
  try {
    return load(path);
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    origin.refuse("the checkpoint '{}' is missing or damaged: {}", path.string(), error.what());
  }
}

void Checkpoint::require_same_case(const Case& spec, const Origin& origin) const {
  std::string differences;
  for (const auto& [part, theirs] : fingerprints) {
    const auto ours = spec.fingerprints.find(part);
    if (ours != spec.fingerprints.end() && ours->second == theirs) continue;
    differences += (differences.empty() ? "" : ", ") + part;
    const bool is_hash = theirs.size() == 16 && theirs.find(' ') == std::string::npos;
    if (!is_hash && ours != spec.fingerprints.end())
      differences += fmt::format(" ({} there, {} here)", theirs, ours->second);
  }
  if (!differences.empty()) {
    origin.refuse(
        "the checkpoint is of another case, which differs in: {}. To start a new run from its "
        "field, name it under `initial: {{file: ...}}`",
        differences);
  }
  for (const OutputField field : spec.output.fields) {
    if (is_gathered(field) && !arrays.contains(name_of(field))) {
      origin.refuse("`{}` is gathered from the start of a run, and the checkpoint has none",
                    name_of(field));
    }
  }
}

void Checkpoint::restore(Simulation& simulation) const {
  HeatState& state = simulation.state();
  const auto array = [&](const std::string& name) -> const Image& {
    if (!arrays.contains(name) ||
        arrays.at(name).cells != simulation.problem().spec().grid.cells()) {
      throw InputError("the checkpoint has no " + name + " for this grid");
    }
    return arrays.at(name);
  };
  state.restore(array(state.differs_from_results() ? "state" : "field"), reference);
  for (const auto& [field, buffer] : state.gathered()) state.restore(field, array(name_of(field)));
  simulation.resume(clock, ledger);
}

CheckpointCopy::CheckpointCopy(Simulation& simulation, bool run_goes_on)
    : state_{simulation.clock(), simulation.ledger(), simulation.state().current().reference,
             simulation.problem().spec().fingerprints},
      cells_(simulation.problem().spec().grid.cells()) {
  const Snapshots snapshots(simulation.problem(), simulation.state(), simulation.clock().time,
                            run_goes_on);
  arrays_.push_back(snapshots.unknown("field"));
  if (simulation.state().differs_from_results()) arrays_.push_back(snapshots.state());
  for (const auto& [field, buffer] : simulation.state().gathered())
    arrays_.push_back(snapshots.gathered(field));
}

void CheckpointCopy::write(const std::filesystem::path& path) {
  Hdf5File file = Hdf5File::create(path);
  file.set_attribute("format_version", Checkpoint::format_version);
  const auto set = [&](const char* name, const auto& number) { file.set_attribute(name, number); };
  visit_numbers(state_, set);
  visit_hints(state_.clock, set);
  file.set_attribute("case", nlohmann::json(state_.fingerprints).dump());
  for (Snapshot& array : arrays_) {
    file.set_attribute("checksum_" + array.name(),
                       checksum(array.on_host(), array.bytes(), array.held(), cells_));
    file.write(array.name(), cells_, array.held(), array.type(), array.on_host());
  }
  file.close();
}

}  // namespace fdsolve
