// Python as text: literals, names, precedence and long lines.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace pirkit::python {

/// One line of Python. Each binary operator in it has a space on both sides.
using Code = std::string;

/// A literal that stands for exactly `text`. Bytes that are not UTF-8 become lone surrogates, as
/// Python's "surrogateescape" makes them.
Code string_literal(std::string_view text);

Code tuple_of(const std::vector<Code>& items);
Code list_of(const std::vector<Code>& items);
/// Empty arguments are left out.
Code call(std::string_view function, const std::vector<Code>& arguments);

/// Whether `code` has an operator outside all brackets.
bool has_operator(std::string_view code);

/// `before`, `code` and `after` joined, with the parentheses that keep `code` one operand.
Code splice(std::string_view before, std::string_view code, std::string_view after);

/// Whether each bracket and each string in `code` is closed.
bool is_balanced(std::string_view code);

/// `line` with a line end, broken at its brackets if it is too long.
std::string wrapped(std::string_view line);

/// Whether a name in `code` begins with `start`, such as "F." or "suppress(". A name after a dot
/// does not count.
bool mentions(std::string_view code, std::string_view start);

// Both give ASCII identifiers that start with a letter, or `fallback` if `text` has no letter.
std::string snake_case(std::string_view text, std::string_view fallback);
std::string camel_case(std::string_view text, std::string_view fallback);

/// The names of one scope. It gives out neither a keyword nor a name twice.
class Names {
 public:
  /// `reserved` has a space between its words.
  explicit Names(std::string_view reserved);

  /// `name`, with a number after it if it is taken.
  std::string claim(const std::string& name);
  /// `stem` with the next number, from 1 on.
  std::string claim_numbered(const std::string& stem);
  bool is_taken(std::string_view name) const { return taken_.contains(name); }

 private:
  std::set<std::string, std::less<>> taken_;
  std::map<std::string, std::size_t> last_numbers_;  // By stem.
};

}  // namespace pirkit::python
