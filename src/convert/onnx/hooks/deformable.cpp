// Deformable convolution. Before ONNX had it, it is a sampling of the input for each tap of the
// kernel, and then a 1 x 1 convolution over the samples.

#include <array>

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {
namespace {

Ints pair_of(const SourceOp& op, std::string_view name) {
  Ints values = op.ints(name);
  if (values.size() != 2) refuse("it has {} {}, not 2", values.size(), name);
  return values;
}

/// Where each tap reads along the height (0) or the width (1): [B, taps, out height, out width].
/// `offsets` is [B, taps, 2, out height, out width].
Term tap_positions(Graph& g, const SourceOp& op, Term offsets, std::int64_t axis) {
  const auto along = [&](std::string_view name) {
    return pair_of(op, name)[static_cast<std::size_t>(axis)];
  };
  const Term kernel_width = dim(op["filter"], 3);
  const Term taps = g.range(0, dim(op["filter"], 2) * kernel_width);
  const Term in_kernel = axis == 0 ? taps / kernel_width : taps % kernel_width;
  const Term windows = g.range(0, dim(op["offset"], 2 + axis)) * along("strides");
  const Term regular = along_axis(in_kernel * along("dilations") - along("paddings"), 0, 3) +
                       along_axis(windows, 1 + axis, 3);
  return gather(offsets, axis, 2) + cast(regular, offsets.dtype());
}

/// Both samplers read `x` [B, C, H, W] bilinearly at [B, taps, positions], with zeros around it.
Term sample_on_grid(Graph& g, Term x, Term rows, Term columns) {
  const auto normalized = [&](Term position, std::int64_t axis) {
    const Term size = cast(dim(x, axis), x.dtype());
    return position * (2 / size) + (1 / size - 1);
  };
  const Term grid = stack({normalized(columns, 3), normalized(rows, 2)}, 3);
  return assume(g.op("GridSample", {x, grid}), {x.size(0), x.size(1), rows.size(1), rows.size(2)});
}

Term sample_by_gathering(Graph& g, Term x, Term rows, Term columns) {
  const Term framed = pad(x, {0, 0, 1, 1}, {0, 0, 1, 1});
  const Term pixels = reshape(transpose(framed, {0, 2, 3, 1}), {-1, dim(x, 1)});
  const Term first_rows = along_axis(g.range(0, dim(x, 0)) * dim(framed, 2), 0, 3);
  // Whatever lies outside reads the frame.
  const auto index = [&](Term whole, std::int64_t axis) {
    return cast(clip(whole + 1, 0, cast(dim(x, axis) + 1, x.dtype())), DType::I64);
  };
  const auto blend = [](Term position, FunctionRef<Term(Term)> read) {
    const Term before = floor(position);
    const Term first = read(before);
    return first + (read(before + 1) - first) * unsqueeze(position - before, {3});
  };
  const Term samples = blend(rows, [&](Term row) {
    const Term line = (first_rows + index(row, 2)) * dim(framed, 3);
    return blend(columns, [&](Term column) { return gather(pixels, line + index(column, 3)); });
  });
  return transpose(samples, {0, 3, 1, 2});
}

Results lower_deformable_conv_by_sampling(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const Term filter = op["filter"];
  const Term taps = dim(filter, 2) * dim(filter, 3);
  const Term out_size = shape_of(op["offset"], 2, 4);

  // Each group of channels that shares offsets becomes an image of its own.
  const std::int64_t offset_groups = op.integer("deformable_groups");
  const Term images = offset_groups == 1 ? x : reshape(x, {-1, dim(x, 1) / offset_groups, 0, 0});
  const Term offsets = reshape(op["offset"], {-1, taps, 2, out_size});
  const Term rows = reshape(tap_positions(g, op, offsets, 0), {0, 0, -1});
  const Term columns = reshape(tap_positions(g, op, offsets, 1), {0, 0, -1});
  Term samples = g.opset() >= 16 ? sample_on_grid(g, images, rows, columns)
                                 : sample_by_gathering(g, images, rows, columns);
  if (op.has("mask")) samples = samples * reshape(op["mask"], {dim(images, 0), 1, taps, -1});

  const Term stacked = reshape(samples, {-1, dim(x, 1) * taps, out_size});
  return {g.op("Conv", {stacked, reshape(filter, {0, -1, 1, 1})},
               {{"group", op.integer("groups")}, {"kernel_shape", Ints{1, 1}}})};
}

Results lower_deformable_conv(Graph& g, const SourceOp& op) {
  const Ints pads = pair_of(op, "paddings");
  return {g.op("DeformConv", {op["x"], op["filter"], op["offset"], Term(), op["mask"]},
               {{"dilations", pair_of(op, "dilations")},
                {"group", op.integer("groups")},
                {"offset_group", op.integer("deformable_groups")},
                {"pads", Ints{pads[0], pads[1], pads[0], pads[1]}},
                {"strides", pair_of(op, "strides")}})};
}

}  // namespace

HookTable<Lowering> deformable_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"deformable_conv_by_sampling", lower_deformable_conv_by_sampling},
      {"deformable_conv", lower_deformable_conv},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
