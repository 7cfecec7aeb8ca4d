// Random tensors. They follow Paddle's distributions, but no seed gives Paddle's numbers.

#include <array>

#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/hooks/creation.h"
#include "convert/onnx/hooks/sorting.h"

namespace pirkit::onnx {
namespace {

/// `node` is "RandomUniformLike", for [0, 1), or "RandomNormalLike".
Term draw(std::string_view node, Graph& g, const SourceOp& op, const IntList& sizes, DType dtype) {
  std::vector<Setting> attributes;
  if (op.has("seed") && op.integer("seed") != 0) attributes.push_back({"seed", op.real("seed")});
  const DType working = dtype == DType::F64 ? dtype : DType::F32;
  return g.op(node, {g.full(sizes, 0, working)}, attributes);
}

Term draw_unit(Graph& g, const SourceOp& op, const IntList& sizes, DType dtype = DType::F64) {
  return draw("RandomUniformLike", g, op, sizes, dtype);
}

IntList drawn_sizes(const SourceOp& op) {
  if (op.has("x")) return shape_of(op["x"]);
  return op.has("input") ? batch_size_like(op) : IntList(op.int_list("shape"));
}

DType drawn_dtype(const SourceOp& op) {
  return op.has("x") ? op["x"].dtype() : op.dtype("dtype");
}

Results lower_uniform(Graph& g, const SourceOp& op) {
  if (op.has("diag_num") && op.integer("diag_num") > 0) refuse("it also fills a diagonal");
  const Term unit = draw_unit(g, op, drawn_sizes(op), drawn_dtype(op));
  const Term low = op.scalar("min", unit.dtype());
  return {cast(unit * (op.scalar("max", unit.dtype()) - low) + low, drawn_dtype(op))};
}

Results lower_gaussian(Graph& g, const SourceOp& op) {
  const Term standard = draw("RandomNormalLike", g, op, drawn_sizes(op), drawn_dtype(op));
  return {cast(standard * op.real("std") + op.real("mean"), drawn_dtype(op))};
}

Results lower_randint(Graph& g, const SourceOp& op) {
  const double count = op.real("high") - op.real("low");
  const Term offsets = cast(draw_unit(g, op, drawn_sizes(op)) * count, DType::I64);
  return {cast(offsets + op.integer("low"), op.dtype("dtype"))};
}

Results lower_randperm(Graph& g, const SourceOp& op) {
  const std::int64_t count = op.integer("n");
  return {cast(top_k(draw_unit(g, op, {count}), count, 0, true).indices, op.dtype("dtype"))};
}

Results lower_bernoulli(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  return {cast(draw_unit(g, op, shape_of(x)) < cast(x, DType::F64), x.dtype())};
}

Term draw_exponential(Graph& g, const SourceOp& op) {
  return -log(1 - draw_unit(g, op, shape_of(op["x"])));
}

Results lower_exponential(Graph& g, const SourceOp& op) {
  return {cast(draw_exponential(g, op) / op.real("lam"), op["x"].dtype())};
}

Results lower_multinomial(Graph& g, const SourceOp& op) {
  const Term weights = cast(op["x"], DType::F64);
  const Term count = op.scalar("num_samples", DType::I64);
  if (!op.flag("replacement")) {
    // A race of exponential clocks, each as fast as its weight.
    return {top_k(weights / draw_exponential(g, op), count, -1, true).indices};
  }
  const Term totals = cumsum(weights, -1);
  const Term shares = totals / gather(totals, Ints{-1}, -1);
  return {search_sorted(shares, draw_unit(g, op, {shape_of(weights, 0, -1), count}), Side::Right)};
}

}  // namespace

HookTable<Lowering> random_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"uniform", lower_uniform},
      {"gaussian", lower_gaussian},
      {"randint", lower_randint},
      {"randperm", lower_randperm},
      {"bernoulli", lower_bernoulli},
      {"exponential", lower_exponential},
      {"multinomial", lower_multinomial},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
