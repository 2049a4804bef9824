#pragma once

#include <optional>

#include "io/case/yaml_tree.hpp"
#include "kernels/core/box.hpp"
#include "solver/model/input_error.hpp"

namespace fdsolve {

/// A value in the case file that knows its file, line and key, and so can refuse itself.
class Entry {
 public:
  using Words = std::vector<std::string>;

  explicit Entry(YamlNode::Pointer root) : node_(std::move(root)), place_(node_->place) {}

  Origin origin() const { return {path_.empty() ? place_ : place_ + ": " + path_}; }

  template <class... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> problem,
                           Arguments&&... arguments) const {
    origin().refuse(problem, std::forward<Arguments>(arguments)...);
  }

  const YamlNode& node() const { return *node_; }
  const std::string& key() const { return key_; }
  bool is_map() const { return node_->form == YamlNode::Form::map; }
  bool is_list() const { return node_->form == YamlNode::Form::list; }
  bool is_word(std::string_view word) const {
    return node_->form == YamlNode::Form::scalar && node_->text == word;
  }

  /// Refuses anything but a map with none but these keys.
  const Entry& allow(const Words& keys) const;

  bool has(const std::string& key) const { return find(key).has_value(); }
  std::optional<Entry> find(const std::string& key) const;
  Entry operator[](const std::string& key) const;

  /// The entry for whichever of `keys` is there. Refuses two.
  std::optional<Entry> one_of(const Words& keys) const;

  /// The entries of a map, in order.
  std::vector<Entry> members() const;

  /// The entries of a list. Anything else stands for a list of itself.
  std::vector<Entry> items() const;
  std::vector<Entry> items(std::size_t count, const char* what) const;

  /// One value for all three axes, or three.
  std::array<Entry, 3> per_axis() const;

  std::string text() const;

  /// The position of the text among `words`.
  int choice(const char* what, const Words& words) const;

  Index whole_number(Index least, Index most) const;

 private:
  std::vector<Entry> children() const;
  Entry child(std::size_t position) const;

  YamlNode::Pointer node_;
  std::string place_;
  std::string path_;
  std::string key_;
};

/// Refuses text that cannot stand in a column's header, an XML attribute or a file's name.
std::string checked_name(const std::string& name, const Origin& origin);

}  // namespace fdsolve
