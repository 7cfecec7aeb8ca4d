// Convolutions, pooling and other ops that slide a window.

#include <algorithm>

#include "ops/shape/query.h"

namespace pirkit {
namespace {

/// How a window moves along one axis.
struct Window {
  Dim size;
  std::int64_t stride = 1;
  Dim dilation = 1;
  Dim padding = 0;  ///< Of both ends together.
  bool keeps_size = false;

  Dim extent() const { return dilation * (size - 1) + 1; }
};

/// A list of at least `count` settings.
Ints settings(const ShapeQuery& query, const char* name, std::size_t count) {
  Ints values = query.constants(name);
  if (values.size() < count) fail_invalid("\"{}\" must have {} elements", name, count);
  return values;
}

/// How the paddings of both ends of each axis are listed.
enum class Paddings : std::uint8_t { ByAxis, ByEnd };

std::vector<Window> windows_of(const ShapeQuery& query, const Dims& sizes,
                               Paddings order = Paddings::ByAxis) {
  const std::size_t count = sizes.size();
  const Ints strides = settings(query, "strides", count);
  const Ints dilations =
      query.has("dilations") ? settings(query, "dilations", count) : Ints(count, 1);
  const std::string algorithm =
      query.has("padding_algorithm") ? query.text("padding_algorithm") : "";
  const bool is_explicit = algorithm != "SAME" && algorithm != "VALID";
  const Ints paddings = is_explicit ? settings(query, "paddings", count) : Ints(count);

  std::vector<Window> windows;
  for (std::size_t i = 0; i < count; ++i) {
    if (strides[i] <= 0) fail_invalid("a stride is {}", strides[i]);
    Dim padding = Dim(paddings[i]) * 2;
    if (paddings.size() == 2 * count) {
      padding = order == Paddings::ByAxis ? Dim(paddings[2 * i]) + paddings[2 * i + 1]
                                          : Dim(paddings[i]) + paddings[count + i];
    }
    windows.push_back({sizes[i], strides[i], dilations[i], padding, algorithm == "SAME"});
  }
  return windows;
}

Dim position_count(const Dim& size, const Window& window, bool rounds_up = false) {
  if (window.keeps_size) {
    // Windows with gaps between them may need no padding, and then rounding up adds one.
    Dim kept = ceil_div(size, window.stride);
    if (!rounds_up || surely_at_most(window.stride, window.extent())) return kept;
    return max(kept, ceil_div(size - window.extent(), window.stride) + 1);
  }
  const Dim slack = window.padding - window.extent() + (rounds_up ? window.stride - 1 : 0);
  const Dim count = floor_div(size + slack, window.stride) + 1;
  // Paddle divides towards zero, so a window that overhangs by less than a stride still fits once.
  if (count.constant() && surely_at_most(size + slack + window.stride, 0) && size != 0) {
    fail_invalid("a window of {} does not fit in size {}", to_string(window.extent()),
                 to_string(size));
  }
  const bool may_overhang = window.stride > 1 && !surely_at_most(-1, slack);
  return may_overhang ? max(count, 1) : count;
}

/// `conv(input, filter)`
ValueShape conv(const ShapeQuery& query) {
  const Dims& filter = query.tensor_from_rank(1, 3).dims;
  const ValueShape& input = query.tensor(0, std::ssize(filter));
  const auto [channel, first] = image_axes(query, input);
  agreed(input.dims[channel], filter[1] * query.integer("groups"), "channel counts");
  ValueShape out = shaped_like(input);
  out.dims[channel] = filter[0];
  std::size_t axis = first;
  for (const Window& window : windows_of(query, subrange(filter, 2))) {
    out.dims[axis] = position_count(out.dims[axis], window);
    ++axis;
  }
  return out;
}

Dim transposed_size(const Dim& size, Window window) {
  if (window.keeps_size) {
    // Paddle pads as it would for a convolution of the input, not of the result.
    const Dim covered = (ceil_div(size, window.stride) - 1) * window.stride + window.size;
    window.padding = max(covered - size, 0);
    window.dilation = 1;
  }
  return (size - 1) * window.stride - window.padding + window.extent();
}

ValueShape conv_transpose(const ShapeQuery& query) {
  const Dims& filter = query.tensor_from_rank(1, 3).dims;
  const ValueShape& input = query.tensor(0, std::ssize(filter));
  const auto [channel, first] = image_axes(query, input);
  agreed(input.dims[channel], filter[0], "channel counts");
  ValueShape out = shaped_like(input);
  out.dims[channel] = filter[1] * query.integer("groups");

  const std::vector<Window> windows = windows_of(query, subrange(filter, 2));
  const Dims wanted = query.integers("output_size");
  Ints extra = query.constants("output_padding");
  extra.resize(windows.size());
  for (std::size_t i = 0; i < windows.size(); ++i) {
    Dim& dim = out.dims[first + i];
    dim = i < wanted.size() ? wanted[i] : transposed_size(dim, windows[i]) + extra[i];
  }
  return out;
}

/// `pool(x, number of spatial axes)`
ValueShape pool(const ShapeQuery& query) {
  const std::size_t count = query.constant(1);
  const ValueShape& x = query.tensor(0, query.constant(1) + 2);
  ValueShape out = shaped_like(x);
  const std::span<Dim> spatial =
      std::span(out.dims).subspan(image_axes(query, x).first_spatial, count);
  if (query.flag("global_pooling")) {
    if (!query.flag("adaptive")) std::ranges::fill(spatial, 1);
    return out;
  }
  const Dims sizes = query.integers("kernel_size");
  if (sizes.size() != count) fail_invalid("\"kernel_size\" must have {} elements", count);
  if (query.flag("adaptive")) {
    std::ranges::copy(sizes, spatial.begin());
    return out;
  }
  const std::vector<Window> windows = windows_of(query, sizes);
  for (std::size_t i = 0; i < count; ++i) {
    spatial[i] = position_count(spatial[i], windows[i], query.flag("ceil_mode"));
  }
  return out;
}

/// The batch and channels of `x`, and then the sizes given.
ValueShape resize_image(const ShapeQuery& query) {
  const ValueShape& x = query.tensor_from_rank(0, 2);
  Dims sizes = query.integers(1);
  if (sizes.size() == x.dims.size()) sizes = subrange(sizes, 2);
  agreed(std::ssize(sizes) + 2, x.rank(), "ranks");
  for (Dim& size : sizes) {
    if (size == -1) size = {};
  }
  return ValueShape::tensor(x.dtype, concatenated(subrange(x.dims, 0, 2), sizes));
}

Dims patch_sizes(const ShapeQuery& query, Field field) {
  const Ints sizes = query.constants(field, 2);
  return {sizes[0], sizes[1]};
}

Dim patch_count(const ShapeQuery& query, const Dims& patch) {
  const Dims& image = query.tensor(0, 4).dims;
  const std::vector<Window> windows = windows_of(query, patch, Paddings::ByEnd);
  return position_count(image[2], windows[0]) * position_count(image[3], windows[1]);
}

ValueShape unfold(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0, 4);
  const Dims patch = patch_sizes(query, "kernel_sizes");
  return ValueShape::tensor(x.dtype,
                            {x.dims[0], x.dims[1] * product(patch), patch_count(query, patch)});
}

ValueShape fold(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0, 3);
  const Dim channels = floor_div(x.dims[1], product(patch_sizes(query, "kernel_sizes")));
  return ValueShape::tensor(
      x.dtype, concatenated({x.dims[0], channels}, patch_sizes(query, "output_sizes")));
}

ValueShape patch_sequence(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0, 4);
  const Dims patch = patch_sizes(query, "kernels");
  const Dim rows = query.has("y") ? Dim() : x.dims[0] * patch_count(query, patch);
  return ValueShape::tensor(x.dtype, {rows, x.dims[1] * product(patch)});
}

ValueShape frame(const ShapeQuery& query) {
  const ValueShape& x = query.tensor_from_rank(0, 1);
  const Dim length = query.integer("frame_length");
  const bool is_first = query.constant("axis") == 0;
  const Dim& samples = is_first ? x.dims.front() : x.dims.back();
  const Dim count = floor_div(samples - length, query.integer("hop_length")) + 1;
  if (is_first) {
    return ValueShape::tensor(x.dtype, concatenated({count, length}, subrange(x.dims, 1)));
  }
  return ValueShape::tensor(x.dtype,
                            concatenated(subrange(x.dims, 0, x.rank() - 1), {length, count}));
}

ValueShape overlap_add(const ShapeQuery& query) {
  const ValueShape& x = query.tensor_from_rank(0, 2);
  const Dim hop = query.integer("hop_length");
  if (query.constant("axis") == 0) {
    const Dim samples = (x.dims[0] - 1) * hop + x.dims[1];
    return ValueShape::tensor(x.dtype, concatenated({samples}, subrange(x.dims, 2)));
  }
  const Dim samples = (x.dims.back() - 1) * hop + x.dims.end()[-2];
  return ValueShape::tensor(x.dtype, concatenated(subrange(x.dims, 0, x.rank() - 2), {samples}));
}

}  // namespace

HookTable<ShapeRule> window_rules() {
  return {
      {"conv", conv},   {"conv_transpose", conv_transpose}, {"fold", fold},
      {"frame", frame}, {"overlap_add", overlap_add},       {"patch_sequence", patch_sequence},
      {"pool", pool},   {"resize_image", resize_image},     {"unfold", unfold},
  };
}

}  // namespace pirkit
