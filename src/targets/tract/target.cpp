// tract. It is told the sizes of the inputs, and works out all others before it runs. table.ops has
// the rest.

#include "targets/onnx/target.h"

#include "ops/control_flow.h"
#include "passes/sizes.h"
#include "targets/builtin.h"

namespace pirkit {

namespace {

/// tract turns a product of a tensor with itself into a square, which it has for floats only.
Exprs integer_square_as_product(const OpView& op) {
  const Expr x = op["x"];
  return x.is(op["y"]) && !is_float(x.dtype()) ? Exprs{x * (x + 1) - x} : Exprs();
}

/// tract counts the steps of a falling range as if it rose.
Exprs rising_range(const OpView& op) {
  if (op["step"].real().value_or(0) >= 0) return {};
  return {
      -op.remake({{"start", -op["start"]}, {"end", -op["end"]}, {"step", -op["step"]}}).front()};
}

/// tract gives every If the same name, and then fails on the second one of a graph. It keeps no If
/// whose condition is decided by sizes.
Exprs only_branch_of_its_block(const OpView& op) {
  const auto is_kept = [&](const Operation& each) {
    return is_if(each) && !depends_only_on_sizes(op.builder().wrap(each.operand(0)));
  };
  if (!is_kept(op.operation())) return {};
  for (const Operation* before = op.operation().previous(); before; before = before->previous()) {
    if (is_kept(*before)) refuse("the runtime cannot load a second branch in the same graph");
  }
  return {};
}

}  // namespace

Target tract_target() {
  static const onnx::Profile kProfile = {
      .runtime = "tract",
      .keyword = "tract",
      .rewrites = {{{"integer_square_as_product", integer_square_as_product},
                    {"only_branch_of_its_block", only_branch_of_its_block},
                    {"rising_range", rising_range}}},
      .highest_opset = 18,
      .quirks = {.has_no_loops = true,
                 .casts_int64_to_sizes = true,
                 .needs_static_ranks = true,
                 .computes_integers_in_double = true,
                 .miscounts_float_ranges = true,
                 .grid_coordinates_overflow = true}};
  return onnx::make_target("tract", kProfile);
}

}  // namespace pirkit
