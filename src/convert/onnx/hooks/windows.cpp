#include "convert/onnx/hooks/windows.h"

#include <algorithm>

namespace pirkit::onnx {
namespace {

/// The padding on both sides together that gives a window for each stride.
Term same_padding(const Window& window, Term image, std::int64_t i) {
  const Term size = dim(image, 2 + i);
  const std::int64_t stride = window.strides[i];
  if (stride == 1 || window.kernel[i] == 1)
    return image.graph().constant(window.kernel[i] - 1, DType::I64);
  return maximum((ceil_div(size, stride) - 1) * stride + window.kernel[i] - size, 0);
}

}  // namespace

Ints checked_sizes(Ints values, std::int64_t count, std::string_view what, std::int64_t lowest) {
  const auto fits = [&](std::int64_t value) {
    return value >= lowest && value <= std::numeric_limits<std::int32_t>::max();
  };
  if (std::ssize(values) != count || !std::ranges::all_of(values, fits)) {
    fail_invalid("{} must be {} numbers from {} up", what, count, lowest);
  }
  return values;
}

Window::Window(const SourceOp& op, Term image, Ints kernel_sizes) {
  const std::int64_t count = image.rank() - 2;
  const std::string algorithm = op.has("padding_algorithm") ? op.text("padding_algorithm") : "";
  const bool is_dilated = op.has("dilations") && algorithm != "SAME";
  kernel = checked_sizes(std::move(kernel_sizes), count, "the kernel's sizes");
  strides = checked_sizes(op.ints("strides"), count, "strides");
  dilations = is_dilated ? checked_sizes(op.ints("dilations"), count, "dilations") : Ints(count, 1);
  before = after = Ints(count, 0);

  if (algorithm == "SAME") {
    for (std::int64_t i = 0; i < count; ++i) {
      const std::optional<std::int64_t> total = same_padding(*this, image, i).integer();
      pads_at_run_time |= !total;
      before[i] = total.value_or(0) / 2;
      after[i] = total.value_or(0) - before[i];
    }
  } else if (algorithm != "VALID") {
    const std::int64_t per_axis = std::ssize(op.ints("paddings")) == count ? 1 : 2;
    const Ints paddings = checked_sizes(op.ints("paddings"), per_axis * count, "paddings", 0);
    for (std::int64_t i = 0; i < count; ++i) {
      before[i] = paddings[per_axis * i];
      after[i] = paddings[per_axis * (i + 1) - 1];
    }
  }
}

bool Window::leaves_no_gaps() const {
  return std::ranges::equal(kernel, strides, std::greater_equal());
}

Term Window::padding_before(Term image, std::int64_t i) const {
  if (pads_at_run_time) return same_padding(*this, image, i) / 2;
  return image.graph().constant(before[i], DType::I64);
}

Term Window::padding_after(Term image, std::int64_t i) const {
  if (pads_at_run_time) return same_padding(*this, image, i) - padding_before(image, i);
  return image.graph().constant(after[i], DType::I64);
}

std::vector<Setting> Window::attributes() const {
  Ints pads = before;
  pads.insert(pads.end(), after.begin(), after.end());
  return {{"kernel_shape", kernel},
          {"strides", strides},
          pads_at_run_time ? Setting{"auto_pad", "SAME_UPPER"} : Setting{"pads", pads}};
}

Term pad_image(Term image, const Terms& before, const Terms& after, const Input& fill) {
  Graph& g = image.graph();
  return pad(image, {0, 0, g.ints(before)}, {0, 0, g.ints(after)}, fill);
}

}  // namespace pirkit::onnx
