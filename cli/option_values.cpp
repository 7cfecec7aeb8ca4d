#include "option_values.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "support/format.h"
#include "support/mapped_file.h"
#include "support/numbers.h"
#include "support/os/process.h"
#include "support/paths.h"
#include "support/text.h"

namespace pirkit::cli {
namespace {

std::pair<std::string, std::string> split_at(std::size_t equals, std::string_view text,
                                             std::string_view usage) {
  if (equals == std::string_view::npos || equals == 0) {
    fail(ErrorKind::Usage, "expected {}, found {}", usage, quote(text));
  }
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

/// A list of labels that was saved on Windows must not leave a carriage return on each label.
std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  for (const char character : text) {
    if (character == '\n' && plain.ends_with('\r')) plain.pop_back();
    plain += character;
  }
  return plain;
}

}  // namespace

std::filesystem::path parse_path(std::string_view flag, std::string_view text) {
  if (text.empty()) fail(ErrorKind::Usage, "the path for {} is empty", flag);
  // A shell leaves the tilde alone in `--weights=~/w`, and so does a program that starts pirkit.
  std::filesystem::path path = to_path(text);
  const std::optional<std::filesystem::path> home = os::home_folder();
  if (!home || *path.begin() != "~") return path;
  return std::filesystem::path(*home) += to_path(text.substr(1));
}

Surgery::InputShape parse_shape(std::string_view text) {
  auto [input, sizes] = split_at(text.rfind('='), text, "--shape NAME=1,3,640,640");
  Surgery::InputShape shape{std::move(input), {}};
  std::istringstream stream(sizes);
  for (std::string dim; std::getline(stream >> std::ws, dim, ',');) {
    shape.dims.push_back(dim);
  }
  return shape;
}

std::pair<std::string, std::string> parse_rename(std::string_view text) {
  return split_at(text.rfind('='), text, "--rename OLD=NEW");
}

std::pair<std::string, std::string> parse_metadata(std::string_view text) {
  auto entry = split_at(text.find('='), text, "--metadata KEY=VALUE or KEY=@FILE");
  if (entry.second.starts_with('@')) {
    const auto file = map_file(parse_path("--metadata", entry.second.substr(1)));
    entry.second = with_plain_line_ends(without_bom(file->text()));
  }
  return entry;
}

int parse_opset(std::string_view text) {
  if (const std::optional<int> opset = parse_number<int>(text)) return *opset;
  fail(ErrorKind::Usage, "an opset is a number, not {}", quote(text));
}

bool parse_truth(std::string_view flag, std::string_view text) {
  constexpr auto kTrue = std::to_array<std::string_view>({"True", "true", "1"});
  constexpr auto kFalse = std::to_array<std::string_view>({"False", "false", "0"});
  if (std::ranges::count(kTrue, text) > 0) return true;
  if (std::ranges::count(kFalse, text) > 0) return false;
  fail(ErrorKind::Usage, "{} takes True or False, not {}", flag, quote(text));
}

}  // namespace pirkit::cli
