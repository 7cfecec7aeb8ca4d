#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pirkit/support/function_ref.h"

namespace pirkit {

struct Token {
  enum class Kind : std::uint8_t {
    End,
    Word,    ///< A letter or `_`, then letters, digits and any of `_.@`.
    Number,  ///< With its sign.
    String,  ///< As `quote` writes it.
    Symbol,  ///< `->`, `...`, or any other single character.
  };

  Kind kind = Kind::End;
  std::string_view text;
  std::size_t line = 1;
  std::size_t column = 1;
};

/// Splits the op records and the text form into tokens. White space, line ends included, only
/// separates them, and `#` starts a comment. Errors give line and column.
class Lexer {
 public:
  /// `text` starts at `line` and `column` of `file`.
  explicit Lexer(std::string_view text, std::string_view file = {}, std::size_t line = 1,
                 std::size_t column = 1);

  const Token& peek() const { return token_; }
  Token take();
  bool at_end() const { return token_.kind == Token::Kind::End; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view word_or_symbol) const { return token_.text == word_or_symbol; }

  /// Takes the next token if it is this one.
  bool accept(std::string_view word_or_symbol);

  // Each takes the next token, and fails if it is something else.
  void expect(std::string_view word_or_symbol);
  void expect_end() const;
  std::string_view word();
  std::string string();
  std::int64_t integer();
  double real();  ///< Any number, `inf`, `-inf` or `nan`.

  /// Reads `open`, items separated by commas, and `close`.
  void list(std::string_view open, std::string_view close, FunctionRef<void()> read_item);

  [[noreturn]] void fail(std::string cause) const { fail_at(token_, std::move(cause)); }
  [[noreturn]] void fail_at(const Token& token, std::string cause) const;
  /// "expected `wanted`, found …"
  [[noreturn]] void fail_expected(std::string_view wanted) const;

 private:
  void skip_space();
  void scan();
  std::size_t string_length() const;

  std::string_view rest_;
  std::string_view file_;
  std::size_t line_;
  std::size_t column_;
  Token token_;
};

}  // namespace pirkit
