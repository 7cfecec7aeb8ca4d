#include "decompose/layers/windows.h"

#include <algorithm>
#include <limits>

namespace pirkit {
namespace {

Ints kernel_of(const OpView& op) {
  if (!op.has("filter")) return op.ints("kernel_size");
  const Expr filter = op["filter"];
  if (filter.rank() != op.input().rank())
    fail_invalid("the filter's rank does not fit the input's");
  Ints kernel(filter.dims().begin() + 2, filter.dims().end());
  if (!is_static(kernel)) refuse("the size of its kernel is not known before the model runs");
  return kernel;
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

Window::Window(const OpView& op)
    : op_(op), image_(op.input()), first_axis_(has_channels_last(op) ? 1 : 2) {
  const std::int64_t count = image_.rank() - 2;
  if (count < 1) fail_invalid("the input has no spatial axis");
  const std::string algorithm = op.has("padding_algorithm") ? op.text("padding_algorithm") : "";
  is_same_padded = algorithm == "SAME";
  rounds_up = op.has("ceil_mode") && op.flag("ceil_mode");
  kernel = checked_sizes(kernel_of(op), count, "the kernel's sizes");
  strides = checked_sizes(op.ints("strides"), count, "strides");
  // Paddle ignores the dilations of a convolution that is padded "SAME".
  const bool is_dilated = op.has("dilations") && !is_same_padded;
  dilations = is_dilated ? checked_sizes(op.ints("dilations"), count, "dilations") : Ints(count, 1);
  before = after = Ints(count, 0);

  if (is_same_padded) {
    for (std::int64_t i = 0; i < count; ++i) {
      const std::optional<std::int64_t> total = same_padding(i).integer();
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

bool Window::is_padded() const {
  return pads_at_run_time || std::ranges::max(paddings()) > 0;
}

bool Window::leaves_no_gaps() const {
  return std::ranges::equal(kernel, strides, std::greater_equal());
}

Ints Window::paddings() const {
  Ints both;
  for (std::int64_t i = 0; i < rank(); ++i) {
    both.insert(both.end(), {before[i], after[i]});
  }
  return both;
}

/// The padding on both sides together that gives a window for each stride.
Expr Window::same_padding(std::int64_t i) const {
  if (strides[i] == 1 || kernel[i] == 1) return op_.builder().index(kernel[i] - 1);
  return maximum(kernel[i] - 1 - (dim(image_, axis(i)) - 1) % strides[i], 0);
}

Expr Window::padding_before(std::int64_t i) const {
  return pads_at_run_time ? floor_div(same_padding(i), 2) : op_.builder().index(before[i]);
}

Expr Window::padding_after(std::int64_t i) const {
  return pads_at_run_time ? same_padding(i) - padding_before(i) : op_.builder().index(after[i]);
}

Expr Window::count(std::int64_t i) const {
  const Expr padded = dim(image_, axis(i)) + (padding_before(i) + padding_after(i));
  return (padded - (kernel[i] - (rounds_up ? strides[i] - 1 : 0))) / strides[i] + 1;
}

Expr Window::overhang(std::int64_t i) const {
  const Expr last = (count(i) - 1) * strides[i];
  return maximum(last + kernel[i] - padding_before(i) - dim(image_, axis(i)), 0);
}

std::int64_t Window::most_after(std::int64_t i) const {
  const std::int64_t most = after[i] + (rounds_up ? strides[i] - 1 : 0);
  return std::max(after[i], overhang(i).integer().value_or(most));
}

bool Window::may_lie_in_padding() const {
  const auto is_too_wide = [this](std::int64_t i) {
    return std::max(before[i], most_after(i)) >= kernel[i];
  };
  return !pads_at_run_time && std::ranges::any_of(axes_between(0, rank()), is_too_wide);
}

Expr Window::extra_length(std::int64_t i) const {
  const Expr wanted = op_.int_list("output_size");
  if (wanted.size(0) == 0) {
    const Ints given = op_.ints("output_padding");
    return op_.builder().index(
        given.empty() ? 0 : checked_sizes(given, rank(), "output_padding", 0)[i]);
  }
  const Expr uncropped = (dim(image_, axis(i)) - 1) * strides[i] + reach(i);
  return gather(wanted, i) - (uncropped - padding_before(i) - padding_after(i));
}

Expr Window::padded(Expr image, Expr (Window::*behind)(std::int64_t) const,
                    const Input& fill) const {
  IntList fronts = {0, 0};
  IntList backs = {0, 0};
  for (std::int64_t i = 0; i < rank(); ++i) {
    fronts.push_back(padding_before(i));
    backs.push_back((this->*behind)(i));
  }
  return pad(image, fronts, backs, fill);
}

}  // namespace pirkit
