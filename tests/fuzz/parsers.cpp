// For libFuzzer: feeds its bytes to the parser that FDSOLVE_FUZZ names. A refusal is a right
// answer; any other exception, a sanitizer's finding or a hang is a fault.

#include <unistd.h>

#include <fstream>
#include <functional>
#include <map>

#include "io/case/read_case.hpp"
#include "io/input/data_files.hpp"
#include "io/input/images.hpp"

namespace fdsolve {
namespace {

namespace fs = std::filesystem;

fs::path saved(const std::string& bytes, const char* ending) {
  fs::path path = fs::temp_directory_path() / fmt::format("fuzz-{}{}", getpid(), ending);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

void read_as_value(const std::string& text) {
  const std::string start =
      "{grid: {cells: 2, size: 1}, solve: {end: 1}, initial: 0, materials: {m: {diffusivity: 1}}}";
  parse_case(start, "case.yaml", {"boundaries=[{faces: all, fixed: '" + text + "'}]"});
}

void read_as_floorplan(const std::string& text) {
  const std::size_t middle = std::min(text.find('\f'), text.size());
  read_floorplan(saved(text.substr(0, middle), ".flp"),
                 saved(text.substr(std::min(middle + 1, text.size())), ".ptrace"), {});
}

const std::map<std::string, std::function<void(const std::string&)>> parsers{
    {"case", [](const std::string& text) { parse_case(text, "case.yaml"); }},
    {"value", read_as_value},
    {"table", [](const std::string& text) { read_table_file(saved(text, ".csv"), {}); }},
    {"floorplan", read_as_floorplan},
    {"path", [](const std::string& text) { read_scan_path(saved(text, ".txt"), {}, {}); }},
    {"stl", [](const std::string& bytes) { read_stl(saved(bytes, ".stl"), 1, {}); }},
    {"npy", [](const std::string& bytes) { read_image({{}, saved(bytes, ".npy")}); }},
    {"tiff", [](const std::string& bytes) { read_image({{}, saved(bytes, "-scan.tif")}); }},
};

}  // namespace
}  // namespace fdsolve

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto& parse = fdsolve::parsers.at(std::getenv("FDSOLVE_FUZZ"));
  try {
    parse({data, size});
  } catch (const fdsolve::InputError&) {
    return 0;
  }
  return 0;
}
