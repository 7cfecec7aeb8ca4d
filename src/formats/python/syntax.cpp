#include "formats/python/syntax.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "support/format.h"
#include "support/text.h"

namespace pirkit::python {
namespace {

constexpr std::size_t kLineLength = 100;
constexpr std::string_view kIndent = "    ";

constexpr std::string_view kKeywords =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield";

/// How tightly an operator binds, from the loosest.
enum class Binding : std::uint8_t {
  None,
  Conditional,
  Or,
  And,
  Not,
  Comparison,
  BitOr,
  BitXor,
  BitAnd,
  Sum,
  Product,
  Prefix,
  Power,
  Atom,
};

Binding binding_of(std::string_view word) {
  using enum Binding;
  static constexpr auto kOperators = std::to_array<std::pair<std::string_view, Binding>>(
      {{"else", Conditional}, {"or", Or},         {"and", And},      {"not", Not},
       {"==", Comparison},    {"!=", Comparison}, {"<", Comparison}, {"<=", Comparison},
       {">", Comparison},     {">=", Comparison}, {"|", BitOr},      {"^", BitXor},
       {"&", BitAnd},         {"+", Sum},         {"-", Sum},        {"*", Product},
       {"/", Product},        {"//", Product},    {"%", Product},    {"@", Product},
       {"**", Power}});
  const auto found = std::ranges::find(kOperators, word, [](const auto& row) { return row.first; });
  return found == kOperators.end() ? None : found->second;
}

/// For each character and for the end, how many brackets and strings have been opened before it and
/// are not yet closed.
std::vector<int> depths_of(std::string_view code) {
  std::vector<int> depths = {0};
  bool is_in_string = false;
  for (const char each : code) {
    if (each == '"') is_in_string = !is_in_string;
    const bool opens = is_in_string ? each == '"' : each == '(' || each == '[';
    const bool closes = !is_in_string && (each == '"' || each == ')' || each == ']');
    depths.push_back(depths.back() + (opens ? 1 : 0) - (closes ? 1 : 0));
  }
  return depths;
}

std::vector<std::string_view> split_outside_brackets(std::string_view code, char separator) {
  const std::vector<int> depths = depths_of(code);
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i] != separator || depths[i] != 0) continue;
    pieces.push_back(code.substr(start, i - start));
    start = i + 1;
  }
  pieces.push_back(code.substr(start));
  return pieces;
}

Binding loosest_in(std::string_view code) {
  Binding loosest =
      code.starts_with('-') || code.starts_with('~') ? Binding::Prefix : Binding::Atom;
  for (const std::string_view word : split_outside_brackets(code, ' ')) {
    if (binding_of(word) != Binding::None) loosest = std::min(loosest, binding_of(word));
  }
  return loosest;
}

/// The operator that `before` ends with, which competes for the operand that follows.
Binding binding_at_end(std::string_view before) {
  if (before.ends_with('-') || before.ends_with('~') || before.ends_with('*')) {
    return Binding::Prefix;
  }
  if (!before.ends_with(' ')) return Binding::None;
  before.remove_suffix(1);
  return binding_of(before.substr(before.find_last_of(" ([") + 1));
}

/// The operator that `after` starts with. An attribute or an index binds as tightly as `**`.
Binding binding_at_start(std::string_view after) {
  if (after.starts_with('.') || after.starts_with('[')) return Binding::Power;
  if (!after.starts_with(' ')) return Binding::None;
  after.remove_prefix(1);
  return binding_of(after.substr(0, after.find(' ')));
}

/// The positions of the longest pair of brackets at the top level of `line`.
std::pair<std::size_t, std::size_t> longest_bracket(std::string_view line) {
  const std::vector<int> depths = depths_of(line);
  std::pair<std::size_t, std::size_t> longest;
  std::size_t open = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (depths[i] == 0) open = i;
    const bool closes = depths[i + 1] == 0 && (line[i] == ')' || line[i] == ']');
    if (closes && i - open > longest.second - longest.first) longest = {open, i};
  }
  return longest;
}

bool is_lower(char each) {
  return each >= 'a' && each <= 'z';
}

bool is_upper(char each) {
  return each >= 'A' && each <= 'Z';
}

bool is_alphanumeric(char each) {
  return is_lower(each) || is_upper(each) || is_digit(each);
}

constexpr char kCaseGap = 'a' - 'A';
constexpr std::size_t kLongestName = 48;

std::string_view from_first_letter(std::string_view text) {
  const auto is_letter = [](char each) { return is_lower(each) || is_upper(each); };
  return text.substr(std::ranges::find_if(text, is_letter) - text.begin(), kLongestName);
}

}  // namespace

Code string_literal(std::string_view text) {
  const bool keeps_other_scripts = is_utf8(text);
  Code literal = "\"";
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    if (byte >= 0x80 && !keeps_other_scripts) {
      literal += strformat("\\udc{:02x}", byte);
    } else if (byte < ' ' || byte == 0x7f || each == '"' || each == '\\') {
      // A quote becomes \x22, so that each quote in the source starts or ends a string.
      literal += strformat("\\x{:02x}", byte);
    } else {
      literal += each;
    }
  }
  return literal + '"';
}

Code tuple_of(const std::vector<Code>& items) {
  return '(' + join(items, ", ") + (items.size() == 1 ? ",)" : ")");
}

Code list_of(const std::vector<Code>& items) {
  return '[' + join(items, ", ") + ']';
}

Code call(std::string_view function, const std::vector<Code>& arguments) {
  std::vector<Code> given = arguments;
  std::erase(given, "");
  return strformat("{}({})", function, join(given, ", "));
}

bool has_operator(std::string_view code) {
  return loosest_in(code) != Binding::Atom;
}

Code splice(std::string_view before, std::string_view code, std::string_view after) {
  const Binding own = loosest_in(code);
  const Binding right = binding_at_start(after);
  const bool would_chain = own == right && (own == Binding::Comparison || own == Binding::Power);
  const bool needs_parentheses = own <= binding_at_end(before) || own < right || would_chain;
  return needs_parentheses ? strformat("{}({}){}", before, code, after)
                           : strformat("{}{}{}", before, code, after);
}

bool is_balanced(std::string_view code) {
  const std::vector<int> depths = depths_of(code);
  return depths.back() == 0 && std::ranges::min(depths) == 0;
}

std::string wrapped(std::string_view line) {
  if (line.size() <= kLineLength) return strformat("{}\n", line);
  const auto [open, close] = longest_bracket(line);
  if (close <= open + 1) return strformat("{}\n", line);
  const std::string_view margin = line.substr(0, line.find_first_not_of(' '));
  const std::string_view inside = line.substr(open + 1, close - open - 1);
  std::vector<std::string_view> items = split_outside_brackets(inside, ',');
  if (margin.size() + kIndent.size() + inside.size() <= kLineLength) items = {inside};

  std::string text = strformat("{}\n", line.substr(0, open + 1));
  for (std::string_view item : items) {
    if (item.starts_with(' ')) item.remove_prefix(1);
    const std::string_view comma = items.size() > 1 ? "," : "";
    if (!item.empty()) text += wrapped(strformat("{}{}{}{}", margin, kIndent, item, comma));
  }
  return text + wrapped(strformat("{}{}", margin, line.substr(close)));
}

bool mentions(std::string_view code, std::string_view start) {
  for (std::size_t at = code.find(start); at != std::string_view::npos;
       at = code.find(start, at + 1)) {
    const char before = at == 0 ? ' ' : code[at - 1];
    if (!is_alphanumeric(before) && before != '_' && before != '.') return true;
  }
  return false;
}

std::string snake_case(std::string_view text, std::string_view fallback) {
  text = from_first_letter(text);
  std::string name;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool precedes_lower = i + 1 < text.size() && is_lower(text[i + 1]);
    const bool starts_word =
        i > 0 && is_upper(text[i]) && (is_lower(text[i - 1]) || precedes_lower);
    if ((starts_word || !is_alphanumeric(text[i])) && !name.ends_with('_')) name += '_';
    if (is_upper(text[i])) name += static_cast<char>(text[i] + kCaseGap);
    if (is_lower(text[i]) || is_digit(text[i])) name += text[i];
  }
  return name.empty() ? std::string(fallback) : name;
}

std::string camel_case(std::string_view text, std::string_view fallback) {
  std::string name;
  bool starts_word = true;
  for (const char each : from_first_letter(text)) {
    if (starts_word && is_lower(each)) {
      name += static_cast<char>(each - kCaseGap);
    } else if (is_alphanumeric(each)) {
      name += each;
    }
    starts_word = !is_alphanumeric(each);
  }
  return name.empty() ? std::string(fallback) : name;
}

Names::Names(std::string_view reserved) {
  for (const std::string_view words : {kKeywords, reserved}) {
    for (const auto word : std::views::split(words, ' ')) {
      taken_.emplace(word.begin(), word.end());
    }
  }
}

std::string Names::claim(const std::string& name) {
  if (taken_.insert(name).second) return name;
  last_numbers_.emplace(name, 1);
  return claim_numbered(name);
}

std::string Names::claim_numbered(const std::string& stem) {
  const std::string_view gap = is_digit(stem.back()) ? "_" : "";
  std::string name;
  while (name.empty() || !taken_.insert(name).second) {
    name = strformat("{}{}{}", stem, gap, ++last_numbers_[stem]);
  }
  return name;
}

}  // namespace pirkit::python
