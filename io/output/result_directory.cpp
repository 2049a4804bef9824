#include "io/output/result_directory.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <sstream>
#include <utility>

#include "solver/model/input_error.hpp"
#include "solver/parallel/ranks.hpp"

namespace fdsolve {
namespace {

namespace fs = std::filesystem;

constexpr const char* list_name = ".fdsolve-files";
constexpr char removed_mark = '-';

/// One name for all files of a kind, so that a killed run leaves few behind.
std::string draft_of(const fs::path& file) {
  return ".unfinished-" + file.extension().string().substr(1);
}

std::string system_cause() { return std::generic_category().message(errno); }

void write_text(const fs::path& path, const std::string& text, std::ios::openmode mode) {
  std::ofstream file(path, std::ios::binary | mode);
  file << text;
  file.close();
  if (!file) throw std::runtime_error(system_cause());
}

void synchronize_path(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  const int failure = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  // Some file systems cannot do this for a directory.
  if (failure != 0 && failure != EINVAL)
    throw std::runtime_error(std::generic_category().message(failure));
}

template <class Work>
void naming_file(const fs::path& path, const Work& work) {
  try {
    work();
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot write '{}': {}", path.string(), error.what()));
  }
}

}  // namespace

ResultDirectory::ResultDirectory(fs::path path, const std::vector<fs::path>& inputs)
    : path_(std::move(path)) {
  if (ranks::is_first()) take_over(inputs);
  ranks::wait_for_all();
}

void ResultDirectory::take_over(const std::vector<fs::path>& inputs) {
  const Origin origin{path_.string()};
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) origin.refuse("cannot make the output directory: {}", error.message());
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0 || access(path_.c_str(), W_OK) != 0)
    origin.refuse("cannot write to the output directory: {}", system_cause());
  // Some cluster file systems have no locks, and say so with another error.
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    origin.refuse("another fdsolve is running in this directory");
  for (const fs::path& input : inputs) inputs_.insert(fs::weakly_canonical(input, error));
  std::ifstream list(path_ / list_name);
  for (std::string name; std::getline(list, name);) {
    if (name.starts_with(removed_mark)) {
      ours_.erase(name.substr(1));
      continue;
    }
    const fs::path normal = fs::path(name).lexically_normal();
    if (!name.empty() && normal.is_relative() && *normal.begin() != "..") ours_.insert(name);
  }
}

ResultDirectory::~ResultDirectory() { close(lock_); }

std::vector<std::string> ResultDirectory::files(const std::string& prefix) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> found;
  for (auto name = ours_.lower_bound(prefix); name != ours_.end() && name->starts_with(prefix);
       ++name) {
    if (fs::is_regular_file(path_ / *name)) found.push_back(*name);
  }
  return found;
}

void ResultDirectory::require_writable(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const fs::path file = path_ / name;
  if (!ranks::is_first() || !fs::exists(fs::symlink_status(file))) return;
  const Origin origin{file.string()};
  if (inputs_.contains(fs::weakly_canonical(file)))
    origin.refuse("the case reads this file; choose another output directory");
  if (!ours_.contains(name))
    origin.refuse(
        "fdsolve did not write this file, and will not replace it; choose another output "
        "directory");
}

void ResultDirectory::claim(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (!claimed_.contains(name)) require_writable(name);
  if (ours_.insert(name).second) write_text(path_ / list_name, "\n" + name, std::ios::app);
  claimed_.insert(name);
  unsynchronized_.insert({name, list_name});
}

void ResultDirectory::synchronize_files() {
  std::unique_lock lock(mutex_);
  const std::set<std::string> names = std::exchange(unsynchronized_, {});
  lock.unlock();
  std::set<fs::path> folders;
  for (const std::string& name : names) {
    synchronize_path(path_ / name);
    folders.insert((path_ / name).parent_path());
  }
  for (const fs::path& folder : folders) synchronize_path(folder);
}

void ResultDirectory::replace(const std::string& name,
                              const std::function<void(const fs::path&)>& write, bool is_durable) {
  if (!ranks::is_first()) return;
  const fs::path file = path_ / name;
  const std::string draft = draft_of(file);
  naming_file(file, [&] {
    claim(draft);
    claim(name);
    fs::create_directories(file.parent_path());
    try {
      write(path_ / draft);
      if (is_durable) synchronize_files();
    } catch (...) {
      std::error_code ignored;
      fs::remove(path_ / draft, ignored);
      throw;
    }
    fs::rename(path_ / draft, file);
    if (is_durable) synchronize_path(file.parent_path());
  });
}

void ResultDirectory::replace_together(const std::string& name,
                                       const std::function<void(const fs::path&)>& write) {
  const auto take_part = [&](const fs::path& draft) {
    ranks::wait_for_all();
    write(draft);
    if (!ranks::is_first()) {
      synchronize_path(draft);
      synchronize_files();
    }
    ranks::wait_for_all();
  };
  if (ranks::is_first()) return replace(name, take_part, true);
  naming_file(path_ / name, [&] { take_part(path_ / draft_of(name)); });
}

void ResultDirectory::reserve_together(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (!ranks::is_first()) break;
    naming_file(path_ / name, [&] {
      claim(name);
      fs::create_directories((path_ / name).parent_path());
    });
  }
  ranks::wait_for_all();
}

void ResultDirectory::write_reserved(const std::string& name,
                                     const std::function<void(const fs::path&)>& write) {
  naming_file(path_ / name, [&] { write(path_ / name); });
  const std::scoped_lock lock(mutex_);
  unsynchronized_.insert(name);
}

void ResultDirectory::replace_text(const std::string& name, const std::string& text) {
  replace(name, [&](const fs::path& draft) { write_text(draft, text, std::ios::trunc); });
}

void ResultDirectory::append(const std::string& name, const std::string& text) {
  if (!ranks::is_first()) return;
  naming_file(path_ / name, [&] {
    claim(name);
    write_text(path_ / name, text, std::ios::app);
  });
}

void ResultDirectory::replace_end(const std::string& name, std::size_t bytes,
                                  const std::string& text) {
  if (!ranks::is_first()) return;
  naming_file(path_ / name, [&] {
    claim(name);
    std::fstream file(path_ / name, std::ios::binary | std::ios::in | std::ios::out);
    if (!(file.seekp(-static_cast<std::streamoff>(bytes), std::ios::end) << text << std::flush))
      throw std::runtime_error(system_cause());
  });
}

void ResultDirectory::remove(const std::string& name) {
  if (!ranks::is_first()) return;
  const std::scoped_lock lock(mutex_);
  require_writable(name);
  fs::remove(path_ / name);
  // A file that turns up under this name later is someone else's.
  claimed_.erase(name);
  if (ours_.erase(name) > 0)
    naming_file(path_ / list_name, [&] {
      write_text(path_ / list_name, fmt::format("\n{}{}", removed_mark, name), std::ios::app);
    });
}

std::string ResultDirectory::read(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  std::ostringstream text;
  if (ours_.contains(name)) text << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace fdsolve
