#pragma once

#include <string>

#include "solver/model/value.hpp"

namespace fdsolve {

/// In `text`, x, y and z are in units of `metres` and t in units of `seconds`.
Expression parse_expression(const std::string& text, double metres, double seconds,
                            const Origin& origin);

}  // namespace fdsolve
