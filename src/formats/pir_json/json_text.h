#pragma once

// JSON as text, whatever it holds.

#include <cstdint>
#include <string>
#include <string_view>

namespace pirkit::pir_json {

// Each spells its value as Paddle's writer does.
void append_integer(std::string& out, std::int64_t value);
void append_real(std::string& out, double finite_value);
/// Refuses bytes that are not UTF-8.
void append_string(std::string& out, std::string_view text);

/// `compact`, which has no white space between its tokens, with an item a line.
std::string indent(std::string_view compact);

/// Throws for the first break in the grammar of `text`, or number too large for any type, with its
/// path and line. For use after reading has failed, since the parser tells neither.
void check_syntax(std::string_view text);

}  // namespace pirkit::pir_json
