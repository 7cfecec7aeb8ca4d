#include "formats/pir_json/node.h"

#include <algorithm>
#include <cmath>

#include "pirkit/support/limits.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit::pir_json {
namespace {

/// Far past what `limits` allow, so that the reader meets those first and can tell where.
constexpr std::size_t kParserDepth = std::size_t{1} << 16;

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

void Node::fail(std::string cause) const {
  std::vector<PathStep> steps;
  for (const Node* node = this; node->parent_; node = node->parent_) {
    steps.push_back(node->step_);
  }
  std::ranges::reverse(steps);
  throw Error(ErrorKind::Format, std::move(cause), path_to_string(steps));
}

void Node::fail_expected(std::string_view wanted) const {
  fail(strformat("expected {}, found {}", wanted, describe(element_)));
}

void Node::fail_missing(std::string_view key) const {
  fail(strformat("key {} is missing", quote(key)));
}

void Node::fail_size(std::size_t wanted) const {
  fail(strformat("expected {}, found {}", count_of(wanted, "item"), size()));
}

void Node::fail_range(std::size_t bits) const {
  fail(strformat("{} is out of range for an integer of {} bits", describe(element_), bits));
}

Node parse(simdjson::dom::parser& parser, std::string_view text) {
  text = without_bom(text);

  simdjson::dom::element root;
  simdjson::error_code error = parser.allocate(text.size(), kParserDepth);
  if (error == simdjson::SUCCESS) error = parser.parse(text.data(), text.size()).get(root);
  if (error == simdjson::SUCCESS) return Node(root);
  if (error == simdjson::DEPTH_ERROR) {
    fail_format("it is nested past the limits of {} regions and {} types or attributes",
                limits::kRegionDepth, limits::kTypeDepth);
  }
  check_syntax(text);
  fail_format("it is not valid JSON: {}", simdjson::error_message(error));
}

}  // namespace pirkit::pir_json
