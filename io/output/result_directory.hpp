#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <set>
#include <vector>

namespace fdsolve {

/// A run's directory, locked while this lives. It keeps a list of the files that fdsolve wrote,
/// and changes no other. Names are relative to it. Any thread may use it.
///
/// The first rank keeps it. On the others it seems empty, and changes nothing but through the calls
/// that say "together".
class ResultDirectory {
 public:
  /// All ranks together. Makes the directory if need be. `inputs` are files that must not be
  /// touched in any case.
  ResultDirectory(std::filesystem::path path, const std::vector<std::filesystem::path>& inputs);
  ResultDirectory(const ResultDirectory&) = delete;
  ResultDirectory& operator=(const ResultDirectory&) = delete;
  ~ResultDirectory();

  const std::filesystem::path& path() const { return path_; }

  /// Our files that exist and whose names start with `prefix`, in order.
  std::vector<std::string> files(const std::string& prefix = "") const;

  /// Refuses a name that is someone else's file, or one that the case reads.
  void require_writable(const std::string& name) const;

  /// Has `write` make the file under another name, and then renames it into place. If `is_durable`,
  /// it and all files before it are on the disk by then.
  void replace(const std::string& name,
               const std::function<void(const std::filesystem::path&)>& write,
               bool is_durable = false);
  /// The same for a durable file that all ranks `write` together.
  void replace_together(const std::string& name,
                        const std::function<void(const std::filesystem::path&)>& write);

  /// All ranks together. Each may then write some of these files with `write_reserved`.
  void reserve_together(const std::vector<std::string>& names);
  void write_reserved(const std::string& name,
                      const std::function<void(const std::filesystem::path&)>& write);

  void replace_text(const std::string& name, const std::string& text);
  void append(const std::string& name, const std::string& text);

  /// Writes `text` over the last `bytes` of a file, and beyond them.
  void replace_end(const std::string& name, std::size_t bytes, const std::string& text);

  void remove(const std::string& name);

  /// Empty unless it is one of our files.
  std::string read(const std::string& name) const;

 private:
  void take_over(const std::vector<std::filesystem::path>& inputs);
  void claim(const std::string& name);
  void synchronize_files();

  std::filesystem::path path_;
  std::set<std::filesystem::path> inputs_;
  int lock_ = -1;
  mutable std::recursive_mutex mutex_;
  std::set<std::string> ours_;
  std::set<std::string> claimed_;  ///< By this run.
  std::set<std::string> unsynchronized_;
};

}  // namespace fdsolve
