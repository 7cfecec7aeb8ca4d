#pragma once

// Decompositions written as formulas: `x * sigmoid(x)` builds the ops that it reads as.

#include <cstdint>
#include <string_view>
#include <vector>

#include "pirkit/ops/op_builder.h"

namespace pirkit {

/// A tensor, and the builder that ops on it are made with. A size is an int32 of rank 0, which is a
/// literal where it is static; arithmetic on literal sizes is done on the spot. What would change
/// nothing, such as a cast to the same dtype, makes no op.
class Expr {
 public:
  /// Refuses a value that is not a tensor.
  Expr(OpBuilder& builder, Value* value);

  operator Value*() const { return value_; }
  OpBuilder& builder() const { return *builder_; }
  DType dtype() const { return value_->dtype(); }
  const Ints& dims() const { return value_->dims(); }
  std::int64_t rank() const { return value_->rank(); }

  /// The op of this name, with this as its first operand and `others` after it.
  Expr apply(std::string_view name, ListRef<Setting> settings = {}) const;
  Expr with(std::string_view name, ValueRange others, ListRef<Setting> settings = {}) const;

  /// A number of this tensor's dtype.
  Expr constant(const Literal& number) const;
  /// That number in this tensor's shape.
  Expr filled(const Literal& number) const;

  // Axes may count from the end.
  std::int64_t axis(std::int64_t given) const { return normalize_axis(given, rank()); }
  /// `kDynamic` if it is not static.
  std::int64_t dim(std::int64_t axis) const;
  Expr size(std::int64_t axis) const;
  std::vector<Expr> sizes() const;

  Expr cast(DType dtype) const;
  Expr reshape(const Ints& dims) const;
  Expr reshape(const std::vector<Expr>& sizes) const;
  Expr expand(const std::vector<Expr>& sizes) const;
  Expr transpose(const Ints& order) const;
  Expr move_axis(std::int64_t from, std::int64_t to) const;
  Expr unsqueeze(const Ints& axes) const;
  Expr squeeze(const Ints& axes) const;
  Expr slice(std::int64_t axis, std::int64_t start, std::int64_t end) const;
  Expr slice(std::int64_t axis, Expr start, Expr end) const;
  Expr gather(std::int64_t axis, Expr index) const;
  /// No axes means all of them.
  Expr reduce(std::string_view name, const Ints& axes, bool keepdim) const;
  /// This tensor of rank 1, shaped to broadcast along `axis` of one of `rank`.
  Expr along(std::int64_t axis, std::int64_t rank) const;

 private:
  OpBuilder* builder_;
  Value* value_;
};

/// What a decomposition returns.
using Values = std::vector<Value*>;

Expr operator+(Expr left, Expr right);
Expr operator-(Expr left, Expr right);
Expr operator*(Expr left, Expr right);
Expr operator/(Expr left, Expr right);
Expr operator+(Expr left, double right);
Expr operator-(Expr left, double right);
Expr operator*(Expr left, double right);
Expr operator/(Expr left, double right);
Expr operator-(double left, Expr right);
Expr operator-(Expr x);
Expr floor_divide(Expr left, Expr right);
Expr maximum(Expr left, Expr right);
Expr minimum(Expr left, Expr right);

Expr operator<(Expr left, Expr right);
Expr operator>(Expr left, Expr right);
Expr operator<(Expr left, double right);
Expr operator>(Expr left, double right);
Expr equal(Expr left, Expr right);

/// Each choice has the condition's shape, or rank 0.
Expr where(Expr condition, Expr if_true, Expr if_false);
Expr concat(const std::vector<Expr>& parts, std::int64_t axis);

Expr size_literal(OpBuilder& b, std::int64_t size);
Expr product_of(OpBuilder& b, ListRef<Expr> sizes);
/// The size that two sizes broadcast to.
Expr broadcast_size(Expr left, Expr right);
/// Indexes into an axis of this size, with the negative ones counted from its end.
Expr from_the_front(Expr index, Expr size);
/// 0, 1, ... up to `count`, in its dtype.
Expr iota(Expr count);
/// The numbers of a mutable attribute, as sizes. Refuses if it is not known how many there are.
std::vector<Expr> numbers_of(OpBuilder& b, Value* array);
/// The same for one that must hold a single number.
Expr number_of(OpBuilder& b, Value* array);
/// A mutable attribute of these numbers.
Value* array_of(OpBuilder& b, const std::vector<Expr>& numbers);

std::int64_t clamp_to_int32(std::int64_t number);

/// `op` once more, with other operands and with `changes` to its attributes, mutable or not.
std::vector<Value*> remake(OpBuilder& b, const Operation& op, std::vector<Value*> operands,
                           ListRef<Setting> changes = {});
/// The same, with another first operand only.
std::vector<Value*> remake_on(Expr first, const Operation& op, ListRef<Setting> changes = {});

/// `change` applied to a tensor, or to each tensor of a vector and its index.
Value* map_tensors(OpBuilder& b, Value* value, FunctionRef<Expr(Expr, std::size_t)> change);

}  // namespace pirkit
