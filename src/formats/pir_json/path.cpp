#include "formats/pir_json/path.h"

#include <algorithm>

#include "pirkit/support/limits.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::pir_json {

std::string path_to_string(const std::vector<PathStep>& steps) {
  constexpr std::size_t kShownAtEachEnd = 16;
  std::string text;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (i >= kShownAtEachEnd && i + kShownAtEachEnd < steps.size()) {
      if (i == kShownAtEachEnd) text += " ... ";
    } else if (steps[i].key.empty()) {
      text += strformat("[{}]", steps[i].index);
    } else {
      text += (i == 0 ? "" : ".") + printable(steps[i].key);
    }
  }
  return text;
}

void Path::fail(std::string cause) const {
  std::vector<PathStep> steps;
  for (const Path* path = this; path->parent; path = path->parent) {
    steps.push_back(path->step);
  }
  std::ranges::reverse(steps);
  throw Error(ErrorKind::Format, std::move(cause), path_to_string(steps));
}

void Path::fail_missing(std::string_view key) const {
  fail(strformat("key {} is missing", quote(key)));
}

void Path::fail_size(std::size_t wanted, std::size_t found) const {
  fail(strformat("expected {}, found {}", count_of(wanted, "item"), found));
}

void Path::fail_too_deep() const {
  fail(strformat("types and attributes are nested past the limit of {}", limits::kTypeDepth));
}

}  // namespace pirkit::pir_json
