#include "io/case/yaml_tree.hpp"

#include <yaml-cpp/anchor.h>
#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <sstream>

#include "io/input/text.hpp"

namespace fdsolve {
namespace {

using Form = YamlNode::Form;

constexpr int most_depth = 32;
constexpr std::size_t most_nodes = 1'000'000;

/// Builds the tree from the parser's events, where nothing has been converted or dropped yet.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string source, bool has_lines)
      : source_(std::move(source)), has_lines_(has_lines) {}

  std::string place(const YAML::Mark& mark) const {
    return has_lines_ ? fmt::format("{}:{}", source_, mark.line + 1) : source_;
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({Form::empty, place(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    require_utf8(text, {place(mark)});
    add({Form::scalar, place(mark), text, {}, 1 + text.size() / 64}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor))
      Origin{place(mark)}.refuse("an alias cannot be inside its own anchor");
    attach(anchors_.at(anchor));
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Form::list, mark, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Form::map, mark, anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  YamlNode::Pointer root;

 private:
  struct OpenNode {
    YamlNode node;
    YAML::anchor_t anchor;
    YamlNode::Pointer key;  ///< Still without its value.
    std::set<std::string> keys;
    YamlNode::Pointer merged;
  };

  void open(Form form, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() >= most_depth)
      Origin{place(mark)}.refuse("it is nested more than {} deep", most_depth);
    open_.push_back({{form, place(mark)}, anchor, {}, {}, {}});
  }

  void close() {
    OpenNode done = std::move(open_.back());
    open_.pop_back();
    if (done.merged && done.merged->form == Form::list) {
      for (const YamlNode::Child& source : done.merged->children) merge(*source.node, done);
    } else if (done.merged) {
      merge(*done.merged, done);
    }
    add(std::move(done.node), done.anchor);
  }

  static void merge(const YamlNode& source, OpenNode& into) {
    if (source.form != Form::map)
      Origin{source.place}.refuse("`<<` merges a map, or a list of maps");
    for (const YamlNode::Child& child : source.children) {
      if (into.keys.insert(child.key).second) into.node.children.push_back(child);
    }
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    const auto shared = std::make_shared<const YamlNode>(std::move(node));
    if (anchor != YAML::NullAnchor) anchors_[anchor] = shared;
    attach(shared);
  }

  void attach(const YamlNode::Pointer& node) {
    if (open_.empty()) {
      root = node;
      return;
    }
    OpenNode& parent = open_.back();
    parent.node.expanded_size += node->expanded_size;
    parent.node.height = std::max(parent.node.height, node->height + 1);
    if (parent.node.expanded_size > most_nodes || parent.node.height > most_depth) {
      Origin{parent.node.place}.refuse(
          "with its aliases written out this has more than {} values or {} levels", most_nodes,
          most_depth);
    }
    if (parent.node.form == Form::list) {
      parent.node.children.push_back({"", node->place, node});
    } else if (!parent.key) {
      if (node->form != Form::scalar)
        Origin{node->place}.refuse("a key must be a word or a number");
      if (!parent.keys.insert(node->text).second)
        Origin{node->place}.refuse("the key '{}' is repeated", node->text);
      parent.key = node;
    } else if (const auto key = std::move(parent.key); key->text == "<<") {
      parent.merged = node;
    } else {
      parent.node.children.push_back({key->text, key->place, node});
    }
  }

  std::string source_;
  bool has_lines_;
  std::vector<OpenNode> open_;
  std::map<YAML::anchor_t, YamlNode::Pointer> anchors_;
};

/// The parser reads far ahead into open brackets before it reports the first. Those in comments and
/// quotes count here too, hence the wide margin.
void refuse_endless_brackets(const std::string& text, const std::string& source) {
  int open = 0;
  for (const char letter : text) {
    open += letter == '[' || letter == '{' ? 1 : letter == ']' || letter == '}' ? -1 : 0;
    open = std::max(open, 0);
    if (open > 1000 * most_depth)
      Origin{source}.refuse("it is nested more than {} deep", most_depth);
  }
}

YamlNode::Pointer assign(const YamlNode& node, std::span<const std::string> path,
                         const YamlNode::Pointer& value) {
  const Origin origin{value->place};
  const std::string& key = path.front();
  YamlNode copy = node;
  auto child = std::ranges::find(copy.children, key, &YamlNode::Child::key);
  if (node.form == Form::list) {
    const std::optional<double> index = parse_number(key);
    if (!index || *index < 0 || *index >= static_cast<double>(copy.children.size())) {
      origin.refuse("'{}' is no position in a list of {}, counted from 0", key,
                    copy.children.size());
    }
    child = copy.children.begin() + static_cast<std::ptrdiff_t>(*index);
  } else if (child == copy.children.end()) {
    copy.form = Form::map;
    child = copy.children.insert(
        child, {key, origin.text, std::make_shared<YamlNode>(YamlNode{Form::empty, origin.text})});
  }
  child->place = path.size() == 1 ? origin.text : child->place;
  child->node = path.size() == 1 ? value : assign(*child->node, path.subspan(1), value);
  // An empty value takes the key away.
  if (child->node->form == Form::empty) copy.children.erase(child);
  return std::make_shared<const YamlNode>(std::move(copy));
}

}  // namespace

YamlNode::Pointer parse_yaml(const std::string& text, const std::string& source, bool has_lines) {
  refuse_endless_brackets(text, source);
  std::istringstream stream(text);
  TreeBuilder builder(source, has_lines);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    const YamlNode::Pointer root =
        builder.root ? builder.root : std::make_shared<YamlNode>(YamlNode{Form::empty, source});
    if (parser.HandleNextDocument(builder) && builder.root->form != Form::empty) {
      Origin{builder.root->place}.refuse("there is more here after the end of the first document");
    }
    return root;
  } catch (const YAML::Exception& error) {
    const bool has_tab = text.find("\n\t") != std::string::npos;
    Origin{builder.place(error.mark)}.refuse("not valid YAML: {}{}", error.msg,
                                             has_tab ? ". Indent with spaces, not tabs" : "");
  }
}

YamlNode::Pointer with_setting(const YamlNode::Pointer& root, const std::string& assignment) {
  const Origin origin{"--set " + assignment};
  const std::size_t equals = assignment.find('=');
  std::vector<std::string> path;
  std::istringstream keys(replaced(replaced(assignment.substr(0, equals), "[", "."), "]", ""));
  for (std::string key; std::getline(keys, key, '.');) path.emplace_back(trimmed(key));
  if (equals == std::string::npos || path.empty() || path.size() > most_depth)
    origin.refuse("write key.path=VALUE");
  return assign(*root, path, parse_yaml(assignment.substr(equals + 1), origin.text, false));
}

}  // namespace fdsolve
