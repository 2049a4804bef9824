#include "io/case/read_case.hpp"

#include "io/case/fingerprints.hpp"
#include "io/case/resolve.hpp"
#include "io/case/sections.hpp"
#include "io/input/text.hpp"

namespace fdsolve {
namespace {
constexpr std::size_t most_case_bytes = 2 << 20;
}

Case read_case(const std::filesystem::path& file, const std::vector<std::string>& settings) {
  return parse_case(read_file(file, most_case_bytes, {"the case"}), file, settings);
}

Case parse_case(const std::string& text, const std::filesystem::path& file,
                const std::vector<std::string>& settings) {
  YamlNode::Pointer tree = parse_yaml(text, file.string());
  if (tree->form == YamlNode::Form::empty) Origin{file.string()}.refuse("the case is empty");
  for (const std::string& setting : settings) tree = with_setting(tree, setting);
  tree = with_defaults(tree);
  const Entry root(tree);
  root.allow(keys_of("case"));

  CaseReader reader(root, file.parent_path());
  reader.spec.input_files.push_back(file);
  reader.spec.output.directory = file.stem().concat(".out");
  for (const auto read :
       {read_solve, read_compute, read_stated_cells, read_materials, read_geometry, read_contacts,
        read_initial, read_boundaries, read_sources, read_grid, read_output, read_checkpoint}) {
    read(reader);
  }
  reader.values.check_temperatures();
  reader.spec.fingerprints = take_fingerprints(reader.spec);
  reader.spec.resolved_text = portable_text(tree, file.parent_path());
  return std::move(reader.spec);
}

}  // namespace fdsolve
