#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace pirkit::cli {

/// "pirkit 0.1.0"
std::string version_line();

/// The options of one command. It keeps CLI11, which is slow to compile, in one file.
/// Handlers run in the order of declaration, once for each value.
class Options {
 public:
  using Handler = std::function<void(const std::string&)>;

  Options(const std::string& command, const std::string& help);
  ~Options();
  Options(const Options&) = delete;
  Options& operator=(const Options&) = delete;

  void flag(const std::string& flag, const std::string& help, const std::function<void()>& handle);
  void value(const std::string& flag, const std::string& placeholder, const std::string& help,
             const Handler& handle);
  /// The same, but it may be given many times.
  void repeated(const std::string& flag, const std::string& placeholder, const std::string& help,
                const Handler& handle);
  /// Names separated by commas.
  void list(const std::string& flag, const std::string& help, std::vector<std::string>& items);
  /// A path that must be given, by position or after a flag.
  void path(const std::string& name, const std::string& help, std::filesystem::path& path);
  /// For a short form of several letters, such as `-mf`.
  void alias(const std::string& short_form, const std::string& flag) {
    aliases_[short_form] = flag;
  }
  /// Accepts an unambiguous prefix of a flag, as Python's argparse does.
  void allow_abbreviations() { abbreviates_ = true; }

  /// False if it showed help or the version instead. Throws a usage error for bad arguments.
  bool parse(std::vector<std::string> words);

 private:
  std::string full_flag(const std::string& flag) const;

  std::unique_ptr<CLI::App> app_;
  std::map<std::string, std::string> aliases_;
  bool abbreviates_ = false;
};

}  // namespace pirkit::cli
