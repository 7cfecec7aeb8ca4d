// Random tensors. They follow Paddle's distributions, but no seed gives Paddle's numbers.

#include "decompose/math/random.h"

#include "decompose/families.h"
#include "decompose/tensors/creation.h"
#include "decompose/tensors/sorting.h"

namespace pirkit {
namespace {

/// `name` is "uniform", for [0, 1), or "gaussian".
Expr draw(std::string_view name, const OpView& op, const IntList& sizes, DType dtype) {
  ExprBuilder& b = op.builder();
  const DType working = dtype == DType::F64 ? b.capabilities().widest_float : DType::F32;
  std::vector<Setting> settings = {{"dtype", working},
                                   {"seed", op.has("seed") ? op.integer("seed") : 0}};
  if (name == "uniform") settings.insert(settings.end(), {{"min", 0.0}, {"max", 1.0}});
  if (name == "gaussian") settings.insert(settings.end(), {{"mean", 0.0}, {"std", 1.0}});
  return b.op(name, {b.int_array(sizes)}, settings);
}

IntList drawn_sizes(const OpView& op) {
  if (op.has("x")) return shape_of(op["x"]);
  return op.has("input") ? batch_size_like(op) : IntList(op.int_list("shape"));
}

DType drawn_dtype(const OpView& op) {
  return op.has("x") ? op["x"].dtype() : op.dtype("dtype");
}

Exprs decompose_uniform(const OpView& op) {
  if (op.has("diag_num") && op.integer("diag_num") > 0) refuse("it also fills a diagonal");
  if (op.is("uniform") && is_standard_draw(op)) return {};
  const Expr unit = draw_unit(op, drawn_sizes(op), drawn_dtype(op));
  const Expr low = op.scalar("min", unit.dtype());
  return {cast(unit * (op.scalar("max", unit.dtype()) - low) + low, drawn_dtype(op))};
}

Exprs decompose_gaussian(const OpView& op) {
  if (op.is("gaussian") && is_standard_draw(op)) return {};
  const Expr standard = draw("gaussian", op, drawn_sizes(op), drawn_dtype(op));
  return {cast(standard * op.real("std") + op.real("mean"), drawn_dtype(op))};
}

Exprs decompose_randint(const OpView& op) {
  const double count = op.real("high") - op.real("low");
  const Expr unit = draw_unit(op, drawn_sizes(op));
  const Expr offsets = cast((count > 0x1p24 ? in_float64(unit) : unit) * count, DType::I64);
  return {cast(offsets + op.integer("low"), op.dtype("dtype"))};
}

Exprs decompose_randperm(const OpView& op) {
  const std::int64_t count = op.integer("n");
  return {cast(top_k(draw_unit(op, {count}), count, 0, true).indices, op.dtype("dtype"))};
}

Expr draw_exponential(const OpView& op) {
  return -log(1 - draw_unit(op, shape_of(op["x"])));
}

Exprs decompose_exponential(const OpView& op) {
  return {cast(draw_exponential(op) / op.real("lam"), op["x"].dtype())};
}

Exprs decompose_multinomial(const OpView& op) {
  const Expr weights = cast(op["x"], widest_float(op["x"]));
  const Expr count = op.index("num_samples");
  if (!op.flag("replacement")) {
    // Dividing each weight by exponential noise and taking the largest samples without replacement.
    return {top_k(weights / draw_exponential(op), count, -1, true).indices};
  }
  const Expr totals = cumsum(weights, -1);
  const Expr shares = totals / gather(totals, Ints{-1}, -1);
  return {search_sorted(shares, draw_unit(op, {shape_of(weights, 0, -1), count}), Side::Right)};
}

}  // namespace

bool is_standard_draw(const OpView& op) {
  const DType dtype = op.dtype("dtype");
  if (dtype != DType::F32 && dtype != op.builder().capabilities().widest_float) return false;
  return op.is("uniform") ? op["min"].real() == 0 && op["max"].real() == 1
                          : op.real("mean") == 0 && op.real("std") == 1;
}

Expr draw_unit(const OpView& op, const IntList& sizes, DType dtype) {
  return draw("uniform", op, sizes, dtype);
}

RewriteTable random_decompositions() {
  return {
      {"uniform", decompose_uniform},         {"gaussian", decompose_gaussian},
      {"randint", decompose_randint},         {"randperm", decompose_randperm},
      {"exponential", decompose_exponential}, {"multinomial", decompose_multinomial},
  };
}

}  // namespace pirkit
