#include "kernels/cpu/runtime.hpp"

#include <omp.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <new>
#include <stdexcept>

#include "kernels/cpu/isa.hpp"

namespace fdsolve::cpu {

std::string describe() {
  constexpr std::array names{"SSE2", "AVX2", "AVX-512"};
  const int threads = omp_get_max_threads();
  return std::to_string(threads) + (threads == 1 ? " CPU thread, " : " CPU threads, ") +
         names.at(static_cast<int>(best_isa()));
}

namespace {

constexpr std::size_t page_bytes = 4096;

/// Containers and batch systems set theirs on a control group of the process, or on one above it.
std::size_t group_limit() {
  std::size_t least = std::numeric_limits<std::size_t>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version_1 = line.find(":memory:") != std::string::npos;
    if (!is_version_1 && !line.starts_with("0::")) continue;
    std::filesystem::path folder = is_version_1 ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
    for (const auto& name : std::filesystem::path(line.substr(line.find('/')))) {
      folder /= name.relative_path();
      std::size_t limit = 0;
      if (std::ifstream(folder / (is_version_1 ? "memory.limit_in_bytes" : "memory.max")) >> limit)
        least = std::min(least, limit);
    }
  }
  return least;
}

/// From one of the kernel's lists of sizes.
std::size_t listed_bytes(const char* file, const std::string& name) {
  std::ifstream list(file);
  std::size_t kibibytes = 0;
  for (std::string word; list >> word;) {
    if (word == name && list >> kibibytes) return kibibytes * 1024;
  }
  throw std::runtime_error(std::string("cannot read ") + file);
}

std::size_t within_limits(std::size_t bytes) {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min<std::size_t>({bytes, group_limit(), address_space.rlim_cur});
}

}  // namespace

std::string memory_name() { return "host"; }
std::size_t free_bytes() { return within_limits(listed_bytes("/proc/meminfo", "MemAvailable:")); }
std::size_t total_bytes() { return within_limits(listed_bytes("/proc/meminfo", "MemTotal:")); }

// getrusage would count the memory of the program that started this one.
std::size_t peak_bytes() { return listed_bytes("/proc/self/status", "VmHWM:"); }

void synchronize() {}

// Fresh pages are zero, and land near the thread that first writes them. Arrays start at different
// places in a page, or the same cell of all of them would contend for one set of the cache.
void* allocate(std::size_t bytes) {
  static std::atomic<std::size_t> turn;
  const std::size_t shift = turn++ * 11 * 64 % page_bytes;
  void* memory = mmap(nullptr, bytes + shift, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  if (bytes >= 4 << 20) madvise(memory, bytes, MADV_HUGEPAGE);
  return static_cast<std::byte*>(memory) + shift;
}

void release(void* memory, std::size_t bytes) {
  const std::size_t shift = reinterpret_cast<std::uintptr_t>(memory) % page_bytes;
  munmap(static_cast<std::byte*>(memory) - shift, bytes + shift);
}

void set_bytes(void* memory, int value, std::size_t bytes) { std::memset(memory, value, bytes); }

void copy_bytes(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

}  // namespace fdsolve::cpu
