#pragma once

#include <string>

namespace fdsolve {

/// Writes an example and the files that it reads into the working directory. Without a name, lists
/// the examples.
void init_example(const std::string& name);

}  // namespace fdsolve
