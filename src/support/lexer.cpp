#include "support/lexer.h"

#include <algorithm>
#include <limits>

#include "support/format.h"
#include "support/numbers.h"
#include "support/text.h"

namespace pirkit {
namespace {

/// Whether `c` is a UTF-8 continuation byte.
bool continues_character(char c) {
  return (c & 0xc0) == 0x80;
}

bool starts_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

std::size_t word_length(std::string_view text) {
  const auto continues = [](char c) {
    return starts_word(c) || is_digit(c) || c == '.' || c == '@';
  };
  return std::ranges::find_if_not(text, continues) - text.begin();
}

std::size_t number_length(std::string_view text) {
  double ignored = 0;
  return read_number(text, ignored).ptr - text.data();
}

}  // namespace

Lexer::Lexer(std::string_view text, std::string_view file, std::size_t line, std::size_t column)
    : rest_(text), file_(file), line_(line), column_(column) {
  scan();
}

void Lexer::skip_space() {
  bool in_comment = false;
  for (; !rest_.empty(); rest_.remove_prefix(1), ++column_) {
    const char c = rest_[0];
    if (c == '\n') {
      in_comment = false;
      ++line_;
      column_ = 0;
    } else if (c == '#') {
      in_comment = true;
    } else if (!in_comment && c != ' ' && c != '\t' && c != '\r') {
      return;
    }
  }
}

std::size_t Lexer::string_length() const {
  for (std::size_t i = 1; i < rest_.size() && rest_[i] != '\n'; ++i) {
    if (rest_[i] == '"') return i + 1;
    if (rest_[i] == '\\') ++i;
  }
  fail("the string does not end on its line");
}

void Lexer::scan() {
  skip_space();
  token_ = {Token::Kind::End, {}, line_, column_};
  if (rest_.empty()) return;

  std::size_t length = 1;
  const char first = rest_[0];
  if (starts_word(first)) {
    token_.kind = Token::Kind::Word;
    length = word_length(rest_);
  } else if (is_digit(first) || (first == '-' && rest_.size() > 1 && is_digit(rest_[1]))) {
    token_.kind = Token::Kind::Number;
    length = number_length(rest_);
  } else if (first == '"') {
    token_.kind = Token::Kind::String;
    length = string_length();
  } else {
    token_.kind = Token::Kind::Symbol;
    if (rest_.starts_with("->")) length = 2;
    if (rest_.starts_with("...")) length = 3;
    while (length < rest_.size() && continues_character(rest_[length])) {
      ++length;
    }
  }
  token_.text = rest_.substr(0, length);
  rest_.remove_prefix(length);
  column_ += length;
}

Token Lexer::take() {
  const Token taken = token_;
  scan();
  return taken;
}

bool Lexer::accept(std::string_view word_or_symbol) {
  if (!at(word_or_symbol)) return false;
  scan();
  return true;
}

void Lexer::expect(std::string_view word_or_symbol) {
  if (!accept(word_or_symbol)) fail_expected(quote(word_or_symbol));
}

void Lexer::expect_end() const {
  if (!at_end()) fail_expected("nothing more");
}

std::string_view Lexer::word() {
  if (!at(Token::Kind::Word)) fail_expected("a name");
  return take().text;
}

std::string Lexer::string() {
  if (!at(Token::Kind::String)) fail_expected("a string");
  const std::string_view body = token_.text.substr(1, token_.text.size() - 2);
  std::string text;
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (body[i] != '\\') {
      text += body[i];
      continue;
    }
    const char escape = body[++i];
    const auto byte = escape == 'x' && i + 2 < body.size()
                          ? parse_number<unsigned char>(body.substr(i + 1, 2), 16)
                          : std::nullopt;
    if (escape == '"' || escape == '\\') {
      text += escape;
    } else if (escape == 'n' || escape == 't') {
      text += escape == 'n' ? '\n' : '\t';
    } else if (byte) {
      text += static_cast<char>(*byte);
      i += 2;
    } else {
      fail(R"(unknown escape; a string may hold \", \\, \n, \t and \x with two hex digits)");
    }
  }
  scan();
  return text;
}

std::int64_t Lexer::integer() {
  const auto value = parse_number<std::int64_t>(token_.text);
  if (!at(Token::Kind::Number) || !value) fail_expected("an integer of at most 64 bits");
  scan();
  return *value;
}

double Lexer::real() {
  using Limits = std::numeric_limits<double>;
  if (accept("nan")) return Limits::quiet_NaN();
  if (accept("inf")) return Limits::infinity();
  if (accept("-")) {
    expect("inf");
    return -Limits::infinity();
  }
  const auto value = parse_number<double>(token_.text);
  if (!at(Token::Kind::Number) || !value) fail_expected("a number within the range of f64");
  scan();
  return *value;
}

void Lexer::list(std::string_view open, std::string_view close, FunctionRef<void()> read_item) {
  expect(open);
  while (!accept(close)) {
    read_item();
    if (!at(close) && !accept(",")) fail_expected(strformat("\",\" or {}", quote(close)));
  }
}

void Lexer::fail_at(const Token& token, std::string cause) const {
  throw Error(ErrorKind::Format, std::move(cause),
              strformat("line {}, column {}", token.line, token.column), std::string(file_));
}

void Lexer::fail_expected(std::string_view wanted) const {
  constexpr std::size_t kShownLength = 40;
  const std::string found = at_end() ? "the end" : quote(token_.text.substr(0, kShownLength));
  fail(strformat("expected {}, found {}", wanted, found));
}

}  // namespace pirkit
