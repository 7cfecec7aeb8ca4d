// Formulas that build ops: `x * apply("sigmoid", x)` builds the two ops that it reads as.
// expr_builder.h makes constants, branches and loops, and functions.h has the common ops.
#pragma once

#include <concepts>
#include <optional>
#include <variant>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

class ExprBuilder;

/// A value, and the builder that makes ops on it. Cheap to copy. A default-constructed one has no
/// value (`exists()` is false), and stands for an omitted operand or result.
///
/// It has no conversion to bool, so that `if (a == b)`, which builds an op, does not compile.
class Expr {
 public:
  Expr() = default;
  Expr(ExprBuilder& builder, Value* value) : builder_(&builder), value_(value) {}

  bool exists() const { return value_ != nullptr; }
  /// Whether both refer to the same value.
  bool is(Expr other) const { return value_ == other.value_; }

  /// These throw unless it exists.
  ExprBuilder& builder() const;
  Value* value() const;
  Type type() const { return value()->type(); }

  DType dtype() const;  ///< For a tensor array, that of its elements.
  bool has_rank() const { return type().is<TensorType>(); }
  /// These four refuse unless it is a tensor with a rank. An axis may count from the end.
  std::int64_t rank() const { return std::ssize(dims()); }
  const Ints& dims() const;
  std::int64_t size(std::int64_t axis) const;  ///< `kDynamic` if it is known only at run time.
  std::int64_t axis(std::int64_t axis) const;  ///< `axis` counted from the front, and checked.

  // What it holds, if that is known now.
  std::optional<Tensor> constant() const;
  std::optional<Ints> ints() const;
  std::optional<std::int64_t> integer() const;  ///< Of a constant with one element.
  std::optional<double> real() const;           ///< Of a constant with one element.

 private:
  ExprBuilder* builder_ = nullptr;
  Value* value_ = nullptr;
};

using Exprs = std::vector<Expr>;

/// The values, with null for each `Expr` that does not exist.
std::vector<Value*> values_of(const Exprs& exprs);

/// Records what the caller knows of the dimensions of `x`, and returns `x`. It builds no op.
Expr assume(Expr x, const Ints& dims);

/// An operand: an `Expr`, or a literal that takes the dtype of the operands beside it.
class Input {
 public:
  using Data = std::variant<Expr, std::int64_t, double, Ints, std::vector<double>>;

  Input() = default;
  Input(Expr expr) : data_(expr) {}
  Input(std::integral auto value) : data_(static_cast<std::int64_t>(value)) {}
  Input(std::floating_point auto value) : data_(static_cast<double>(value)) {}
  Input(Ints values) : data_(std::move(values)) {}
  Input(std::vector<double> values) : data_(std::move(values)) {}

  const Data& data() const { return data_; }
  /// Null for a literal.
  const Expr* expr() const { return std::get_if<Expr>(&data_); }
  bool exists() const { return !expr() || expr()->exists(); }
  bool is_real_literal() const;
  /// The value of a literal that is one number.
  std::optional<double> number() const;

 private:
  Data data_;
};

/// Sizes, axes or bounds, each known now or only at run time: `{batch, -1, shape_of(x, 2)}`. Its
/// pieces are numbers, lists of numbers, and tensors of rank 0 or 1, which are joined in order.
class IntList {
 public:
  IntList() = default;
  IntList(std::initializer_list<Input> pieces) : pieces_(pieces) {}
  IntList(std::vector<Input> pieces) : pieces_(std::move(pieces)) {}
  IntList(const Exprs& pieces) : pieces_(pieces.begin(), pieces.end()) {}
  IntList(Ints values) : pieces_{Input(std::move(values))} {}
  IntList(Expr values) : pieces_{Input(values)} {}

  const std::vector<Input>& pieces() const { return pieces_; }
  void push_back(Input piece) { pieces_.push_back(std::move(piece)); }

 private:
  std::vector<Input> pieces_;
};

// Each builds an op, and broadcasts. One side must be an Expr. Of two dtypes the wider wins. What
// would change nothing, such as adding 0, builds nothing.
Expr operator+(const Input& a, const Input& b);
Expr operator-(const Input& a, const Input& b);
Expr operator*(const Input& a, const Input& b);
Expr operator/(const Input& a, const Input& b);  ///< Integers round towards zero.
Expr operator%(const Input& a, const Input& b);  ///< With the sign of `b`, as in Python.
Expr operator-(Expr x);

Expr operator==(const Input& a, const Input& b);  ///< Exact, for floats too.
Expr operator!=(const Input& a, const Input& b);
Expr operator<(const Input& a, const Input& b);
Expr operator<=(const Input& a, const Input& b);
Expr operator>(const Input& a, const Input& b);
Expr operator>=(const Input& a, const Input& b);

// Operands that are not bool are compared with zero.
Expr operator&&(Expr a, Expr b);
Expr operator||(Expr a, Expr b);
Expr operator!(Expr x);

/// The builder of the first Expr among `inputs`.
ExprBuilder& builder_of(ListRef<Input> inputs);

/// The dtype to which `inputs` are promoted. Literals count only if there is no Expr.
DType common_dtype(ListRef<Input> inputs);

}  // namespace pirkit
