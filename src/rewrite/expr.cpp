#include "pirkit/rewrite/expr.h"

#include <algorithm>
#include <cmath>

#include "pirkit/ops/constants.h"
#include "pirkit/rewrite/functions.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// Whether `other` is a single number that leaves the value, the dtype and the rank of `x` alone.
bool is_neutral_for(const Input& x, const Input& other, double neutral) {
  if (!x.expr()) return false;
  if (!other.expr()) return other.number() == neutral;
  return other.expr()->real() == neutral && other.expr()->rank() <= x.expr()->rank() &&
         common_dtype({x, other}) == x.expr()->dtype();
}

/// Whether `scale` can combine the two. It needs no constant, and runtimes fuse it.
bool suits_scale(const Input& x, const Input& other) {
  return x.expr() && x.expr()->dtype() == DType::F32 && other.number() &&
         std::abs(*other.number()) <= std::numeric_limits<float>::max();
}

Expr on_bools(std::string_view name, Expr a, Expr b, double neutral) {
  a = cast(a, DType::Bool);
  b = cast(b, DType::Bool);
  if (is_neutral_for(a, b, neutral)) return a;
  return is_neutral_for(b, a, neutral) ? b : apply(name, {a, b});
}

bool has_exact_equality(const Input& a, const Input& b) {
  return !is_float(common_dtype({a, b})) ||
         builder_of({a, b}).capabilities().compares_floats_exactly;
}

}  // namespace

ExprBuilder& Expr::builder() const {
  value();
  return *builder_;
}

Value* Expr::value() const {
  if (!value_) fail_invalid("an operand is missing");
  return value_;
}

DType Expr::dtype() const {
  if (const auto* unranked = type().get_if<ElementType>()) return unranked->dtype;
  if (!type().dense()) refuse("it needs a dense tensor");
  return value_->dtype();
}

const Ints& Expr::dims() const {
  if (!has_rank()) refuse("it needs a dense tensor of a known rank");
  return value_->dims();
}

std::int64_t Expr::axis(std::int64_t axis) const {
  if (rank() == 0) refuse("it needs a tensor that has an axis");
  return normalize_axis(axis, rank());
}

std::int64_t Expr::size(std::int64_t axis) const {
  return std::max(dims()[this->axis(axis)], kDynamic);  // Paddle also declares -2 and the like.
}

std::optional<Tensor> Expr::constant() const {
  const bool reads_weights = value_ && builder_->capabilities().has_constant_weights;
  return reads_weights ? constant_tensor(value_) : literal_tensor(value_);
}

std::optional<Ints> Expr::ints() const {
  const std::optional<Tensor> tensor = constant();
  return tensor ? std::optional(tensor->to_ints()) : constant_ints(value_);
}

std::optional<std::int64_t> Expr::integer() const {
  return real() ? std::optional(constant()->to_ints()[0]) : std::nullopt;
}

std::optional<double> Expr::real() const {
  if (!value_ || !has_rank() || element_count(dims()) != 1 || is_complex(dtype())) return {};
  const std::optional<Tensor> tensor = constant();
  return tensor && tensor->size() == 1 ? std::optional(tensor->to_doubles()[0]) : std::nullopt;
}

std::vector<Value*> values_of(const Exprs& exprs) {
  std::vector<Value*> values;
  values.reserve(exprs.size());
  for (const Expr expr : exprs) {
    values.push_back(expr.exists() ? expr.value() : nullptr);
  }
  return values;
}

Expr assume(Expr x, const Ints& dims) {
  const bool fits = x.has_rank() ? x.rank() == std::ssize(dims) : x.type().is<ElementType>();
  if (!fits) return x;
  TensorType known = x.has_rank() ? *x.type().dense() : TensorType{x.dtype(), dims};
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (known.dims[i] < 0) known.dims[i] = std::max(dims[i], kDynamic);
  }
  x.value()->set_type(x.builder().context().type(std::move(known)));
  return x;
}

bool Input::is_real_literal() const {
  return std::holds_alternative<double>(data_) ||
         std::holds_alternative<std::vector<double>>(data_);
}

std::optional<double> Input::number() const {
  if (const auto* whole = std::get_if<std::int64_t>(&data_)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(&data_);
  return real ? std::optional(*real) : std::nullopt;
}

ExprBuilder& builder_of(ListRef<Input> inputs) {
  for (const Input& input : inputs) {
    if (input.expr()) return input.expr()->builder();
  }
  fail_internal("an op cannot be built from literals alone");
}

DType common_dtype(ListRef<Input> inputs) {
  std::optional<DType> common;
  for (const Input& input : inputs) {
    if (!input.expr() || !input.exists()) continue;
    common = promote(common.value_or(input.expr()->dtype()), input.expr()->dtype());
  }
  const bool are_real = std::ranges::any_of(inputs, &Input::is_real_literal);
  return common.value_or(are_real ? DType::F32 : DType::I64);
}

Expr operator+(const Input& a, const Input& b) {
  if (is_neutral_for(a, b, 0)) return *a.expr();
  if (is_neutral_for(b, a, 0) || suits_scale(b, a)) return b + a;
  if (!suits_scale(a, b)) return apply("add", {a, b});
  return apply("scale", *a.expr(), {{"bias", static_cast<float>(*b.number())}});
}

Expr operator-(const Input& a, const Input& b) {
  if (is_neutral_for(a, b, 0)) return *a.expr();
  return suits_scale(a, b) ? a + -*b.number() : apply("subtract", {a, b});
}

Expr operator*(const Input& a, const Input& b) {
  if (is_neutral_for(a, b, 1)) return *a.expr();
  if (is_neutral_for(b, a, 1) || suits_scale(b, a)) return b * a;
  if (!suits_scale(a, b)) return apply("multiply", {a, b});
  return apply("scale", *a.expr(), {{"scale", static_cast<float>(*b.number())}});
}

Expr operator/(const Input& a, const Input& b) {
  return is_neutral_for(a, b, 1) ? *a.expr() : apply("divide", {a, b});
}

Expr operator%(const Input& a, const Input& b) {
  return apply("remainder", {a, b});
}

Expr operator-(Expr x) {
  return x * -1;
}

Expr operator==(const Input& a, const Input& b) {
  if (has_exact_equality(a, b)) return apply("equal", {a, b});
  const Expr is_at_most = a <= b;
  return is_at_most && a >= b;
}

Expr operator!=(const Input& a, const Input& b) {
  return has_exact_equality(a, b) ? apply("not_equal", {a, b}) : !(a == b);
}

Expr operator<(const Input& a, const Input& b) {
  return apply("less_than", {a, b});
}

Expr operator<=(const Input& a, const Input& b) {
  return apply("less_equal", {a, b});
}

Expr operator>(const Input& a, const Input& b) {
  return apply("greater_than", {a, b});
}

Expr operator>=(const Input& a, const Input& b) {
  return apply("greater_equal", {a, b});
}

Expr operator&&(Expr a, Expr b) {
  return on_bools("logical_and", a, b, 1);
}

Expr operator||(Expr a, Expr b) {
  return on_bools("logical_or", a, b, 0);
}

Expr operator!(Expr x) {
  return apply("logical_not", cast(x, DType::Bool));
}

}  // namespace pirkit
