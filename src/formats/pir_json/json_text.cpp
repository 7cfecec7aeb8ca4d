#include "formats/pir_json/json_text.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/pir_json/path.h"
#include "support/format.h"
#include "support/numbers.h"
#include "support/text.h"

namespace pirkit::pir_json {
namespace {

template <class... Args>
void append_chars(std::string& out, Args... args) {
  std::array<char, 32> digits;
  out.append(digits.data(),
             std::to_chars(digits.data(), digits.data() + digits.size(), args...).ptr);
}

bool is_plain(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0x20 && byte < 0x80 && c != '"' && c != '\\';
}

void append_escaped(std::string& out, std::string_view text) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr std::string_view kEscaped = "\"\\bfnrt";
  if (!is_utf8(text)) {
    refuse("JSON cannot hold {}, which is not UTF-8", quote(text));
  }
  for (const char c : text) {
    if (const std::size_t special = kSpecial.find(c); special != std::string_view::npos) {
      out += {'\\', kEscaped[special]};
    } else if (static_cast<unsigned char>(c) < 0x20) {
      out += strformat("\\u{:04x}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
}

/// The length of the token that starts `text`; past its end for a string that is not closed.
std::size_t token_length(std::string_view text) {
  if (text[0] != '"') {
    const std::size_t end = std::min(text.find_first_of("{}[],:\" \t\r\n"), text.size());
    return std::max<std::size_t>(end, 1);
  }
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') {
    end += text[end] == '\\' ? 2 : 1;
  }
  return end + 1;
}

class SyntaxChecker {
 public:
  explicit SyntaxChecker(std::string_view text) : text_(text) {}

  // Nesting is kept in `open_`, so that a deep document cannot overflow the call stack.
  void run() {
    advance();
    do {
      if (!enter_value()) leave_values();
    } while (!open_.empty());
    if (!token_.empty()) fail("there is more after the end of the document");
  }

 private:
  /// Returns whether the value has a first item, which is then next.
  bool enter_value() {
    if (token_ != "{" && token_ != "[") {
      check_single_value();
      return false;
    }
    const std::string_view closer = token_ == "{" ? "}" : "]";
    advance();
    if (accept(closer)) return false;
    open_.push_back(closer);
    path_.emplace_back();
    if (closer == "}") read_key();
    return true;
  }

  /// Goes on to the next item of the innermost array or object that has one.
  void leave_values() {
    while (!open_.empty() && accept(open_.back())) {
      open_.pop_back();
      path_.pop_back();
    }
    if (open_.empty()) return;
    if (!accept(",")) fail_expected(strformat("\",\" or \"{}\"", open_.back()));
    ++path_.back().index;
    if (open_.back() == "}") read_key();
  }

  void read_key() {
    if (!token_.starts_with('"')) fail_expected("a key");
    path_.back().key = token_.substr(1, token_.size() - 2);
    advance();
    if (!accept(":")) fail_expected("\":\"");
  }

  void check_single_value() {
    if (token_.empty() || offset_ + token_.size() == text_.size()) fail_cut_off();
    const bool is_word = token_ == "true" || token_ == "false" || token_ == "null";
    if (!is_word && token_[0] != '"') {
      if (token_.find_first_of(".eE") != std::string_view::npos) {
        check_number<double>();
      } else if (token_[0] == '-') {
        check_number<std::int64_t>();
      } else {
        check_number<std::uint64_t>();
      }
    }
    advance();
  }

  template <class Number>
  void check_number() const {
    Number number = 0;
    const char* end = token_.data() + token_.size();
    const auto [stop, error] = read_number(token_, number);
    if (stop == end && error != std::errc()) fail(strformat("{} is out of range", shown_token()));
    if (stop != end || !std::isfinite(static_cast<double>(number))) fail_expected("a value");
  }

  bool accept(std::string_view symbol) {
    if (token_ != symbol) return false;
    advance();
    return true;
  }

  void advance() {
    offset_ = std::min(text_.find_first_not_of(" \t\r\n", offset_ + token_.size()), text_.size());
    const std::string_view rest = text_.substr(offset_);
    const std::size_t length = rest.empty() ? 0 : token_length(rest);
    if (length > rest.size()) fail_cut_off();
    token_ = rest.substr(0, length);
  }

  std::string shown_token() const { return quote(token_.substr(0, 40)); }

  [[noreturn]] void fail_cut_off() const { fail("the file is cut off"); }

  [[noreturn]] void fail_expected(std::string_view wanted) const {
    if (token_.empty()) fail_cut_off();
    fail(strformat("expected {}, found {}", wanted, shown_token()));
  }

  [[noreturn]] void fail(std::string_view cause) const {
    const std::string_view before = text_.substr(0, offset_);
    const std::size_t line = std::ranges::count(before, '\n') + 1;
    const std::size_t column = offset_ - (before.rfind('\n') + 1) + 1;
    throw Error(ErrorKind::Format, strformat("{} (line {}, column {})", cause, line, column),
                path_to_string(path_));
  }

  std::string_view text_;
  std::size_t offset_ = 0;
  std::string_view token_;
  std::vector<std::string_view> open_;  // The closing bracket of each open array and object.
  std::vector<PathStep> path_;
};

}  // namespace

void append_integer(std::string& out, std::int64_t value) {
  append_chars(out, value);
}

void append_real(std::string& out, double finite_value) {
  const double size = std::abs(finite_value);
  if (size != 0 && (size < 1e-4 || size >= 1e15)) {
    append_chars(out, finite_value, std::chars_format::scientific);
    return;
  }
  append_chars(out, finite_value, std::chars_format::fixed);
  if (finite_value == std::trunc(finite_value)) out += ".0";
}

void append_string(std::string& out, std::string_view text) {
  out += '"';
  if (std::ranges::all_of(text, is_plain)) {
    out += text;
  } else {
    append_escaped(out, text);
  }
  out += '"';
}

std::string indent(std::string_view compact) {
  constexpr std::size_t kWidth = 4;
  std::string out;
  std::size_t depth = 0;
  const auto break_line = [&] { out.append("\n").append(depth * kWidth, ' '); };
  while (!compact.empty()) {
    const bool is_empty_list = compact.starts_with("[]");
    const std::string_view token = compact.substr(0, is_empty_list ? 2 : token_length(compact));
    compact.remove_prefix(token.size());
    if (token == "}" || token == "]") {
      --depth;
      break_line();
    }
    out += token;
    if (token == ":") out += ' ';
    if (token == "{" || token == "[") ++depth;
    if (token == "{" || token == "[" || token == ",") break_line();
  }
  return out;
}

void check_syntax(std::string_view text) {
  SyntaxChecker(text).run();
}

}  // namespace pirkit::pir_json
