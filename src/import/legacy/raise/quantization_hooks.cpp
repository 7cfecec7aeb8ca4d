// Quantisation, real and simulated.

#include "import/legacy/raise/hooks.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// The largest integer of a signed type of the op's width.
std::int64_t largest_level(LegacyOp& op) {
  const std::int64_t bits = op.attr("bit_length").as_int();
  if (bits < 1 || bits > 31) refuse("it has {} bits", bits);
  return (std::int64_t{1} << (bits - 1)) - 1;
}

/// In inference, the scale is read and the statistics are left alone.
void drop_statistics(LegacyOp& op) {
  for (const std::string_view slot : {"OutScale", "OutScales", "OutState", "OutAccum"}) {
    op.set_output(slot, nullptr);
  }
}

/// Paddle 2 takes the range from the width, and Paddle 3 from two attributes.
void linear_quantization(LegacyOp& op) {
  if (!op.desc().find_attr("qmax")) {
    op.give_attr("qmin", -largest_level(op) - 1);
    op.give_attr("qmax", largest_level(op));
  }
  const bool is_test = op.attr("is_test").as_bool() || op.desc().type == "dequantize_linear";
  if (!is_test && op.attr("moving_rate").as_double() != 0.9F) refuse("its moving rate is not 0.9");
  op.apply();
  if (is_test) drop_statistics(op);
}

/// In inference, this op reads the scales that training left in its output.
void quantize_channels_by_stored_scale(LegacyOp& op) {
  OpBuilder& b = op.builder();
  const std::vector<Variable*> stored = op.output_variables("OutScale");
  Value* scale = stored.size() == 1 && stored[0] ? op.translator().read(*stored[0]) : nullptr;
  if (!scale) refuse("it has no stored scale");
  Value* zero_point = b.value("full_like", {scale}, {{"value", 0}, {"dtype", scale->dtype()}});
  op.set_output("Out", b.value("quantize_linear", {op.input("X"), scale, zero_point},
                               {{"quant_axis", op.attr("quant_axis")},
                                {"bit_length", op.attr("bit_length")},
                                {"qmin", -largest_level(op) - 1},
                                {"qmax", largest_level(op)},
                                {"round_type", op.attr("round_type")}}));
}

void observe_scale(LegacyOp& op) {
  if (!op.attr("is_test").as_bool()) return void(op.apply());
  if (op.desc().type == "fake_channel_wise_quantize_abs_max") {
    quantize_channels_by_stored_scale(op);
  } else if (op.desc().type == "moving_average_abs_max_scale") {
    op.attr("moving_rate");
    op.set_input("InAccum", nullptr);
    op.set_input("InState", nullptr);
    if (op.has_output("Out")) op.set_output("Out", op.builder().value("assign", {op.input("X")}));
  } else {
    op.apply();
  }
  drop_statistics(op);
}

}  // namespace

HookTable<Raiser> quantization_hooks() {
  return {
      {"linear_quantization", linear_quantization},
      {"observe_scale", observe_scale},
  };
}

}  // namespace pirkit::legacy
