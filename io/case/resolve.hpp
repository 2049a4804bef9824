#pragma once

#include <filesystem>

#include "io/case/yaml_tree.hpp"

namespace fdsolve {

/// The case with every default of the key table filled in.
YamlNode::Pointer with_defaults(const YamlNode::Pointer& root);

/// A case as YAML that runs from any folder. Its paths counted from `folder`.
std::string portable_text(const YamlNode::Pointer& root, const std::filesystem::path& folder);

}  // namespace fdsolve
