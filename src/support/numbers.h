#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string_view>

namespace pirkit {

/// `std::from_chars`, which not every standard library has for floats.
std::from_chars_result read_number(std::string_view text, double& number);
std::from_chars_result read_number(std::string_view text, float& number);

std::from_chars_result read_number(std::string_view text, std::integral auto& number,
                                   int base = 10) {
  return std::from_chars(text.data(), text.data() + text.size(), number, base);
}

/// Nothing unless all of `text` is one number that `Number` can hold.
template <class Number>
std::optional<Number> parse_number(std::string_view text, auto... base) {
  Number number = 0;
  const auto [stop, error] = read_number(text, number, base...);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace pirkit
