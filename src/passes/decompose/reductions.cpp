// Norms, normalisations and products of matrices, in plain reductions and `matmul`.

#include <algorithm>
#include <array>
#include <cmath>

#include "passes/decompose/decompose.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

Expr power(Expr x, double exponent) {
  if (exponent == 1) return x;
  if (exponent == 2) return x * x;
  return exponent == 0.5 ? x.apply("sqrt") : x.apply("pow", {{"y", exponent}});
}

Values log_softmax_as_difference(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Ints axes = {op.attr("axis").as_int()};
  // Paddle's kernel cuts off there too.
  const Expr shifted = maximum(x - x.reduce("max", axes, true), x.constant(-64));
  return {shifted - shifted.apply("exp").reduce("sum", axes, true).apply("log")};
}

Values logsumexp_as_sum(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Ints axes = op.attr("reduce_all").as_bool() ? Ints{} : op.attr("axis").as_ints();
  const bool keepdim = op.attr("keepdim").as_bool();
  const Expr total = (x - x.reduce("max", axes, true)).apply("exp").reduce("sum", axes, keepdim);
  return {total.apply("log") + x.reduce("max", axes, keepdim)};
}

Values extremum_as_plain(OpBuilder& b, Operation& op) {
  const std::string_view name = op.is("pd_op.amax") ? "max" : "min";
  return {
      Expr(b, op.operand(0)).reduce(name, op.attr("axis").as_ints(), op.attr("keepdim").as_bool())};
}

Values p_norm_as_sum(OpBuilder& b, Operation& op) {
  const Expr size = Expr(b, op.operand(0)).apply("abs");
  const double order = op.attr("porder").as_double();
  const Ints axes = op.attr("asvector").as_bool() ? Ints{} : Ints{op.attr("axis").as_int()};
  const bool keepdim = op.attr("keepdim").as_bool();
  if (std::isinf(order)) return {size.reduce(order > 0 ? "max" : "min", axes, keepdim)};
  if (order == 0) return {(size > 0.0).cast(size.dtype()).reduce("sum", axes, keepdim)};
  return {power(power(size, order).reduce("sum", axes, keepdim), 1 / order)};
}

Values frobenius_norm_as_sum(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const std::optional<Ints> axes =
      op.attr("reduce_all").as_bool() ? Ints{} : constant_ints(op.operand(1));
  if (!axes) refuse("its axes are computed at run time");
  return {(x * x).reduce("sum", *axes, op.attr("keep_dim").as_bool()).apply("sqrt")};
}

Values instance_norm_as_means(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (x.rank() < 3) refuse("it has no spatial axes");
  const Ints axes = axes_between(2, x.rank());
  const Expr centred = x - x.reduce("mean", axes, true);
  const Expr variance = (centred * centred).reduce("mean", axes, true);
  Expr y = centred / (variance + op.attr("epsilon").as_double()).apply("sqrt");
  if (op.operand(1)) y = y * Expr(b, op.operand(1)).along(1, x.rank());
  if (op.operand(2)) y = y + Expr(b, op.operand(2)).along(1, x.rank());
  return {y};
}

Values lp_pool_as_average(OpBuilder& b, Operation& op) {
  const double order = op.attr("norm_type").as_double();
  const Ints window = op.attr("kernel_size").as_ints();
  if (!std::isfinite(order) || order == 0) refuse("its norm is of order {}", order);
  if (op.attr("adaptive").as_bool() || op.attr("global_pooling").as_bool()) {
    refuse("its window depends on the input");
  }
  const Expr powers = power(Expr(b, op.operand(0)), order);
  const auto average = [&](Expr x) {
    return x.apply("pool2d", {{"kernel_size", window},
                              {"strides", op.attr("strides")},
                              {"paddings", op.attr("paddings")},
                              {"ceil_mode", op.attr("ceil_mode")},
                              {"exclusive", false},
                              {"data_format", op.attr("data_format")},
                              {"pooling_type", "avg"},
                              {"global_pooling", false},
                              {"adaptive", false},
                              {"padding_algorithm", op.attr("padding_algorithm")}});
  };
  if (op.attr("ceil_mode").as_bool()) refuse("its last windows may be cut short");
  return {
      power(average(powers) * static_cast<double>(element_count(window).value_or(0)), 1 / order)};
}

Values product_as_matmul(OpBuilder& b, Operation& op) {
  return {b.value("matmul", op.operands())};
}

Values addmm_as_matmul(OpBuilder& b, Operation& op) {
  const Expr product = Expr(b, op.operand(1)).with("matmul", {op.operand(2)});
  return {product * op.attr("alpha").as_double() +
          Expr(b, op.operand(0)) * op.attr("beta").as_double()};
}

/// A factor of an einsum, with a letter for each of its axes.
struct Factor {
  Expr tensor;
  std::string letters;

  bool has(char letter) const { return letters.find(letter) != std::string::npos; }
  std::int64_t axis_of(char letter) const {
    return static_cast<std::int64_t>(letters.find(letter));
  }

  /// With just these axes, in this order: the others are summed over.
  Expr arranged(const std::string& wanted) const {
    Ints summed;
    std::string kept;
    for (const char letter : letters) {
      if (wanted.find(letter) == std::string::npos) {
        summed.push_back(axis_of(letter));
      } else {
        kept += letter;
      }
    }
    Ints order;
    for (const char letter : wanted) {
      if (!has(letter)) refuse("its equation has a result axis that no operand has");
      order.push_back(static_cast<std::int64_t>(kept.find(letter)));
    }
    return (summed.empty() ? tensor : tensor.reduce("sum", summed, false)).transpose(order);
  }

  std::vector<Expr> sizes_of(const std::string& wanted) const {
    std::vector<Expr> sizes;
    for (const char letter : wanted) {
      sizes.push_back(tensor.size(axis_of(letter)));
    }
    return sizes;
  }

  /// As a batch of matrices.
  Expr matrices(const std::string& batch, const std::string& rows,
                const std::string& columns) const {
    const Expr ordered = arranged(batch + rows + columns);
    if (rows.size() == 1 && columns.size() == 1) return ordered;
    std::vector<Expr> sizes = sizes_of(batch);
    sizes.push_back(product_of(tensor.builder(), sizes_of(rows)));
    sizes.push_back(product_of(tensor.builder(), sizes_of(columns)));
    return ordered.reshape(sizes);
  }
};

/// `needed` are the letters of the result and of the factors that are yet to come.
Factor contracted(const Factor& left, const Factor& right, const std::string& needed) {
  const auto is_needed = [&](char letter) { return needed.find(letter) != std::string::npos; };
  std::string batch;
  std::string rows;
  std::string inner;
  std::string columns;
  for (const char letter : left.letters) {
    if (right.has(letter)) (is_needed(letter) ? batch : inner) += letter;
    if (!right.has(letter) && is_needed(letter)) rows += letter;
  }
  for (const char letter : right.letters) {
    if (!left.has(letter) && is_needed(letter)) columns += letter;
  }
  Expr product =
      left.matrices(batch, rows, inner).with("matmul", {right.matrices(batch, inner, columns)});
  if (rows.size() != 1 || columns.size() != 1) {
    std::vector<Expr> sizes = product.sizes();
    sizes.erase(sizes.end() - 2, sizes.end());
    std::ranges::copy(left.sizes_of(rows), std::back_inserter(sizes));
    std::ranges::copy(right.sizes_of(columns), std::back_inserter(sizes));
    product = product.reshape(sizes);
  }
  return {product, batch + rows + columns};
}

/// Spells out "..." as the last `count` of some letters that no equation has.
std::string without_ellipsis(std::string term, std::int64_t rank) {
  const std::size_t at = term.find("...");
  if (at != std::string::npos) {
    std::string implied;
    for (std::int64_t i = rank - (std::ssize(term) - 3); i > 0; --i) {
      implied += static_cast<char>(i);
    }
    term.replace(at, 3, implied);
  }
  std::string sorted = term;
  std::ranges::sort(sorted);
  if (std::ssize(term) != rank || std::ranges::adjacent_find(sorted) != sorted.end()) {
    refuse("its equation takes a diagonal, or does not fit its operands");
  }
  return term;
}

Values einsum_as_matmuls(OpBuilder& b, Operation& op) {
  std::string equation = op.attr("equation").as_string();
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  if (arrow == std::string::npos) refuse("its equation {} has no result", quote(equation));
  const std::string wanted = without_ellipsis(equation.substr(arrow + 2), op.result()->rank());

  std::vector<Factor> factors;
  std::size_t start = 0;
  for (Value* tensor : b.split(op.operand(0))) {
    if (start > arrow) refuse("its equation has too few terms");
    const std::size_t end = std::min(equation.find(',', start), arrow);
    factors.push_back(
        {Expr(b, tensor), without_ellipsis(equation.substr(start, end - start), tensor->rank())});
    start = end + 1;
  }
  if (factors.empty() || factors.size() > 2) refuse("it has {} operands", factors.size());
  const Factor whole =
      factors.size() == 1 ? factors[0] : contracted(factors[0], factors[1], wanted);
  return {whole.arranged(wanted)};
}

}  // namespace

HookTable<Decomposition> reduction_decompositions() {
  static constexpr auto kHooks = std::to_array<Hook<Decomposition>>({
      {"log_softmax_as_difference", log_softmax_as_difference},
      {"logsumexp_as_sum", logsumexp_as_sum},
      {"extremum_as_plain", extremum_as_plain},
      {"p_norm_as_sum", p_norm_as_sum},
      {"frobenius_norm_as_sum", frobenius_norm_as_sum},
      {"instance_norm_as_means", instance_norm_as_means},
      {"lp_pool_as_average", lp_pool_as_average},
      {"product_as_matmul", product_as_matmul},
      {"addmm_as_matmul", addmm_as_matmul},
      {"einsum_as_matmuls", einsum_as_matmuls},
  });
  return kHooks;
}

}  // namespace pirkit
