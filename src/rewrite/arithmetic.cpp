// The functions for formulas that compute.

#include "pirkit/rewrite/op_view.h"

namespace pirkit {

Expr apply(std::string_view name, Expr x, ListRef<Setting> settings) {
  return x.builder().op(name, {x}, settings);
}

Expr apply(std::string_view name, ListRef<Input> inputs, ListRef<Setting> settings) {
  return builder_of(inputs).op(name, inputs, settings);
}

Expr cast(Expr x, DType dtype) {
  if (x.dtype() == dtype) return x;
  const std::optional<OpView> earlier = producer(x, {"cast"});
  if (earlier && holds_all_of(x.dtype(), earlier->input().dtype())) {
    return cast(earlier->input(), dtype);
  }
  return apply("cast", x, {{"dtype", dtype}});
}

Expr to_index(Expr x) {
  return cast(x, x.builder().index_dtype());
}

Expr abs(Expr x) {
  return apply("abs", x);
}

Expr sqrt(Expr x) {
  return apply("sqrt", x);
}

Expr exp(Expr x) {
  return apply("exp", x);
}

Expr log(Expr x) {
  return apply("log", x);
}

Expr floor(Expr x) {
  return is_float(x.dtype()) ? apply("floor", x) : x;
}

Expr ceil(Expr x) {
  return is_float(x.dtype()) ? apply("ceil", x) : x;
}

Expr is_nan(Expr x) {
  return apply("isnan", x);
}

Expr pow(const Input& base, const Input& exponent) {
  const std::optional<double> fixed = exponent.number();
  if (!fixed) return apply("elementwise_pow", {base, exponent});
  const Expr x = *base.expr();
  if (fixed == 1) return x;
  return fixed == 0.5 ? sqrt(x) : apply("pow", x, {{"y", *fixed}});
}

Expr floor_div(const Input& a, const Input& b) {
  const bool is_by_one = a.expr() && (b.expr() ? b.expr()->real() : b.number()) == 1;
  return is_by_one ? floor(a / b) : apply("floor_divide", {a, b});
}

Expr ceil_div(const Input& a, const Input& b) {
  const Expr divisor = builder_of({a, b}).constant(b, common_dtype({a, b}));
  return (a + (divisor - 1)) / divisor;
}

Expr minimum(const Input& a, const Input& b) {
  return apply("minimum", {a, b});
}

Expr maximum(const Input& a, const Input& b) {
  return apply("maximum", {a, b});
}

Expr clip(Expr x, const Input& low, const Input& high) {
  const bool is_plain = low.number() && high.number() && is_float(x.dtype());
  return is_plain ? apply("clip", {x, low, high}) : minimum(maximum(x, low), high);
}

Expr where(Expr condition, const Input& a, const Input& b) {
  ExprBuilder& builder = condition.builder();
  const bool are_whole = !a.expr() && !b.expr() && !a.is_real_literal() && !b.is_real_literal();
  const DType dtype = are_whole ? builder.index_dtype() : common_dtype({a, b});
  const Expr holds = cast(condition, DType::Bool);
  const Expr first = builder.constant(a, dtype);
  const Expr second = builder.constant(b, dtype);
  if (const std::optional<std::int64_t> known = holds.integer()) {
    const Expr chosen = *known != 0 ? first : second;
    const Expr other = *known != 0 ? second : first;
    const bool is_covered = element_count(other.dims()) == 1 && other.rank() <= chosen.rank();
    if (holds.rank() <= chosen.rank() && (is_covered || have_one_shape(chosen, other)))
      return chosen;
  }
  const bool are_alike = have_one_shape(holds, first) && have_one_shape(holds, second);
  return apply(are_alike ? "where" : "pirkit.select", {holds, first, second});
}

Expr matmul(Expr a, Expr b) {
  return apply("matmul", {a, b});
}

Expr softmax(Expr x, std::int64_t axis) {
  return apply("softmax", x, {{"axis", axis}});
}

Expr cumsum(Expr x, std::int64_t axis) {
  return apply("cumsum", x, {{"axis", x.axis(axis)}});
}

Expr reduce(std::string_view name, Expr x, const Ints& axes, bool keep_dims) {
  if (axes.empty() || x.rank() == 0) return x;
  std::vector<Setting> settings = {{"axis", sorted_axes(x, axes)}, {"keepdim", keep_dims}};
  if (name == "prod") settings.push_back({"reduce_all", false});
  // By default, `sum` widens integers.
  if (name == "sum" && !is_float(x.dtype())) settings.push_back({"dtype", x.dtype()});
  return apply(name, x, settings);
}

Expr reduce_sum(Expr x, const Ints& axes, bool keep_dims) {
  return reduce("sum", x, axes, keep_dims);
}

Expr reduce_mean(Expr x, const Ints& axes, bool keep_dims) {
  return reduce("mean", x, axes, keep_dims);
}

Expr reduce_max(Expr x, const Ints& axes, bool keep_dims) {
  return reduce("max", x, axes, keep_dims);
}

Expr reduce_min(Expr x, const Ints& axes, bool keep_dims) {
  return reduce("min", x, axes, keep_dims);
}

Expr argmax(Expr x, std::int64_t axis, bool keep_dims) {
  return to_index(apply("argmax", x, {{"axis", x.axis(axis)}, {"keepdims", keep_dims}}));
}

}  // namespace pirkit
