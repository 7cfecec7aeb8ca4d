#include "options.h"

#include <sstream>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "option_values.h"
#include "pirkit/model/model.h"
#include "support/format.h"
#include "support/text.h"
#include "terminal.h"

namespace pirkit::cli {
namespace {

CLI::Option* add(CLI::App& app, const std::string& flag, const std::string& placeholder,
                 const std::string& help, const Options::Handler& handle) {
  return app.add_option(flag)->description(help)->type_name(placeholder)->each(handle);
}

}  // namespace

std::string version_line() {
  return strformat("pirkit {}", version());
}

Options::Options(const std::string& command, const std::string& help)
    : app_(std::make_unique<CLI::App>(help, command)) {
  app_->set_version_flag("-v,--version", version_line(), "Print the version and exit");
  app_->allow_windows_style_options(false);  // Or a path that starts with / would be a flag.
  app_->get_formatter()->column_width(34);
}

Options::~Options() = default;

void Options::flag(const std::string& flag, const std::string& help,
                   const std::function<void()>& handle) {
  app_->add_flag_callback(flag, handle, help);
}

void Options::value(const std::string& flag, const std::string& placeholder,
                    const std::string& help, const Handler& handle) {
  add(*app_, flag, placeholder, help, handle);
}

void Options::repeated(const std::string& flag, const std::string& placeholder,
                       const std::string& help, const Handler& handle) {
  add(*app_, flag, placeholder, help, handle)->take_all();
}

void Options::list(const std::string& flag, const std::string& help,
                   std::vector<std::string>& items) {
  const Handler append = [&items](const std::string& item) { items.push_back(item); };
  add(*app_, flag, "A,B", help, append)->take_all()->delimiter(',');
}

void Options::path(const std::string& name, const std::string& help, std::filesystem::path& path) {
  const Handler assign = [name, &path](const std::string& text) { path = parse_path(name, text); };
  add(*app_, name, "PATH", help, assign)->required();
}

std::string Options::full_flag(const std::string& flag) const {
  if (aliases_.contains(flag)) return aliases_.at(flag);
  if (!abbreviates_ || !flag.starts_with("--") || flag == "--") return flag;
  std::vector<std::string> matches;
  for (const CLI::Option* option : std::as_const(*app_).get_options()) {
    const std::string name = option->get_name();
    if (name == flag) return flag;
    if (name.starts_with(flag)) matches.push_back(name);
  }
  if (matches.size() > 1) fail(ErrorKind::Usage, "{} could be {}", flag, join(matches, " or "));
  return matches.empty() ? flag : matches.front();
}

bool Options::parse(std::vector<std::string> words) {
  for (std::string& word : words) {
    const std::size_t end = std::min(word.find('='), word.size());
    word.replace(0, end, full_flag(word.substr(0, end)));
  }
  std::ranges::reverse(words);  // CLI11 takes them from the back.
  try {
    app_->parse(words);
    return true;
  } catch (const CLI::Success& request_for_help) {
    std::ostringstream help;
    app_->exit(request_for_help, help);
    show(help.str());
    return false;
  } catch (const CLI::ParseError& error) {
    fail(ErrorKind::Usage, "{}; see {} --help", error.what(), app_->get_name());
  }
}

}  // namespace pirkit::cli
