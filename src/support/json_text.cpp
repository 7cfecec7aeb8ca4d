#include "support/json_text.h"

#include "support/text.h"

namespace pirkit {

std::string json_string(std::string_view text) {
  // On printable text, `quote` uses only escapes that JSON has too.
  return quote(printable_lines(text));
}

std::string json_array(const std::vector<std::string>& items) {
  return '[' + join(items, ", ") + ']';
}

std::string json_object(const std::vector<std::pair<std::string_view, std::string>>& members) {
  const auto spell = [](const auto& member) {
    return json_string(member.first) + ": " + member.second;
  };
  return '{' + join(members, ", ", spell) + '}';
}

}  // namespace pirkit
