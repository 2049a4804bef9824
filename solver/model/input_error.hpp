#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace fdsolve {

/// Something that the user can mend: exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Where an input came from, such as "case.yaml:12: geometry[1].box".
struct Origin {
  std::string text;

  template <class... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> problem,
                           Arguments&&... arguments) const {
    throw InputError(text + ": " + fmt::format(problem, std::forward<Arguments>(arguments)...));
  }

  /// Lists the `valid` words, nearest first. `what` is "key", "material" and so on.
  [[noreturn]] void refuse_unknown(std::string_view what, std::string_view word,
                                   std::vector<std::string> valid) const;
};

}  // namespace fdsolve
