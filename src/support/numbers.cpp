#include "support/numbers.h"

#include <cmath>

#include <fast_float/fast_float.h>

namespace pirkit {
namespace {

std::from_chars_result read_float(std::string_view text, auto& number) {
  const auto [stop, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  // Before version 5, fast_float rounds to infinity or to 0 and reports no error.
  const std::string_view read = text.substr(0, stop - text.data());
  const bool has_digits = read.find_first_of("123456789") < read.find_first_of("eEnN");
  const bool is_lost = has_digits && (number == 0 || std::isinf(number));
  return {stop, is_lost ? std::errc::result_out_of_range : error};
}

}  // namespace

std::from_chars_result read_number(std::string_view text, double& number) {
  return read_float(text, number);
}

std::from_chars_result read_number(std::string_view text, float& number) {
  return read_float(text, number);
}

}  // namespace pirkit
