#include "io/case/resolve.hpp"

#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <functional>

#include "io/case/keys.hpp"

namespace fdsolve {
namespace {

using Pointer = YamlNode::Pointer;
using Form = YamlNode::Form;

Pointer find(const YamlNode& map, std::string_view key) {
  const auto found = std::ranges::find(map.children, key, &YamlNode::Child::key);
  return found != map.children.end() ? found->node : nullptr;
}

/// Copies a case, with a chance to change each map that is of a group of keys.
class Rewriter {
 public:
  using Change = std::function<void(YamlNode& map, const KeyGroup& group)>;

  explicit Rewriter(Change change) : change_(std::move(change)) {}

  Pointer of_group(const Pointer& node, const KeyGroup& group) const {
    if (node->form == Form::scalar) return node;
    auto copy = std::make_shared<YamlNode>(*node);
    if (node->form == Form::list) {
      for (YamlNode::Child& item : copy->children) item.node = of_group(item.node, group);
      return copy;
    }
    change_(*copy, group);
    for (YamlNode::Child& child : copy->children) {
      const auto key = std::ranges::find(group.keys, child.key, &Key::name);
      if (key != group.keys.end()) child.node = of_key(child.node, *key);
    }
    return copy;
  }

 private:
  Pointer of_key(const Pointer& node, const Key& key) const {
    if (key.form == Key::Form::value) return of_group(node, key_group("table"));
    if (key.form < Key::Form::group || key.form == Key::Form::points) return node;
    if (key.form != Key::Form::named) return of_group(node, key_group(key.detail));
    auto copy = std::make_shared<YamlNode>(*node);
    for (YamlNode::Child& child : copy->children)
      child.node = of_group(child.node, key_group(key.detail));
    return copy;
  }

  Change change_;
};

void emit(YAML::Emitter& out, const YamlNode& node) {
  if (node.form == Form::scalar) {
    out << node.text;
    return;
  }
  const bool is_map = node.form == Form::map;
  if (std::ranges::all_of(node.children,
                          [](const auto& child) { return child.node->children.empty(); }))
    out << YAML::Flow;
  if (node.form == Form::empty) {
    out << YAML::Null;
    return;
  }
  out << (is_map ? YAML::BeginMap : YAML::BeginSeq);
  for (const YamlNode::Child& child : node.children) {
    if (is_map) out << YAML::Key << child.key << YAML::Value;
    emit(out, *child.node);
  }
  out << (is_map ? YAML::EndMap : YAML::EndSeq);
}

}  // namespace

Pointer with_defaults(const Pointer& root) {
  const Rewriter rewriter([](YamlNode& map, const KeyGroup& group) {
    for (const Key& key : group.keys) {
      if (key.fallback == nullptr || find(map, key.name)) continue;
      Pointer value = parse_yaml(key.fallback, map.place, false);
      if (value->form == Form::map && !value->children.empty())
        value = find(*value, find(map, "type")->text);
      if (!value) continue;
      map.form = Form::map;
      map.children.push_back({key.name, map.place, value});
    }
  });
  return rewriter.of_group(root, key_groups().front());
}

std::string portable_text(const Pointer& root, const std::filesystem::path& folder) {
  const Rewriter rewriter([&](YamlNode& map, const KeyGroup& group) {
    for (YamlNode::Child& child : map.children) {
      const auto key = std::ranges::find(group.keys, child.key, &Key::name);
      if (key == group.keys.end() || child.node->form != Form::scalar ||
          (key->form != Key::Form::path && key->form != Key::Form::image))
        continue;
      auto path = std::make_shared<YamlNode>(*child.node);
      path->text = std::filesystem::absolute(folder / path->text);
      child.node = path;
    }
  });
  YAML::Emitter out;
  emit(out, *rewriter.of_group(root, key_groups().front()));
  return std::string(out.c_str()) + '\n';
}

}  // namespace fdsolve
