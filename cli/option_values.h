#pragma once

// The values of flags that have a syntax of their own. A malformed one is a usage error.

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "pirkit/passes/surgery.h"

namespace pirkit::cli {

/// Expands a leading `~`. Refuses an empty path, which is what an unset shell variable gives.
std::filesystem::path parse_path(std::string_view flag, std::string_view text);

/// NAME=1,3,640,640
Surgery::InputShape parse_shape(std::string_view text);

/// OLD=NEW
std::pair<std::string, std::string> parse_rename(std::string_view text);

/// KEY=VALUE or KEY=@FILE
std::pair<std::string, std::string> parse_metadata(std::string_view text);

int parse_opset(std::string_view text);

/// The spellings of true and false that Python command lines take.
bool parse_truth(std::string_view flag, std::string_view text);

}  // namespace pirkit::cli
