#pragma once

#include <map>

#include "pirkit/ops/op_builder.h"
#include "pirkit/rewrite/expr.h"

namespace pirkit {

struct ValueShape;

/// What a formula may count on in the runtime that is to run it. The defaults are those of Paddle.
struct Capabilities {
  /// The dtype of sizes and of computed indices.
  DType index_dtype = DType::I32;
  /// The widest float in which the runtime really computes.
  DType widest_float = DType::F64;
  bool has_complex = true;
  /// If false, the runtime multiplies by the reciprocal, which may lose the last bit.
  bool divides_exactly = true;
  /// If false, `equal` may have a tolerance: up to Paddle 3.0, floats within 1e-8 are equal.
  bool compares_floats_exactly = false;
  /// Whether `topk` keeps equal elements in their order.
  bool sorts_stably = false;
  /// If false, the runtime joins the elements of a tensor array only if all their sizes but the
  /// first are static.
  bool joins_dynamic_rows = true;
  /// If false, the inputs may still be given other sizes, so no op is folded into a constant.
  bool has_final_sizes = true;
  /// Whether weights never change, so that ops on them may be computed now.
  bool has_constant_weights = false;
  /// Whether the user is told to feed one sequence a call, so that no op needs a LoD.
  bool takes_one_sequence = false;
  /// If false, a loop is unrolled when it has a static limit of at most `kMostUnrolledTrips`.
  bool has_loops = true;
};

inline constexpr std::int64_t kMostUnrolledTrips = 64;

/// What one trip (iteration) of a loop gives.
struct Trip {
  Exprs next;          ///< The carried values.
  Expr go_on = {};     ///< One bool. By default the loop goes on.
  Exprs stacked = {};  ///< Collected along a new first axis. Each trip gives the same shapes.
};

/// Builds ops for formulas. An op whose result is known now becomes a constant on the spot, so one
/// formula serves static and dynamic shapes. Ops that end up unused are left for the caller.
class ExprBuilder {
 public:
  /// Inserts before `op`.
  explicit ExprBuilder(Operation& op, Capabilities capabilities = {});
  /// Inserts at the end of `block`.
  explicit ExprBuilder(Block& block, Capabilities capabilities = {});
  ExprBuilder(const ExprBuilder&) = delete;
  ExprBuilder& operator=(const ExprBuilder&) = delete;

  const Capabilities& capabilities() const { return capabilities_; }
  DType index_dtype() const { return capabilities_.index_dtype; }
  Context& context() const { return ops_.context(); }
  /// The plain builder, for ops that must be built without casts or constant folding.
  OpBuilder& ops() { return ops_; }

  void set_insertion_before(Operation& op);
  void set_insertion_after(Operation& op);

  Expr wrap(Value* value) { return {*this, value}; }
  Exprs wrap(ValueRange values);

  /// As `OpBuilder::op`. The operands of an elementwise op are cast to one dtype first.
  Exprs results(std::string_view name, ListRef<Input> inputs, ListRef<Setting> settings = {});
  /// The first result: `b.op("flip", {x}, {{"axis", Ints{0}}})`.
  Expr op(std::string_view name, ListRef<Input> inputs, ListRef<Setting> settings = {});

  // Constants, and tensors that are made from sizes.
  Expr constant(const Tensor& tensor);
  /// A literal as a constant of `dtype`; an Expr, cast to it.
  Expr constant(const Input& value, DType dtype);
  /// The same in the index dtype.
  Expr index(const Input& value);
  /// A vector of the index dtype.
  Expr ints(const IntList& list);
  /// The same numbers as the operand for a mutable attribute.
  Expr int_array(const IntList& list);
  /// `fill` has one element.
  Expr full(const IntList& sizes, const Input& fill, DType dtype);
  /// Bounds have one element. The dtype is that of the Exprs among them, or the index dtype.
  Expr range(const Input& start, const Input& end, const Input& step = 1);
  /// The size of an axis of `x`, of rank 0.
  Expr dim(Expr x, std::int64_t axis);

  /// `list` combines tensors into one value, and `parts` takes such a value apart.
  Expr list(const Exprs& tensors);
  Exprs parts(Expr list);

  /// An `if`. The branches give as many values, of the same dtypes. If `condition` is a constant,
  /// only one branch is built, in line. Where the ranks differ, the first branch's is declared.
  Exprs branch(Expr condition, FunctionRef<Exprs()> then_body, FunctionRef<Exprs()> else_body);

  /// A `while` of at most `trips` trips that starts if `condition` holds; either may be `Expr()`.
  /// `body` gets the number of the trip and the carried values, each of which keeps its dtype, its
  /// rank and its static sizes. The results are the last carried values and then the stacked ones.
  Exprs loop(const Input& trips, Expr condition, const Exprs& initial,
             FunctionRef<Trip(Expr trip, const Exprs& carried)> body);

 private:
  class RegionScope;

  std::vector<Value*> operands_for(const OpDef& def, ListRef<Input> inputs);
  std::optional<Tensor> evaluate(const Operation& op, const ValueShape& shape);
  std::optional<Exprs> listed_numbers(const IntList& list);

  OpBuilder ops_;
  Capabilities capabilities_;
  std::int64_t foldable_elements_;
  /// The sizes that have been read at the insertion point, by value and axis; -1 is for all.
  std::map<std::pair<const Value*, std::int64_t>, Expr> dims_;
};

}  // namespace pirkit
