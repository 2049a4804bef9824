#include "io/case/key_documents.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "io/case/keys.hpp"

namespace fdsolve {
namespace {

using Json = nlohmann::ordered_json;
using enum Key::Form;

Json reference(std::string_view group) {
  return {{"$ref", fmt::format("#/definitions/{}", group)}};
}
Json any_of(const Json& first, const Json& second) {
  return {{"anyOf", Json::array({first, second})}};
}
Json list_of(const Json& item) { return {{"type", "array"}, {"items", item}}; }
Json one_or_list(const Json& item) { return any_of(item, list_of(item)); }
Json map_of(const Json& item) { return {{"type", "object"}, {"additionalProperties", item}}; }

Json schema_of(const Key& key) {
  Json scalar{{"type", Json::array({"number", "string"})}};
  switch (key.form) {
      // clang-format off
    case quantities: case texts: return one_or_list(scalar);
    case value: return one_or_list(any_of(scalar, reference("table")));
    case rows: return list_of(list_of(scalar));
    case word: return {{"enum", words_of(key)}};
    case words: return one_or_list({{"enum", words_of(key)}});
    case labels: return {{"type", "object"}};
    case group: return {{"allOf", Json::array({reference(key.detail)})}};
    case either: case image: return one_or_list(any_of(scalar, reference(key.detail)));
    case list: return one_or_list(reference(key.detail));
    case named: return map_of(reference(key.detail));
    case points: return map_of(list_of(scalar));
    default: return scalar;
      // clang-format on
  }
}

std::string form_text(const Key& key) {
  std::string link = fmt::format("[{0}](#{0})", key.detail);
  switch (key.form) {
      // clang-format off
    case word: case words: return fmt::format("`{}`", fmt::join(words_of(key), "`, `"));
    case value: return "value or [table](#table)";
    case group: return link;
    case either: case image: return "value or " + link;
    case list: return "list of " + link;
    case named: return "names to " + link;
    default: return "";
      // clang-format on
  }
}

}  // namespace

std::string json_schema() {
  Json root{{"$schema", "http://json-schema.org/draft-07/schema#"},
            {"title", "An fdsolve case"},
            {"allOf", Json::array({reference("case")})}};
  for (const KeyGroup& one : key_groups()) {
    Json& definition = root["definitions"][one.name];
    definition = {{"type", Json::array({"object", "null"})}, {"additionalProperties", false}};
    for (const Key& key : one.keys) {
      Json property = schema_of(key);
      property["description"] = key.meaning;
      definition["properties"][key.name] = property;
    }
  }
  return root.dump(1) + '\n';
}

std::string key_reference() {
  std::string page = "# Keys\n\nEvery key of a [case](case.md). `fdsolve keys` prints this page.\n";
  for (const KeyGroup& one : key_groups()) {
    page += fmt::format("\n## {}\n\n| Key | Takes | Meaning | Default |\n|---|---|---|---|\n",
                        one.name);
    for (const Key& key : one.keys) {
      const bool has_default = key.fallback != nullptr && key.fallback != std::string_view("{}");
      page += fmt::format("| `{}` | {} | {} | {} |\n", key.name, form_text(key), key.meaning,
                          has_default ? fmt::format("`{}`", key.fallback) : "");
    }
  }
  return page;
}

}  // namespace fdsolve
