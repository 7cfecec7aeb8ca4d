#include "formats/pir_json/node.h"

#include <cmath>

#include "support/format.h"
#include "support/text.h"

namespace pirkit::pir_json {
namespace {

std::string describe(simdjson::dom::element element) {
  constexpr std::size_t kShownLength = 60;
  if (element.is_object()) return "an object";
  if (element.is_array()) return "an array";
  return printable(simdjson::minify(element).substr(0, kShownLength));
}

}  // namespace

std::int64_t Node::whole_real() const {
  const auto value = as<double>("an integer");
  if (std::abs(value) >= 0x1p63) fail_range(64);
  if (value != std::trunc(value) || std::abs(value) > 0x1p53) fail_expected("an integer");
  return static_cast<std::int64_t>(value);
}

void Node::fail_expected(std::string_view wanted) const {
  fail(strformat("expected {}, found {}", wanted, describe(element_)));
}

void Node::fail_range(std::size_t bits) const {
  fail(strformat("{} is out of range for an integer of {} bits", describe(element_), bits));
}

}  // namespace pirkit::pir_json
