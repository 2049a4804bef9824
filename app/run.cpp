#include "app/run.hpp"

#include <atomic>
#include <csignal>

#include "app/console.hpp"
#include "io/case/read_case.hpp"
#include "io/checkpoint.hpp"
#include "io/output/recorder.hpp"
#include "solver/parallel/launch.hpp"
#include "solver/run/resources.hpp"

namespace fdsolve {
namespace {

std::atomic<bool>& stop_is_requested() {
  static std::atomic<bool> flag;
  return flag;
}

void handle_signals() {
  stop_is_requested() = false;
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { stop_is_requested() = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
  // A closed pipe must not end a run, and a file size limit is a write error like any other.
  action.sa_handler = SIG_IGN;
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaction(signal, &action, nullptr);
}

/// Ends a steady or effective solve, which has nothing to keep before it has converged.
struct Interruption : std::exception {};

/// One call of the program, from a checked case to its summary.
class Run {
 public:
  Run(const RunOptions& options, const Case& spec, const Stopwatch& total)
      : options_(options),
        spec_(spec),
        total_(total),
        console_(options.is_quiet),
        simulation_(spec, choose_device(spec)),
        analyses_(simulation_),
        directory_(options.directory.value_or(spec.output.directory), spec.input_files),
        recorder_(simulation_, analyses_, directory_) {}

  ExitStatus run() {
    require_memory_for(spec_, simulation_.method(), simulation_.problem().device());
    const std::optional<bool> repeats_now = options_.restarts ? resume() : start();
    if (!repeats_now) {
      console_.note("This run has already finished.");
      return finished;
    }
    recorder_.rewind(*repeats_now);
    console_.introduce(simulation_);
    seconds_.solve = simulation_.start_seconds();
    seconds_.setup = total_.seconds() - seconds_.solve;
    const Index first_step = simulation_.clock().step;
    if (*repeats_now) recorder_.record();
    const bool is_finished = step_until_done();
    if (spec_.checkpoint.is_enabled || !is_finished) recorder_.save_checkpoint(false);
    conclude(is_finished, simulation_.clock().step - first_step);
    return is_finished ? finished : stopped;
  }

 private:
  /// `start` and `resume` say whether the state that they set up has yet to be recorded.
  bool start() {
    const std::vector<std::string> old_files = directory_.files();
    if (!old_files.empty() && !options_.overwrites && !options_.restarts) {
      Origin{directory_.path().string()}.refuse(
          "the directory holds results. Use --restart to go on, or --overwrite to replace them");
    }
    for (const std::string& name : old_files) directory_.require_writable(name);
    try {
      simulation_.start([this] {
        if (must_stop()) throw Interruption{};
      });
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error&) {
      directory_.remove("summary.json");  // Or it would pass for this solve's.
      throw;
    }
    directory_.remove("summary.json");
    for (const std::string& name : old_files) directory_.remove(name);
    return true;
  }

  bool must_stop() const {
    return ranks::any(stop_is_requested() || total_.seconds() >= options_.wall_limit);
  }

  /// Nothing if there is nothing left to do.
  std::optional<bool> resume() {
    const Origin origin{"--restart"};
    const std::optional<Checkpoint> checkpoint =
        options_.restart_file.empty() ? newest_sound_checkpoint()
                                      : Checkpoint::load_or_refuse(options_.restart_file, origin);
    if (checkpoint) checkpoint->require_same_case(spec_, origin);
    const Timeline& timeline = simulation_.timeline();
    const std::optional<Clock> ended =
        finished_clock(ranks::first_text(directory_.read("summary.json")));
    const bool goes_back = checkpoint && !timeline.is_finished(checkpoint->clock);
    if (ended && timeline.is_finished(*ended) && !goes_back) return std::nullopt;
    if (spec_.solve.type != SolveType::transient) return start();
    if (!checkpoint) {
      console_.warn("There is no checkpoint in " + directory_.path().string() +
                    ", so the run starts from step 0.");
      return start();
    }
    checkpoint->restore(simulation_);
    console_.note(fmt::format("Restarting from step {}.", checkpoint->clock.step));
    return timeline.is_finished(checkpoint->clock);
  }

  std::optional<Checkpoint> newest_sound_checkpoint() const {
    std::vector<std::string> names = Recorder::checkpoints_in(directory_);
    names.resize(ranks::sum(names.size()));
    for (std::string& name : names) {
      name = ranks::first_text(name);
      try {
        return Checkpoint::load(directory_.path() / name);
      } catch (const InputError&) {
        throw;
      } catch (const std::runtime_error& error) {
        console_.warn(fmt::format("The checkpoint {} is damaged, and is passed over: {}", name,
                                  error.what()));
      }
    }
    if (!names.empty())
      Origin{"--restart"}.refuse("every checkpoint is damaged. Use --overwrite to start again");
    return std::nullopt;
  }

  /// Returns false if it was stopped early.
  bool step_until_done() {
    const Timeline& timeline = simulation_.timeline();
    Stopwatch since_checkpoint;
    while (!timeline.is_finished(simulation_.clock())) {
      if (must_stop()) return false;
      const Clock before = simulation_.clock();
      const Stopwatch stepping;
      simulation_.advance();
      seconds_.solve += stepping.seconds();
      recorder_.record();
      const bool is_due = timeline.is_checkpoint(before, simulation_.clock()) ||
                          ranks::any(since_checkpoint.seconds() >= spec_.checkpoint.wall_seconds);
      if (is_due && !timeline.is_finished(simulation_.clock())) {
        recorder_.save_checkpoint(true);
        since_checkpoint = {};
      }
      console_.show_progress(simulation_);
    }
    return true;
  }

  void conclude(bool is_finished, Index steps) {
    const double time = simulation_.clock().time;
    const double updates =
        static_cast<double>(spec_.grid.box().count()) * static_cast<double>(steps);
    Summary summary{is_finished,
                    analyses_.statistics.read(time),
                    {},
                    seconds_,
                    steps > 0 ? updates / seconds_.solve : 0};
    if (spec_.is_physical && spec_.solve.type == SolveType::transient) {
      summary.energy = balance(simulation_.problem(), simulation_.state(), simulation_.ledger(),
                               analyses_.statistics.gross_heat_flow(time) * time / 2);
    }
    for (Correlation& correlation : analyses_.correlations) {
      if (!is_finished) correlation.measure();  // Else the last output has.
      summary.correlation_lengths.emplace_back(correlation.name(), correlation.lengths());
    }
    recorder_.flush();
    summary.seconds.total = total_.seconds();
    summary.seconds.output = summary.seconds.total - seconds_.setup - seconds_.solve;
    directory_.replace_text("summary.json", summary.json(simulation_));
    console_.report(simulation_, summary, directory_.path());
  }

  const RunOptions& options_;
  const Case& spec_;
  const Stopwatch& total_;
  Console console_;
  Simulation simulation_;
  Analyses analyses_;
  ResultDirectory directory_;
  Recorder recorder_;
  Seconds seconds_;
};

}  // namespace

ExitStatus run_case(const RunOptions& options) {
  const Stopwatch total;
  handle_signals();
  const Case spec = read_case(options.case_file, options.settings);
  if (!ranks::keep(Split(spec.grid.cells()).slabs())) return finished;
  try {
    return Run(options, spec, total).run();
  } catch (const Interruption&) {
    Console::warn("Stopped before the solve converged; --restart starts it again.");
    return stopped;
  }
}

}  // namespace fdsolve
