#pragma once

#include <string>

namespace fdsolve {

/// For editors. It knows the keys and their forms; `fdsolve check` knows the rest.
std::string json_schema();

/// The manual's page of keys, in Markdown.
std::string key_reference();

}  // namespace fdsolve
