#pragma once

#include <vector>

#include "convert/onnx/graph.h"
#include "convert/onnx/source_op.h"
#include "ops/obstacles.h"

namespace pirkit::onnx {

/// Lowers the ops of a functional PIR program into a graph, each by its `onnx` clause. It trusts
/// the types of the program's values.
class Lowerer {
 public:
  Lowerer(const Program& source, Graph& graph, Obstacles& obstacles);

  Graph& graph() const { return graph_; }

  /// Lowers the ops of `block` where the graph is building, and gives what the block yields. An op
  /// that is refused is noted as an obstacle, and the rest are still tried.
  Results lower_block(const Block& block, const Results& arguments = {});

  /// What stands for `value`; nothing for null.
  const Bundle& lookup(const Value* value) const;
  /// From now on `bundle` stands for `value`. Its terms learn the sizes in the type of `value`.
  void bind(const Value* value, Bundle bundle);

  /// The ops that were refused.
  const std::vector<const Operation*>& refused() const { return refused_; }

 private:
  void lower(const Operation& op);
  Results apply_rule(const Operation& op);
  Terms placeholders(Type type);

  Graph& graph_;
  Obstacles& obstacles_;
  std::vector<Bundle> bundles_;  // By the id of the PIR value.
  std::vector<const Operation*> refused_;
};

/// How many terms stand for a value of this type.
std::size_t term_count(Type type);
/// Whether it is a complex tensor, or a vector with one in it.
bool holds_complex(Type type);

}  // namespace pirkit::onnx
