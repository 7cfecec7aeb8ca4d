#pragma once

#include <optional>
#include <string_view>

#include "convert/onnx/graph.h"

namespace pirkit::onnx {

/// A node of the graph, as shape inference and the simplifier read it.
class Node {
 public:
  Node(Graph& graph, const Operation& op) : graph_(&graph), op_(&op) {}

  /// The node that makes `term`; nothing for an argument of a loop.
  static std::optional<Node> behind(Term term);
  /// The same, if its op is one of `names`.
  static std::optional<Node> behind(Term term, ListRef<std::string_view> names);

  Graph& graph() const { return *graph_; }
  const Operation& operation() const { return *op_; }
  std::string_view name() const { return op_->short_name(); }
  bool is(ListRef<std::string_view> names) const;

  Term input(std::size_t index = 0) const;  ///< `Term()` if it is omitted.
  Terms inputs() const;
  Term output(std::size_t index = 0) const { return {*graph_, op_->result(index)}; }

  std::int64_t integer(std::string_view attribute, std::int64_t fallback) const;
  Ints ints(std::string_view attribute, Ints fallback = {}) const;
  /// A list that is an attribute in early opsets and the second operand in later ones. Empty if it
  /// is omitted; nothing if it is not a constant.
  std::optional<Ints> attribute_or_operand(std::string_view attribute) const;

 private:
  Graph* graph_;
  const Operation* op_;
};

/// The elements that a Slice takes on one axis.
struct Span {
  std::int64_t start = 0;
  std::int64_t step = 1;
  std::int64_t count = kDynamic;
  bool is_whole = false;
};

/// For each axis of a Slice's operand; nothing unless its axes are constant.
std::optional<std::vector<Span>> spans_of(const Node& slice);

}  // namespace pirkit::onnx
