#pragma once

// Places in a JSON document, for messages.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace pirkit::pir_json {

/// A key, or if that is empty an index.
struct PathStep {
  std::string_view key;
  std::size_t index = 0;
};

/// "program.regions[0].blocks[0].ops[12]"
std::string path_to_string(const std::vector<PathStep>& steps);

/// It points to its parent, and must not outlive it. The text is built only on failure.
struct Path {
  const Path* parent = nullptr;
  PathStep step;

  [[noreturn]] void fail(std::string cause) const;
  [[noreturn]] void fail_missing(std::string_view key) const;
  [[noreturn]] void fail_size(std::size_t wanted, std::size_t found) const;
  [[noreturn]] void fail_too_deep() const;
};

}  // namespace pirkit::pir_json
