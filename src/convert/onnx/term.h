#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <variant>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit::onnx {

class Graph;

/// A value of the ONNX graph that is being built: a tensor or a sequence. Cheap to copy. The
/// default one does not exist, and stands for an omitted operand or result.
///
/// It has no conversion to bool, so that `if (a == b)`, which builds a node, does not compile.
class Term {
 public:
  Term() = default;
  Term(Graph& graph, Value* value) : graph_(&graph), value_(value) {}

  bool exists() const { return value_ != nullptr; }
  /// Whether the two are one value of the graph.
  bool is(Term other) const { return value_ == other.value_; }
  /// These two throw unless it exists.
  Graph& graph() const;
  Value* value() const;

  DType dtype() const;  ///< For a sequence, that of its elements.
  bool is_sequence() const;

  /// The rank is known for every operand of a hook, and for what common ops make of them. Where it
  /// is not, as after SequenceAt, the next four refuse until `assume` has told it.
  bool has_rank() const;
  std::int64_t rank() const { return std::ssize(dims()); }
  const Ints& dims() const;                    ///< kDynamic for a size known only at run time.
  std::int64_t size(std::int64_t axis) const;  ///< One of `dims`. `axis` may be negative.
  std::int64_t axis(std::int64_t axis) const;  ///< `axis` counted from the front, and checked.

  // What it holds, if that is known now: a weight, a literal, or something folded from those.
  std::optional<Tensor> constant() const;
  std::optional<Ints> ints() const;
  std::optional<std::int64_t> integer() const;  ///< Of a constant with one element.
  std::optional<double> real() const;           ///< Of a constant with one element.

 private:
  Graph* graph_ = nullptr;
  Value* value_ = nullptr;
};

using Terms = std::vector<Term>;

/// Records what the caller knows of `x`'s dimensions, and returns `x`. It builds no node.
Term assume(Term x, const Ints& dims);

/// An operand of a node: a term, or a literal that takes the dtype of the operands that it must
/// agree with. Where there are none, integers are int64 and reals float32.
class Input {
 public:
  using Data = std::variant<Term, std::int64_t, double, Ints, std::vector<double>>;

  Input() = default;
  Input(Term term) : data_(term) {}
  Input(std::integral auto value) : data_(static_cast<std::int64_t>(value)) {}
  Input(std::floating_point auto value) : data_(static_cast<double>(value)) {}
  Input(Ints values) : data_(std::move(values)) {}
  Input(std::vector<double> values) : data_(std::move(values)) {}

  const Data& data() const { return data_; }
  /// Null for a literal.
  const Term* term() const { return std::get_if<Term>(&data_); }
  bool exists() const { return !term() || term()->exists(); }
  bool is_real_literal() const;

 private:
  Data data_;
};

/// Sizes, axes or bounds, each known now or only at run time: `{batch, -1, shape_of(x, 2)}`. Its
/// pieces are numbers, lists, or terms of rank 0 or 1, and are joined into one int64 vector.
class IntList {
 public:
  IntList() = default;
  IntList(std::initializer_list<Input> pieces) : pieces_(pieces) {}
  IntList(std::vector<Input> pieces) : pieces_(std::move(pieces)) {}
  IntList(const Terms& pieces) : pieces_(pieces.begin(), pieces.end()) {}
  IntList(Ints values) : pieces_{Input(std::move(values))} {}
  IntList(Term values) : pieces_{Input(values)} {}

  const std::vector<Input>& pieces() const { return pieces_; }
  void push_back(Input piece) { pieces_.push_back(std::move(piece)); }

 private:
  std::vector<Input> pieces_;
};

// Each builds a node, and broadcasts. One side must be a term. Of two dtypes the wider wins.
Term operator+(const Input& a, const Input& b);
Term operator-(const Input& a, const Input& b);
Term operator*(const Input& a, const Input& b);
Term operator/(const Input& a, const Input& b);  ///< Integers round towards zero.
Term operator%(const Input& a, const Input& b);  ///< With the sign of `b`, as in Python.
Term operator-(Term x);

Term operator==(const Input& a, const Input& b);
Term operator!=(const Input& a, const Input& b);
Term operator<(const Input& a, const Input& b);
Term operator<=(const Input& a, const Input& b);
Term operator>(const Input& a, const Input& b);
Term operator>=(const Input& a, const Input& b);

// Operands that are not bool are compared with zero.
Term operator&&(Term a, Term b);
Term operator||(Term a, Term b);
Term operator!(Term x);

/// The graph of the first term among `inputs`.
Graph& graph_of(ListRef<Input> inputs);

}  // namespace pirkit::onnx
