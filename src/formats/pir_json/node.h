#pragma once

#include <array>
#include <concepts>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <simdjson.h>

#include "formats/pir_json/json_text.h"

namespace pirkit::pir_json {

/// A value in a parsed document, whose accessors fail with its path. That path is a chain of
/// pointers, spelled only on failure, so a node must not outlive the one that it came from.
class Node {
 public:
  explicit Node(simdjson::dom::element root) : element_(root) {}

  // Objects. Once inlined, comparing with a constant key takes an instruction or two.

  [[gnu::always_inline, gnu::flatten]] std::optional<Node> find(std::string_view key) const& {
    const auto object = as<simdjson::dom::object>("an object");
    for (auto field = object.begin(), end = object.end(); field != end; ++field) {
      if (field.key_length() != key.size()) continue;
      if (std::memcmp(field.key_c_str(), key.data(), key.size()) != 0) continue;
      return Node(field.value(), *this, {key});
    }
    return std::nullopt;
  }

  [[gnu::always_inline]] Node operator[](std::string_view key) const& {
    const std::optional<Node> found = find(key);
    if (!found) fail_missing(key);
    return *found;
  }

  void find(std::string_view) const&& = delete;
  void operator[](std::string_view) const&& = delete;

  // Arrays.

  std::size_t size() const { return array().size(); }

  template <class Visit>
  void for_each(Visit visit) const {
    std::size_t index = 0;
    for (const simdjson::dom::element item : array()) {
      visit(Node(item, *this, {{}, index++}));
    }
  }

  /// `read(item)` for each item.
  template <class Read>
  auto map(Read read) const {
    std::vector<std::invoke_result_t<Read, const Node&>> values;
    values.reserve(size());
    for_each([&](const Node& item) { values.push_back(std::invoke(read, item)); });
    return values;
  }

  /// The items of an array that must have exactly this many.
  template <std::size_t kCount>
  std::array<Node, kCount> items() const& {
    if (size() != kCount) fail_size(kCount);
    std::array<Node, kCount> nodes;
    for_each([&](const Node& item) { nodes[item.step_.index] = item; });
    return nodes;
  }

  template <std::size_t kCount>
  void items() const&& = delete;

  // Single values.

  bool is_null() const { return element_.is_null(); }
  bool boolean() const { return as<bool>("true or false"); }
  std::string_view string() const { return as<std::string_view>("a string"); }
  double real() const { return as<double>("a number"); }

  std::int64_t integer() const {
    std::int64_t value = 0;
    return element_.get(value) == simdjson::SUCCESS ? value : whole_real();
  }

  template <std::integral Integer>
  Integer integer_of() const {
    const std::int64_t value = integer();
    if (!std::in_range<Integer>(value)) fail_range(8 * sizeof(Integer));
    return static_cast<Integer>(value);
  }

  [[noreturn]] void fail(std::string cause) const;
  /// "expected `wanted`, found …"
  [[noreturn]] void fail_expected(std::string_view wanted) const;

  Node() = default;

 private:
  Node(simdjson::dom::element element, const Node& parent, PathStep step)
      : element_(element), parent_(&parent), step_(step) {}

  template <class T>
  T as(std::string_view wanted) const {
    T value{};
    if (element_.get(value) != simdjson::SUCCESS) fail_expected(wanted);
    return value;
  }

  simdjson::dom::array array() const { return as<simdjson::dom::array>("an array"); }
  /// JavaScript and some formatters do not tell 1 from 1.0.
  std::int64_t whole_real() const;

  [[noreturn]] void fail_missing(std::string_view key) const;
  [[noreturn]] void fail_size(std::size_t wanted) const;
  [[noreturn]] void fail_range(std::size_t bits) const;

  simdjson::dom::element element_;
  const Node* parent_ = nullptr;
  PathStep step_;
};

/// The root of `text`, which lives in `parser`.
Node parse(simdjson::dom::parser& parser, std::string_view text);

}  // namespace pirkit::pir_json
