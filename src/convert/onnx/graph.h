#pragma once

#include <map>
#include <string>
#include <string_view>

#include "convert/onnx/term.h"
#include "pirkit/ops/op_builder.h"

namespace pirkit::onnx {

inline constexpr int kLowestOpset = 11;
inline constexpr int kDefaultOpset = 17;
inline constexpr int kHighestOpset = 23;

struct Form;
struct Request;

/// What one trip of a loop gives.
struct Trip {
  Terms next;          ///< The carried values. Each keeps its dtype and its rank.
  Term go_on = {};     ///< One bool. By default the loop goes on.
  Terms stacked = {};  ///< Collected along a new first axis. Each trip gives the same shapes.
};

/// Builds a program of the `onnx` dialect for one opset.
///
/// Every node is checked against its record in ops/onnx_dialect.ops. Where ONNX Runtime lacks a
/// dtype, the operands are widened exactly (bool and narrow integers to wider ones, bfloat16 to
/// float32) and the results cast back. An op that the opset or the dtype lacks is built from others
/// if substitutes.cpp knows how (Gelu, LayerNormalization, Erf on float64). Failing that the node
/// is refused, and the export tries higher opsets by itself.
///
/// Nodes fold as they are built: constants, static sizes, and nodes that do nothing. So one code
/// path serves static and dynamic shapes, and what is built in vain is swept away.
class Graph {
 public:
  Graph(Program& program, int opset);

  int opset() const { return opset_; }
  /// Refuses if the opset is lower. For what a record cannot tell, such as an attribute's value.
  void require_opset(int lowest, std::string_view what);
  /// Whether something was refused that a higher opset has.
  bool wants_higher_opset() const { return wants_higher_opset_; }

  /// `g.op("Clip", {x, 0, 6})`, `g.op("Elu", {x}, {{"alpha", 0.5}})`. A DType attribute is written
  /// as ONNX's number for it.
  Term op(std::string_view name, ListRef<Input> inputs, ListRef<Setting> attributes = {});
  /// A node with the first `count` of its results.
  Terms op_with_results(std::size_t count, std::string_view name, ListRef<Input> inputs,
                        ListRef<Setting> attributes = {});

  // Constants, which become initializers. Equal small ones are shared.
  Term constant(const Tensor& tensor);
  /// A literal as a constant of `dtype`; a term, cast to it.
  Term constant(const Input& value, DType dtype);
  /// An int64 vector.
  Term ints(const IntList& list);

  /// `fill` is a literal or a term with one element.
  Term full(const IntList& sizes, const Input& fill, DType dtype);
  /// Bounds have one element. The dtype is that of the terms among them, or int64.
  Term range(const Input& start, const Input& end, const Input& step = 1);
  Term empty_sequence(DType dtype);

  /// An If. The branches give as many terms, of the same dtypes. If `condition` is a constant, only
  /// one branch is built, in line.
  Terms branch(Term condition, FunctionRef<Terms()> then_body, FunctionRef<Terms()> else_body);

  /// A Loop of at most `trips` trips that starts if `condition` holds; either may be `Term()`.
  /// `body` gets the trip's number, and the carried values with their ranks and dynamic sizes
  /// (see `assume`). The results are the last carried values and then the stacked ones.
  Terms loop(const Input& trips, Term condition, const Terms& initial,
             FunctionRef<Trip(Term trip, const Terms& carried)> body);

  // For the engine.

  Program& program() const { return builder_.program(); }
  Term input(std::string_view name, DType dtype, const Ints& dims);
  /// `weight` is null if the model was loaded without its weights.
  Term parameter(std::string_view name, Type type, const Tensor* weight);
  /// Stands for a result of an op that was refused, so that the ops after it can be tried.
  Term placeholder(Type type);
  void output(std::string_view name, std::size_t column, Term value);

  /// Whether this many elements may still be computed ahead of time. If so, they now count as
  /// spent.
  bool affords_folding(std::int64_t elements);

  /// The Paddle op for which nodes are being built, and the one for which `node` was.
  void set_origin(const Operation* origin);
  const Operation* origin() const { return origin_; }
  const Operation* origin_of(const Operation& node) const;

 private:
  class InsertionScope;

  Term initializer(const std::string& identity, Type type, const Tensor* tensor);
  Operation& create(std::string_view name, const Terms& inputs, ListRef<Type> result_types,
                    ListRef<NamedAttribute> attributes = {}, std::size_t num_regions = 0);
  Terms build(const Request& request, const Form& form);
  Terms results_of(const Operation& node);
  Terms simplified(Operation& node);
  void yield(const Terms& terms);
  void check_can_cross_regions(const Terms& terms);

  OpBuilder builder_;
  int opset_;
  bool wants_higher_opset_ = false;
  bool is_rewriting_ = false;
  std::int64_t foldable_elements_;
  std::map<std::string, Value*> initializers_;  // By name, or by type and bytes.
  const Operation* origin_ = nullptr;
  std::vector<const Operation*> origins_;  // By the id of the node.
};

}  // namespace pirkit::onnx
