#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Every key of a case. The parser, the defaults, the JSON Schema and the manual's reference all
// come from this one table.

namespace fdsolve {

struct Key {
  enum class Form : std::uint8_t {
    text,
    quantity,    ///< A number, perhaps with a unit.
    quantities,  ///< One, or a list.
    value,       ///< A quantity, an expression or a table.
    rows,
    path,
    word,   ///< One of `detail`.
    words,  ///< One of `detail`, or a list of them.
    texts,
    labels,
    group,   ///< A map with the keys of the group `detail`.
    either,  ///< That, or a single value, or a list of either.
    list,    ///< Of such maps.
    named,   ///< A map from names to such maps.
    points,  ///< A map from names to points.
    image,   ///< A path, or a map with the keys of the group `detail`.
  };

  const char* name;
  Form form;
  const char* detail;  ///< A group's name, or words with spaces between them.
  const char* meaning;
  /// YAML. A map from the `type` beside the key to a value gives a default for each type.
  const char* fallback = nullptr;
};

struct KeyGroup {
  const char* name;
  std::vector<Key> keys;
};

/// The first is the case itself.
const std::vector<KeyGroup>& key_groups();
const KeyGroup& key_group(std::string_view name);

std::vector<std::string> keys_of(std::string_view group);
std::vector<std::string> words_of(const Key& key);

}  // namespace fdsolve
