#include <cstdlib>

namespace {

// GCC's OpenMP threads spin for milliseconds before they sleep. Where another program wants the
// cores, that made small runs 25 times slower. The library reads this setting as it is loaded, so
// it is linked statically, and this runs first.
[[gnu::constructor(101)]] void shorten_spinning() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread.
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) setenv("GOMP_SPINCOUNT", "1000", 0);
}

}  // namespace
