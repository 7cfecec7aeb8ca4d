#pragma once

#include <functional>

#include "pirkit/rewrite/functions.h"

namespace pirkit {

/// A new value for an operand or an attribute, by its name in the record.
struct Override {
  Override(std::string_view name, Expr operand) : name(name), value(operand) {}
  Override(std::string_view name, Literal literal) : name(name), value(std::move(literal)) {}

  std::string_view name;
  std::variant<Expr, Literal> value;
};

/// The op that is being rewritten, read by the names in its record.
class OpView {
 public:
  OpView(ExprBuilder& builder, Operation& op);

  ExprBuilder& builder() const { return *builder_; }
  Operation& operation() const { return *op_; }
  /// Throws for an op without a record.
  const OpDef& def() const;

  /// Whether the op has this name, as in `op.is("conv2d")`. Its in-place form matches too.
  bool is(std::string_view name) const;
  /// Whether the record has this attribute, or has this operand and it is given.
  bool has(std::string_view name) const;

  // Operands.
  Expr operator[](std::string_view name) const;  ///< `Expr()` if it is omitted.
  Exprs list(std::string_view name) const;       ///< The tensors of a list; none if it is omitted.
  /// The first operand, for code that serves ops which call it by different names.
  Expr input() const;

  // An attribute, or an operand that is a constant. One that is computed at run time is refused.
  Attribute attr(std::string_view name) const { return op_->attr(name); }
  bool flag(std::string_view name) const { return integer(name) != 0; }
  std::int64_t integer(std::string_view name) const;
  double real(std::string_view name) const;
  Ints ints(std::string_view name) const;
  std::vector<double> reals(std::string_view name) const;
  const std::string& text(std::string_view name) const { return attr(name).as_string(); }
  DType dtype(std::string_view name) const { return attr(name).as_dtype(); }

  // An attribute or an operand, constant or not.
  std::optional<Ints> known_ints(std::string_view name) const;
  Expr int_list(std::string_view name) const;             ///< A vector of the index dtype.
  Expr scalar(std::string_view name, DType dtype) const;  ///< Of rank 0.
  Expr index(std::string_view name) const;                ///< The same in the index dtype.

  // Results.
  bool is_used(std::string_view result_name) const;
  Type result_type(std::size_t index = 0) const { return op_->result(index)->type(); }
  /// How many tensors the first result, a list, holds.
  std::int64_t result_count() const;

  /// Builds a copy of the op, with `changes`.
  Exprs remake(ListRef<Override> changes = {}) const { return remake_as(op_->name(), changes); }
  /// The same with another first operand too.
  Exprs remake(Expr input, ListRef<Override> changes = {}) const;
  /// Another op, which takes from this one the operands and attributes of the same names.
  Exprs remake_as(std::string_view name, ListRef<Override> changes = {}) const;
  /// Changes the op itself. Its results must keep their types.
  void set(const Override& change) const;

 private:
  /// Null if the record has an operand of this name.
  Attribute attribute_of(std::string_view name) const;

  ExprBuilder* builder_;
  Operation* op_;
  const OpDef* def_;
};

/// The op that defines `x`, if it has one of these names.
std::optional<OpView> producer(Expr x, ListRef<std::string_view> names);
/// The same, if it has this trait.
std::optional<OpView> producer_with(Expr x, std::string_view trait);

/// Builds the values that stand for the results of `op`. Those left off the end, or that do not
/// exist, must be unused. It returns nothing if it has nothing to do, and calls `refuse` if the op
/// can neither stay nor be replaced in this way.
using RewriteFunction = Exprs(const OpView& op);
using Rewrite = std::function<RewriteFunction>;

/// Declines the op at hand, with a reason for the user: "its axis is computed at run time".
[[noreturn]] void refuse(std::string reason);

/// Lets the clauses of records name `rewrite`, as in `decompose NAME`. Call it before they load.
void register_hook(Context& context, std::string name, Rewrite rewrite);

}  // namespace pirkit
