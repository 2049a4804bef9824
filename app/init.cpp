#include "app/init.hpp"

#include <fstream>

#include "io/case/key_documents.hpp"
#include "io/embedded.hpp"
#include "io/input/text.hpp"

namespace fdsolve {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder = "cases/";
constexpr const char* schema_name = "fdsolve.schema.json";

std::map<std::string, std::string> examples() {
  std::map<std::string, std::string> found;
  for (const auto& [name, text] : embedded_files()) {
    if (name.starts_with(folder) && name.ends_with(".yaml")) found[fs::path(name).stem()] = text;
  }
  return found;
}

/// Without the lines that the tests read.
std::string for_users(std::string text) {
  for (std::size_t line = 0; (line = text.find("# expect ")) != std::string::npos;)
    text.erase(line, text.find('\n', line) + 1 - line);
  return text + fmt::format("# yaml-language-server: $schema={}\n", schema_name);
}

void write_new(const std::map<fs::path, std::string>& files) {
  for (const auto& [path, text] : files) {
    const Origin origin{path.string()};
    if (fs::exists(path) &&
        (fs::file_size(path) != text.size() || read_file(path, text.size(), origin) != text))
      origin.refuse(
          "this file is already here, and is left as it is. Move it, or use another folder");
  }
  for (const auto& [path, text] : files) {
    if (path.has_parent_path()) fs::create_directories(path.parent_path());
    if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
      throw std::runtime_error("cannot write " + path.string());
  }
}

}  // namespace

void init_example(const std::string& name) {
  const auto all = examples();
  if (name.empty()) {
    fmt::print("`fdsolve init NAME` writes one of these cases:\n");
    for (const auto& [known, text] : all)
      fmt::print("  {:<15} {}\n", known, text.substr(2, text.find('\n') - 2));
    return;
  }
  const std::string stem = fs::path(name).stem();
  if (!all.contains(stem)) {
    std::vector<std::string> names;
    for (const auto& example : all) names.push_back(example.first);
    Origin{"init"}.refuse_unknown("example", name, names);
  }
  std::map<fs::path, std::string> files{{stem + ".yaml", for_users(all.at(stem))}};
  if (!fs::exists(schema_name)) files[schema_name] = json_schema();
  for (const auto& [path, text] : embedded_files()) {
    const std::string local = path.substr(folder.size());
    if (path.starts_with("cases/data/") && all.at(stem).find(local) != std::string::npos)
      files[local] = text;
  }
  write_new(files);
  fmt::print(
      "Wrote {0}.yaml. Next:\n  fdsolve check {0}.yaml\n  fdsolve {0}.yaml\n  fdsolve report "
      "{0}.out\n",
      stem);
}

}  // namespace fdsolve
