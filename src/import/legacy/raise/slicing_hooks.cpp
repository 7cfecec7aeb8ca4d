// Slices. Paddle 2 reads the bounds of a negative step in its own way, and Paddle 3 as Python does.

#include <algorithm>
#include <limits>

#include "import/legacy/raise/hooks.h"
#include "import/legacy/raise/pieces.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// As an end, with a negative step: past the first element of any dimension.
constexpr std::int64_t kBeforeFirst = -std::numeric_limits<std::int32_t>::max();

/// Rewrites the bounds of an op so that Python's rules select what Paddle 2's did. With a negative
/// step, an end of -1 there means "through the first element", and a start before the first element
/// is moved onto it. `strided_slice` moves such an end onto the first element too.
class PythonBounds {
 public:
  PythonBounds(LegacyOp& op, std::string_view steps_field, bool clamps_ends)
      : op_(op),
        b_(op.builder()),
        x_(op.input(op.has_input("Input") ? "Input" : "Out@GRAD")),
        axes_(op.attr("axes").as_ints()),
        starts_(op.operand("starts")),
        ends_(op.operand("ends")),
        steps_(op.operand(steps_field)),
        clamps_ends_(clamps_ends) {
    for (std::int64_t& axis : axes_) {
      axis = normalize_axis(axis, x_->rank());
    }
  }

  void rewrite() {
    const std::optional<Ints> steps = constant_ints(steps_);
    const auto is_forward = [](std::int64_t step) { return step > 0; };
    if (!op_.predates(3, 0) || (steps && std::ranges::all_of(*steps, is_forward))) return;
    if (!steps || !rewrite_constants(*steps)) rewrite_at_run_time();
  }

 private:
  /// False if some bound, or a size that it depends on, is not known yet.
  bool rewrite_constants(const Ints& steps) {
    std::optional<Ints> starts = constant_ints(starts_);
    std::optional<Ints> ends = constant_ints(ends_);
    if (!starts || !ends) return false;
    if (starts->size() != axes_.size() || ends->size() != axes_.size() ||
        steps.size() != axes_.size()) {
      refuse("its bounds and its axes differ in number");
    }
    if (x_->rank() == 0) refuse("its input has rank 0");
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      if (steps[i] > 0) continue;
      std::int64_t& start = (*starts)[i];
      std::int64_t& end = (*ends)[i];
      const std::int64_t size = x_->dims()[axes_[i]];
      const bool clamps_end = clamps_ends_ && end < -1;
      if (size == kDynamic && (start < -1 || clamps_end)) return false;
      if (start < -1) start = std::max(start, -size);
      if (clamps_end) {
        end = std::max(end, -size);
      } else if (end == -1) {
        end = kBeforeFirst;
      }
    }
    replace("starts", starts_, b_.int_array(*starts));
    replace("ends", ends_, b_.int_array(*ends));
    return true;
  }

  void rewrite_at_run_time() {
    const Expr first = -sizes_along(op_.wrap(x_), axes_);
    const Expr ends = as_int_vector(op_.wrap(ends_));
    const Expr is_open = as_int_vector(op_.wrap(steps_)) < 0 && ends == -1;
    const Expr python_ends = apply("where", {is_open, Ints(axes_.size(), kBeforeFirst),
                                             clamps_ends_ ? maximum(ends, first) : ends});
    replace("starts", starts_, maximum(as_int_vector(op_.wrap(starts_)), first).value());
    replace("ends", ends_, python_ends.value());
  }

  void replace(std::string_view field, Value* before, Value* after) {
    op_.give_operand(field, after);
    if (before->name().empty()) op_.translator().provisional(before);
  }

  LegacyOp& op_;
  OpBuilder& b_;
  Value* x_;
  Ints axes_;
  Value* starts_;
  Value* ends_;
  Value* steps_;
  bool clamps_ends_;
};

void slice_of_array(LegacyOp& op) {
  OpBuilder& b = op.builder();
  const std::vector<Variable*> outputs = op.output_variables("Out");
  if (outputs.size() != 1 || !outputs[0]) fail_format(R"(output "Out" is missing)");
  for (const std::string_view unused : {"axes", "infer_flags", "decrease_axis"}) {
    op.attr(unused);
  }
  Value* array = op.input("Input");
  Value* starts = op.operand("starts");
  Value* ends = op.operand("ends");
  if (outputs[0]->desc->kind == VarKind::TensorArray) {
    return op.set_output("Out",
                         b.op("slice_array", {array, starts, ends}, {}, {array->type()}).result());
  }
  if (ends->name().empty()) op.translator().provisional(ends);
  const Type element = op.context().tensor_type(array->dtype(), array->dims());
  op.set_output("Out", b.op("slice_array_dense", {array, starts}, {}, {element}).result());
}

void slice(LegacyOp& op) {
  if (op.input("Input")->type().is<TensorArrayType>()) {
    if (op.rule().legacy->forward) refuse("it is the gradient of a tensor array");
    return slice_of_array(op);
  }
  // Early releases have no flags, and Paddle 3 wants one for each axis.
  const std::size_t count = op.attr("axes").as_array().size();
  if (op.attr("infer_flags").as_array().size() != count) op.set_attr("infer_flags", Ints(count, 1));
  op.apply();
}

/// `x[i]` is saved as the slice from `i` to `i + 1`. For `x[-1]` that gives an end of 0, which here
/// means the end of the axis.
void extend_last_indexes(LegacyOp& op, const Ints& dropped) {
  const Ints axes = op.attr("axes").as_ints();
  const Ints flags = op.attr("infer_flags").as_ints();
  Ints is_index(axes.size());
  for (std::size_t i = 0; i < std::min(axes.size(), flags.size()); ++i) {
    is_index[i] = flags[i] == -1 && std::ranges::count(dropped, axes[i]) > 0;
  }
  if (std::ranges::count(is_index, 1) == 0) return;
  const Expr ends = as_int_vector(op.wrap(op.operand("ends")));
  const Expr is_last = as_int_vector(op.wrap(op.operand("starts"))) == -1 &&
                       ends.builder().constant(is_index, DType::Bool);
  op.give_operand("ends",
                  apply("where", {is_last, Ints(axes.size(), -kBeforeFirst), ends}).value());
}

void strided_slice_gradient(LegacyOp& op, Ints dropped) {
  std::ranges::sort(dropped);
  if (!dropped.empty()) {
    op.set_input("Out@GRAD",
                 op.builder().value("unsqueeze", {op.input("Out@GRAD")}, {{"axis", dropped}}));
  }
  op.apply();
}

void strided_slice(LegacyOp& op) {
  if (op.input("Input")->type().is<TensorArrayType>()) refuse("it slices a tensor array");
  Ints dropped = op.attr("decrease_axis").as_ints();
  op.set_attr("decrease_axis", Ints{});
  PythonBounds(op, "strides", true).rewrite();
  extend_last_indexes(op, dropped);
  // Even in Paddle 2.6 this op does not give rank 0, so one axis stays.
  if (std::ssize(dropped) == op.input("Input")->rank() && !dropped.empty()) dropped.pop_back();
  if (op.rule().legacy->forward) return strided_slice_gradient(op, dropped);
  Value* sliced = op.apply().result();
  if (!dropped.empty())
    op.set_output("Out", op.builder().value("squeeze", {sliced}, {{"axis", dropped}}));
}

void set_value(LegacyOp& op) {
  PythonBounds(op, "steps", false).rewrite();
  // The gradient of the target does not depend on what was assigned.
  if (op.rule().legacy->forward && !op.has_input("ValueTensor")) {
    op.give_operand("values", op.builder().full(op.input("Out@GRAD")->dtype(), {1}, 0));
  }
  op.apply();
}

}  // namespace

HookTable<Raiser> slicing_hooks() {
  return {
      {"set_value", set_value},
      {"slice", slice},
      {"strided_slice", strided_slice},
  };
}

}  // namespace pirkit::legacy
