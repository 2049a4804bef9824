#include <CLI/CLI.hpp>
#include <iostream>

#include "app/check.hpp"
#include "app/init.hpp"
#include "app/run.hpp"
#include "io/case/key_documents.hpp"
#include "io/case/read_case.hpp"
#include "io/case/units.hpp"
#include "io/report/report.hpp"
#include "solver/parallel/launch.hpp"
#include "solver/parallel/ranks.hpp"

namespace fdsolve {
namespace {

/// Names the nearest option for the first word that is none.
void refuse_extras(const CLI::App& command) {
  const std::vector<std::string> extras = command.remaining();
  if (extras.empty()) return;
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  Origin{"command line"}.refuse_unknown("option", extras.front(), names);
}

void add_set_option(CLI::App& command, std::vector<std::string>& settings) {
  command.add_option("--set", settings, "Change a value of the case; may be repeated")
      ->type_name("key.path=VALUE")
      ->allow_extra_args(false);
}

std::function<void()> on_one_rank(const std::function<void()>& work) {
  return [work] {
    if (ranks::keep(1)) work();
  };
}

/// Each runs from the parser once its words are known. They fill in `word` and `settings`.
void add_subcommands(CLI::App& command, std::string& word, std::vector<std::string>& settings) {
  CLI::App* check = command.add_subcommand(
      "check", "Validate a case without a GPU, and say what a run would take");
  check->add_option("case", word, "The case file")->type_name("CASE.yaml")->required();
  add_set_option(*check, settings);
  check->callback(on_one_rank([&] { check_case(read_case(word, settings)); }));
  CLI::App* init = command.add_subcommand("init", "List the examples, or write one to start from");
  init->add_option("example", word, "The example's name")->type_name("EXAMPLE");
  init->callback(on_one_rank([&] { init_example(word); }));
  CLI::App* report =
      command.add_subcommand("report", "Write DIR/report.html, one page that shows a run");
  report->add_option("directory", word, "A run's results")->type_name("DIR")->required();
  report->callback(on_one_rank([&] { fmt::print("Wrote {}\n", write_report(word).string()); }));
  command.add_subcommand("keys", "Print every key of a case")->callback(on_one_rank([] {
    std::cout << key_reference();
  }));
  command.add_subcommand("schema", "Print a JSON Schema of cases, for editors")
      ->callback(on_one_rank([] { std::cout << json_schema(); }));
  command.require_subcommand(0, 1);
}

int run_command(int count, const char* const* arguments) {
  CLI::App command("Solves 3D heat conduction and diffusion, on the GPU if there is one.",
                   "fdsolve");
  RunOptions options;
  std::string case_file;
  std::string directory;
  std::string restart_file;
  std::string device;
  std::string wall_limit;
  command.add_option("case", case_file, "The case to run")->type_name("CASE.yaml");
  command.add_option("--output", directory, "Where results go; <case>.out by default")
      ->type_name("DIR");
  CLI::Option* restart = command.add_option("--restart", restart_file,
                                            "Go on from the newest sound checkpoint, or from FILE");
  restart->expected(0, 1)->type_name("[FILE]");
  command.add_flag("--overwrite", options.overwrites, "Replace earlier results")->excludes(restart);
  command.add_option("--device", device, "auto, cpu or cuda")->type_name("D");
  add_set_option(command, options.settings);
  command
      .add_option("--wall-limit", wall_limit, "Stop with a checkpoint after this long, as in 90min")
      ->type_name("TIME");
  command.add_flag("--quiet", options.is_quiet, "Print only errors and warnings");
  command.set_version_flag("--version", fmt::format("fdsolve {} ({} CUDA)", FDSOLVE_VERSION,
                                                    with_cuda ? "with" : "without"));
  std::string word;
  add_subcommands(command, word, options.settings);
  command.footer(
      "Exit status: 0 finished, 1 failed, 2 bad input, 3 stopped early with a checkpoint.");
  command.allow_extras();
  try {
    command.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return (ranks::is_first() ? command.exit(error) : error.get_exit_code()) == 0 ? finished
                                                                                  : bad_input;
  }
  refuse_extras(command);
  if (!command.get_subcommands().empty()) return finished;

  // In "--restart case.yaml" the option has taken the case for its file.
  if (case_file.empty()) case_file.swap(restart_file);
  if (case_file.empty())
    throw InputError(
        "give a case file, as in `fdsolve case.yaml`. `fdsolve init` writes one, and --help lists "
        "the options");
  options.case_file = case_file;
  if (!directory.empty()) options.directory = directory;
  options.restarts = restart->count() > 0;
  options.restart_file = restart_file;
  if (!device.empty()) options.settings.push_back("compute.device=" + device);
  if (!wall_limit.empty()) options.wall_limit = parse_wall_time(wall_limit, {"--wall-limit"});
  return run_case(options);
}

int report(const char* problem, ExitStatus status) {
  ranks::fail(fmt::format("error: {}\n", problem), status);
  return status;
}

}  // namespace
}  // namespace fdsolve

int main(int count, char** arguments) {
  try {
    fdsolve::ranks::start();
    const int status = fdsolve::run_command(count, arguments);
    fdsolve::ranks::finish();
    return status;
  } catch (const fdsolve::InputError& error) {
    return fdsolve::report(error.what(), fdsolve::bad_input);
  } catch (const std::bad_alloc&) {
    return fdsolve::report("the case does not fit in memory", fdsolve::bad_input);
  } catch (const std::exception& error) {
    return fdsolve::report(error.what(), fdsolve::failed);
  }
}
