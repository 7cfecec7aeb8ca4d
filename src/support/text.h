#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pirkit {

/// `text` in double quotes, with quotes, backslashes, control characters and bytes that are not
/// UTF-8 escaped. Text from a model goes into a message through this; `Lexer` reads it back.
std::string quote(std::string_view text);

/// `text` with control characters and bytes that are not UTF-8 escaped, so it is one line.
std::string printable(std::string_view text);

/// Like `printable`, but keeps line ends and tabs. Makes a whole report safe for a terminal.
std::string printable_lines(std::string_view text);

/// `text` as one word for a POSIX shell, for advice that a user may paste.
std::string shell_word(std::string_view text);

bool is_utf8(std::string_view text);

/// Unlike `std::isdigit`, this takes any `char` and does not depend on the locale.
inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// `text` without the byte order mark that some editors put before UTF-8.
std::string_view without_bom(std::string_view text);

/// `spell(item)` for each item, with `separator` between them.
template <class Range, class Spell>
std::string join(const Range& items, std::string_view separator, Spell spell) {
  std::string text;
  std::string_view lead;
  for (const auto& item : items) {
    text += lead;
    text += spell(item);
    lead = separator;
  }
  return text;
}

template <class Range>
std::string join(const Range& strings, std::string_view separator) {
  return join(strings, separator, [](std::string_view text) { return text; });
}

/// "1 op", "2 ops".
std::string count_of(std::size_t count, std::string_view noun);

/// "; did you mean "a" or "b"?" for the candidates nearest to `word`; empty if there are none.
std::string suggest(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace pirkit
