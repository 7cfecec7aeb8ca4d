#include "decompose/gradients/rules.h"

#include <algorithm>
#include <array>

#include "decompose/math/complex.h"
#include "ops/record_parser.h"
#include "pirkit/ops/registry.h"
#include "rewrite/formula.h"

namespace pirkit {
namespace {

struct GradientRule {
  std::function<GradientFunction> function;
  bool takes_complex = false;
};

/// For `out_grad`, the place of the result `out`.
std::optional<std::size_t> differentiated_result(const OpDef& def, std::string_view name) {
  constexpr std::string_view kSuffix = "_grad";
  if (!name.ends_with(kSuffix)) return std::nullopt;
  return def.result_index(name.substr(0, name.size() - kSuffix.size()));
}

Exprs evaluate_gradients(const Formula& formula, const Pullback& pullback) {
  const OpView& op = pullback.op;
  const auto given = [&](std::string_view name) -> Datum {
    if (const auto index = op.def().result_index(name)) return pullback.results[*index];
    const std::optional<std::size_t> index = differentiated_result(op.def(), name);
    if (!index) return field_of(op, name);
    return gradient_or_zeros(pullback.gradients[*index], pullback.results[*index]);
  };
  Exprs gradients;
  for (const Datum& datum : evaluate(formula, op.builder(), given)) {
    if (!std::holds_alternative<Expr>(datum)) fail_invalid("a gradient must be a tensor, or _");
    gradients.push_back(std::get<Expr>(datum));
  }
  return gradients;
}

GradientRule parse_gradient_rule(Context& context, const OpDef& def) {
  const Clause* clause = def.find_clause("gradient");
  if (!clause) return {};
  Lexer lexer = lex(*clause);
  const bool takes_complex = accept_complex_label(lexer);
  if (lexer.accept("hook")) {
    const std::array families = {array_gradients(), layer_gradients(), matrix_gradients(),
                                 tensor_gradients()};
    GradientFunction* hook = parse_hook<GradientFunction>(lexer, families);
    lexer.expect_end();
    return {hook, takes_complex};
  }
  Formula formula = parse_formula(context, lexer);
  check_formula(context, lexer, formula, [&](std::string_view name) {
    return has_field(def, name) || def.result_index(name) || differentiated_result(def, name);
  });
  if (formula.results.size() > def.operands.size()) {
    lexer.fail_at(formula.results.back().token, "the op has no operand for this gradient");
  }
  return {std::bind_front(evaluate_gradients, std::move(formula)), takes_complex};
}

const GradientRule& gradient_rule_of(Context& context, const OpDef& def) {
  return parsed_once<GradientRule>(context, def, parse_gradient_rule);
}

/// Undoes broadcasting and the promotion of dtypes, so that no rule has to.
Expr fitted_to_operand(Expr gradient, const OpView& op, std::size_t index) {
  Exprs others = op.builder().wrap(op.operation().operands());
  const Expr operand = others[index];
  if (!operand.has_rank()) return gradient;
  others.erase(others.begin() + static_cast<std::ptrdiff_t>(index));
  if (op.def().has_trait("elementwise") || element_count(operand.dims()) == 1) {
    gradient = summed_to(gradient, operand, others);
  }
  return cast(gradient, operand.dtype());
}

/// Whether `other` may be longer than `x` on that axis, which is counted from the end.
bool may_stretch(Expr x, Expr other, std::int64_t axis) {
  if (!other.exists() || !other.has_rank()) return false;
  return other.rank() >= -axis && other.size(axis) != 1 && !have_one_shape(x, other);
}

}  // namespace

Exprs apply_gradient_rule(const Pullback& pullback) {
  const OpView& op = pullback.op;
  const GradientRule& rule = gradient_rule_of(op.builder().context(), op.def());
  if (!rule.function || (is_on_complex(op.operation()) && !rule.takes_complex)) {
    refuse("it has no gradient");
  }
  Exprs gradients = rule.function(pullback);
  gradients.resize(pullback.wanted.size());
  for (std::size_t i = 0; i < gradients.size(); ++i) {
    const bool is_kept = pullback.wanted[i] && gradients[i].exists();
    gradients[i] = is_kept ? fitted_to_operand(gradients[i], op, i) : Expr();
  }
  return gradients;
}

void check_gradient_rule(Context& context, const OpDef& def) {
  gradient_rule_of(context, def);
}

Expr zero_gradient(Expr x) {
  ExprBuilder& b = x.builder();
  if (x.type().is<TensorArrayType>()) return b.full(Ints(x.value()->rank() + 1, 1), 0, x.dtype());
  if (!x.type().is<VectorType>()) return full_like(x, 0);
  Exprs parts = b.parts(x);
  std::ranges::transform(parts, parts.begin(), zero_gradient);
  return b.list(parts);
}

Expr gradient_or_zeros(Expr gradient, Expr x) {
  return gradient.exists() ? gradient : zero_gradient(x);
}

Expr sum_of_gradients(Expr a, Expr b, Expr x) {
  if (!a.exists() || !b.exists()) return a.exists() ? a : b;
  if (x.type().is<TensorArrayType>()) {
    const Expr grown = grown_to(a, sizes_of(b));
    return grown + grown_to(b, sizes_of(grown));
  }
  if (!x.type().is<VectorType>()) return a + b;
  Exprs sums = x.builder().parts(a);
  std::ranges::transform(sums, x.builder().parts(b), sums.begin(), std::plus<Expr>());
  return x.builder().list(sums);
}

Expr summed_to(Expr gradient, Expr x, const Exprs& others) {
  gradient = with_rank(reduce_sum(gradient, axes_between(0, gradient.rank() - x.rank())), x.rank());
  Ints stretched;
  bool depends_on_sizes = false;
  for (const std::int64_t axis : axes_between(-x.rank(), 0)) {
    if (x.size(axis) == 1 && gradient.size(axis) != 1) stretched.push_back(axis);
    const auto stretches = [&](Expr other) { return may_stretch(x, other, axis); };
    depends_on_sizes |= x.size(axis) == kDynamic && std::ranges::any_of(others, stretches);
  }
  gradient = reduce_sum(gradient, stretched, true);
  return depends_on_sizes ? apply("pirkit.sum_to", {gradient, x}) : gradient;
}

Expr with_reduced_axes(Expr reduced, Expr x, const Ints& axes) {
  if (reduced.rank() == x.rank()) return reduced;
  return unsqueeze(with_rank(reduced, x.rank() - std::ssize(axes)), axes);
}

Expr grown_to(Expr x, const Exprs& sizes) {
  if (x.rank() != std::ssize(sizes)) refuse("the elements of a tensor array differ in rank");
  Exprs missing;
  for (const std::int64_t axis : axes_between(0, x.rank())) {
    missing.push_back(maximum(sizes[axis] - dim(x, axis), 0));
  }
  return pad(x, Ints(x.rank(), 0), missing);
}

}  // namespace pirkit
