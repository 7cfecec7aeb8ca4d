// Products of matrices: linear layers, attention, and the plain ones.

#include <algorithm>
#include <cmath>

#include "decompose/forms.h"
#include "support/format.h"
#include "targets/torch/bias.h"
#include "targets/torch/forms.h"

namespace pirkit::torch {
namespace {

/// As `producer`, past the ops that only copy.
std::optional<OpView> source_of(Expr x, ListRef<std::string_view> names) {
  const std::optional<OpView> copy = producer(x, {"assign", "cast"});
  return copy && copy->input().dtype() == x.dtype() ? source_of(copy->input(), names)
                                                    : producer(x, names);
}

/// If `x` is a tensor times or divided by a constant, sets it to that tensor, and returns the
/// factor. Otherwise returns 1.
double take_factor(Translator& t, Expr& x) {
  const std::optional<OpView> op = source_of(x, {"scale", "multiply", "divide"});
  if (!op || (op->is("scale") && op->real("bias") != 0)) return 1;
  const Expr factor = (*op)[op->is("scale") ? "scale" : "y"];
  if (!factor.real() || !t.held_numbers(factor) || op->input().type() != x.type()) return 1;
  x = op->input();
  return op->is("divide") ? 1 / *factor.real() : *factor.real();
}

/// If `scores` is a sum with a mask, sets it to the other term, and returns the mask.
Expr take_mask(Expr& scores) {
  const std::optional<OpView> sum = source_of(scores, {"add"});
  if (!sum) return {};
  const Expr mask = (*sum)["y"];
  // The sum may not be larger than the scores, and PyTorch wants a mask of two axes or more.
  const auto fits = [](std::int64_t own, std::int64_t size) {
    return own == size || own == kDynamic;
  };
  if (mask.dtype() != scores.dtype() || mask.rank() < 2 ||
      !std::ranges::equal(sum->input().dims(), scores.dims(), fits)) {
    return {};
  }
  scores = sum->input();
  return mask;
}

/// The call for an attention that ends in `product`, which multiplies the weights and the values.
/// The statements for its earlier ops are then dead, unless something else reads them.
std::optional<Code> attention_code(Translator& t, const OpView& product) {
  Expr weights = product["x"];
  Code dropout;
  if (const std::optional<OpView> op = source_of(weights, {"dropout"})) {
    const std::optional<double> rate = (*op)["p"].real();
    if (!rate) return std::nullopt;
    if (*rate != 0)
      dropout = strformat("dropout_p={} if self.training else 0.0", real_literal(*rate));
    weights = op->input();
  }
  const std::optional<OpView> softmax = source_of(weights, {"softmax"});
  if (!softmax || product.flag("transpose_x") || weights.rank() < 3 ||
      weights.axis(softmax->integer("axis")) != weights.rank() - 1) {
    return std::nullopt;
  }
  Expr scores = softmax->input();
  const Expr mask = take_mask(scores);
  double scale = take_factor(t, scores);
  const std::optional<OpView> scoring = source_of(scores, {"matmul"});
  if (!scoring || scoring->flag("transpose_x")) return std::nullopt;
  Expr queries = (*scoring)["x"];
  Expr keys = (*scoring)["y"];
  const Expr values = oriented_factor(product, "y");
  const auto has_rank_of_scores = [&](Expr x) { return x.rank() == scores.rank(); };
  if (!std::ranges::all_of(Exprs{queries, keys, values}, has_rank_of_scores)) return std::nullopt;
  scale *= take_factor(t, queries);
  if (!scoring->flag("transpose_y")) {
    const std::optional<OpView> earlier = producer(keys, {"transpose"});
    Ints order = earlier ? earlier->ints("perm") : axes_between(0, keys.rank());
    std::swap(order.back(), order.end()[-2]);
    keys = transpose(earlier ? earlier->input() : keys, order);
  }
  const Code usual_scale = real_literal(1 / std::sqrt(static_cast<double>(queries.size(-1))));
  if (!(scale > 0)) return std::nullopt;
  return call(
      "F.scaled_dot_product_attention",
      {t.tensor(queries), t.tensor(keys), t.tensor(values), mask.exists() ? t.tensor(mask) : "",
       dropout, keyword("scale", real_literal(scale, scores.dtype()), usual_scale)});
}

bool give_linear(Translator& t, const OpView& op) {
  const Expr weight = op["y"];
  if (!t.parameter(weight) || weight.rank() != 2 || op["x"].dtype() != weight.dtype()) return false;
  const bool is_transposed = !op.flag("transpose_y");
  const std::int64_t inputs = weight.size(is_transposed ? 0 : 1);
  const std::int64_t outputs = weight.size(is_transposed ? 1 : 0);
  const Member layer = {
      Member::Kind::Layer,
      "linear",
      "nn.Linear",
      {{"in_features", std::to_string(inputs)}, {"out_features", std::to_string(outputs)}}};
  return give_layer_with_bias(t, op, layer,
                              {"weight", t.parameter(weight), {outputs, inputs}, is_transposed},
                              op.result_type().rank() - 1, oriented_factor(op, "x"));
}

void write_matmul(Translator& t, const OpView& op) {
  if (give_linear(t, op)) return;
  if (const std::optional<Code> code = t.is_trial() ? std::nullopt : attention_code(t, op))
    return t.give(op, *code);
  const DType dtype = op.result_type().dtype();
  t.give(op, strformat("{} @ {}", t.tensor(cast(oriented_factor(op, "x"), dtype)),
                       t.tensor(cast(oriented_factor(op, "y"), dtype))));
}

void write_einsum(Translator& t, const OpView& op) {
  const std::string& equation = op.text("equation");
  if (equation.find("->") == std::string::npos || !is_float(op.result_type().dtype()))
    refuse("PyTorch reads this equation otherwise");
  std::vector<Code> arguments = t.tensors(op.list("x"));
  arguments.insert(arguments.begin(), python::string_literal(equation));
  t.give(op, call("torch.einsum", arguments));
}

}  // namespace

HookTable<Form> product_forms() {
  return {
      {"matmul", write_matmul},
      {"einsum", write_einsum},
  };
}

}  // namespace pirkit::torch
