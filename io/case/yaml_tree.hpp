#pragma once

#include <memory>
#include <string>
#include <vector>

namespace fdsolve {

/// A YAML document with its aliases and merges resolved, and every scalar still text.
struct YamlNode {
  enum class Form : std::uint8_t { empty, scalar, list, map };
  using Pointer = std::shared_ptr<const YamlNode>;

  struct Child {
    std::string key;    ///< Empty in a list.
    std::string place;  ///< Of the key.
    Pointer node;
  };

  Form form = Form::empty;
  std::string place;  ///< "file:line"
  std::string text;
  std::vector<Child> children;
  std::size_t expanded_size = 1;  ///< With every alias written out.
  int height = 0;
};

/// Refuses repeated keys, and documents that are too deep or too large once expanded. Places are
/// `source`, with the line if `has_lines`.
YamlNode::Pointer parse_yaml(const std::string& text, const std::string& source,
                             bool has_lines = true);

/// A copy of `root` with an assignment such as "solve.end=10" or "boundaries[0].fixed=20" made.
YamlNode::Pointer with_setting(const YamlNode::Pointer& root, const std::string& assignment);

}  // namespace fdsolve
