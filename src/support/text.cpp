#include "support/text.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <numeric>
#include <utility>

#include <simdjson.h>

#include "support/format.h"

namespace pirkit {
namespace {

/// The bytes in the character that starts `text`; 0 if it is a control character or not UTF-8.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  const std::string_view character = text.substr(0, length);
  // The C1 controls, which terminals obey too.
  const bool is_control = character >= "\xc2\x80" && character < "\xc2\xa0";
  return is_utf8(character) && !is_control ? character.size() : 0;
}

void append_character(std::string& out, std::string_view& text) {
  const std::size_t length = printable_length(text);
  if (length == 0) out += strformat("\\x{:02x}", static_cast<unsigned char>(text[0]));
  out += text.substr(0, length);
  text.remove_prefix(std::max<std::size_t>(length, 1));
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t substituted = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substituted, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string quote(std::string_view text) {
  constexpr std::string_view kSpecial = "\"\\\n\t";
  constexpr std::string_view kEscaped = "\"\\nt";
  std::string out = "\"";
  while (!text.empty()) {
    const std::size_t special = kSpecial.find(text[0]);
    if (special == std::string_view::npos) {
      append_character(out, text);
    } else {
      out += {'\\', kEscaped[special]};
      text.remove_prefix(1);
    }
  }
  return out + '"';
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    append_character(out, text);
  }
  return out;
}

std::string printable_lines(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    if (text[0] == '\n' || text[0] == '\t') {
      out += text[0];
      text.remove_prefix(1);
    } else {
      append_character(out, text);
    }
  }
  return out;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_.,/@=:-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : printable(text)) {
    word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  }
  return word + '\'';
}

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view kBom = "\xef\xbb\xbf";
  return text.starts_with(kBom) ? text.substr(kBom.size()) : text;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return strformat("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string suggest(std::string_view word, const std::vector<std::string_view>& candidates) {
  constexpr std::size_t kMostSuggestions = 3;
  constexpr std::size_t kComparedLength = 128;  // Keeps the quadratic distance cheap.
  std::vector<std::pair<std::size_t, std::string_view>> ranked;
  ranked.reserve(candidates.size());
  for (const std::string_view candidate : candidates) {
    ranked.emplace_back(
        edit_distance(word.substr(0, kComparedLength), candidate.substr(0, kComparedLength)),
        candidate);
  }
  if (ranked.empty()) return {};
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), kMostSuggestions));
  const auto spell = [](const auto& entry) { return quote(entry.second); };
  return "; did you mean " + join(ranked, " or ", spell) + "?";
}

bool is_utf8(std::string_view text) {
  return simdjson::validate_utf8(text.data(), text.size());
}

}  // namespace pirkit
