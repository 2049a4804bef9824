#include "io/case/entry.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <regex>

#include "io/input/text.hpp"

namespace fdsolve {

Entry Entry::child(std::size_t position) const {
  const YamlNode::Child& found = node_->children[position];
  Entry entry(found.node);
  entry.place_ = found.place;
  entry.key_ = found.key;
  entry.path_ = is_list() ? fmt::format("{}[{}]", path_, position)
                          : path_ + (path_.empty() ? "" : ".") + found.key;
  return entry;
}

std::vector<Entry> Entry::children() const {
  std::vector<Entry> entries;
  entries.reserve(node_->children.size());
  for (std::size_t i = 0; i < node_->children.size(); ++i) entries.push_back(child(i));
  return entries;
}

const Entry& Entry::allow(const Words& keys) const {
  if (!is_map() && node_->form != YamlNode::Form::empty)
    refuse("this takes keys, such as {}", fmt::join(keys, ", "));
  for (const Entry& member : children()) {
    if (std::ranges::find(keys, member.key_) != keys.end()) continue;
    std::string_view key = member.key_;
    if (member.node_->form == YamlNode::Form::empty && take_number(key)) {
      refuse("a comma cuts a number in two before '{}'. Write decimals with a point", member.key_);
    }
    if (key.find(':') != std::string_view::npos) member.refuse("a colon needs a space after it");
    Origin{member.place_ + (path_.empty() ? "" : ": " + path_)}.refuse_unknown("key", member.key_,
                                                                               keys);
  }
  return *this;
}

std::optional<Entry> Entry::find(const std::string& key) const {
  const auto found = std::ranges::find(node_->children, key, &YamlNode::Child::key);
  if (!is_map() || found == node_->children.end()) return std::nullopt;
  return child(found - node_->children.begin());
}

Entry Entry::operator[](const std::string& key) const {
  const std::optional<Entry> found = find(key);
  if (!found) refuse("the key '{}' is missing", key);
  return *found;
}

std::optional<Entry> Entry::one_of(const Words& keys) const {
  std::optional<Entry> chosen;
  for (const std::string& key : keys) {
    const std::optional<Entry> found = find(key);
    if (found && chosen) found->refuse("'{}' and '{}' cannot go together", chosen->key_, key);
    if (found) chosen = found;
  }
  return chosen;
}

std::vector<Entry> Entry::members() const {
  if (!is_map() && node_->form != YamlNode::Form::empty)
    refuse("this takes names with their values, as in {{name: value}}");
  return children();
}

std::vector<Entry> Entry::items() const {
  return is_list() || node_->form == YamlNode::Form::empty ? children() : std::vector{*this};
}

std::vector<Entry> Entry::items(std::size_t count, const char* what) const {
  if (!is_list() || node_->children.size() != count) {
    refuse("this takes {}{}", what,
           node_->children.size() > count ? ". Write decimals with a point" : "");
  }
  return children();
}

std::array<Entry, 3> Entry::per_axis() const {
  if (!is_list()) return {*this, *this, *this};
  const std::vector<Entry> three = items(3, "one value, or three: for x, y and z");
  return {three[0], three[1], three[2]};
}

std::string Entry::text() const {
  if (node_->form == YamlNode::Form::empty) refuse("the value is missing");
  if (node_->form != YamlNode::Form::scalar) refuse("this takes a single value");
  return node_->text;
}

int Entry::choice(const char* what, const Words& words) const {
  const auto found = std::ranges::find(words, text());
  if (found == words.end()) origin().refuse_unknown(what, text(), words);
  return static_cast<int>(found - words.begin());
}

Index Entry::whole_number(Index least, Index most) const {
  const std::optional<double> number = parse_number(text());
  if (!number || *number != std::floor(*number) || *number < static_cast<double>(least) ||
      *number > static_cast<double>(most)) {
    refuse("'{}' is not a whole number from {} to {}", text(), least, most);
  }
  return static_cast<Index>(*number);
}

std::string checked_name(const std::string& name, const Origin& origin) {
  constexpr std::size_t longest = 200;
  if (name.empty() || name.size() > longest)
    origin.refuse("a name has 1 to {} characters", longest);
  if (std::ranges::any_of(name, [](unsigned char letter) { return std::iscntrl(letter) != 0; })) {
    origin.refuse("a name cannot hold control characters");
  }
  // Some spreadsheets start a cell after a semicolon, whatever the quotes.
  static const std::regex formula("(^|;) *[-=+@]");
  if (std::regex_search(name, formula)) {
    origin.refuse("the name '{}' would be a formula in a spreadsheet; start it with a letter",
                  name);
  }
  require_utf8(name, origin);
  return name;
}

}  // namespace fdsolve
