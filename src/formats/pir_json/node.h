#pragma once

#include <array>
#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <simdjson.h>

#include "formats/pir_json/path.h"

namespace pirkit::pir_json {

/// A parsed value, whose accessors fail with its path. It must not outlive its parent node.
class Node {
 public:
  Node() = default;
  Node(simdjson::dom::element element, Path path) : element_(element), path_(path) {}

  const Path& path() const { return path_; }

  // Objects.

  std::optional<Node> find(std::string_view key) const& {
    simdjson::dom::element value;
    if (as<simdjson::dom::object>("an object").at_key(key).get(value) != simdjson::SUCCESS) {
      return std::nullopt;
    }
    return Node(value, {&path_, {key}});
  }

  Node operator[](std::string_view key) const& {
    const std::optional<Node> found = find(key);
    if (!found) path_.fail_missing(key);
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
      visit(Node(item, {&path_, {{}, index++}}));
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
    if (size() != kCount) path_.fail_size(kCount, size());
    std::array<Node, kCount> nodes;
    for_each([&](const Node& item) { nodes[item.path_.step.index] = item; });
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

  [[noreturn]] void fail(std::string cause) const { path_.fail(std::move(cause)); }
  /// "expected `wanted`, found …"
  [[noreturn]] void fail_expected(std::string_view wanted) const;

 private:
  template <class T>
  T as(std::string_view wanted) const {
    T value{};
    if (element_.get(value) != simdjson::SUCCESS) fail_expected(wanted);
    return value;
  }

  simdjson::dom::array array() const { return as<simdjson::dom::array>("an array"); }
  /// An integer that is written as 1.0. JavaScript and some formatters do not tell the two apart.
  std::int64_t whole_real() const;

  [[noreturn]] void fail_range(std::size_t bits) const;

  simdjson::dom::element element_;
  Path path_;
};

}  // namespace pirkit::pir_json
