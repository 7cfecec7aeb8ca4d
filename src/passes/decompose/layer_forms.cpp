#include "passes/decompose/layer_forms.h"

#include <span>

namespace pirkit {

Values channels_first(OpBuilder& b, Operation& op) {
  const std::string_view name = op.has_attr("data_layout") ? "data_layout" : "data_format";
  const std::string& layout = op.attr(name).as_string();
  const Expr x(b, op.operand(0));
  if (!layout.ends_with('C') || x.rank() <= 2) return {};
  const bool is_volume = layout == "NDHWC" || layout == "NCDHW";
  Values results = remake_on(x.move_axis(-1, 1), op, {{name, is_volume ? "NCDHW" : "NCHW"}});
  return {Expr(b, results[0]).move_axis(1, -1)};
}

Values with_scale_and_bias(OpBuilder& b, Operation& op) {
  std::vector<Value*> operands = op.operands().to_vector();
  Value*& scale = operands[operands.size() - 2];
  Value*& bias = operands.back();
  if (scale && bias) return {};
  const Expr x(b, op.operand(0));
  const std::vector<Expr> sizes = x.sizes();
  const Expr count =
      op.has_attr("begin_norm_axis")
          ? product_of(b, std::span(sizes).subspan(x.axis(op.attr("begin_norm_axis").as_int())))
          : x.size(1);
  const auto all = [&](int number) {
    return b.value("full_with_tensor", {x.constant(number), array_of(b, {count})},
                   {{"dtype", x.dtype()}});
  };
  if (!scale) scale = all(1);
  if (!bias) bias = all(0);
  return remake(b, op, operands);
}

}  // namespace pirkit
