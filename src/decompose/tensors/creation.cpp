#include "decompose/tensors/creation.h"

#include <algorithm>

namespace pirkit {
namespace {

Exprs decompose_full_like(const OpView& op) {
  const DType dtype = op.result_type().dtype();
  return {op.builder().full(sizes_of(op["x"]), op.scalar("value", dtype), dtype)};
}

Exprs decompose_full_batch_size_like(const OpView& op) {
  ExprBuilder& b = op.builder();
  const DType dtype = op.dtype("dtype");
  return {b.full(batch_size_like(op), op.scalar("value", dtype), dtype)};
}

/// `arange` excludes its end, so the end is put past the last element. For floats it is half a step
/// past, so that no rounding error changes the number of elements.
Exprs decompose_inclusive_range(const OpView& op) {
  const DType dtype = op.dtype("dtype");
  const Expr start = op.scalar("start", dtype);
  const Expr step = op.scalar("step", dtype);
  const Expr steps = (op.scalar("end", dtype) - start) / step + 1;
  const Expr end = start + (is_float(dtype) ? floor(steps) - 0.5 : steps) * step;
  return {op.builder().range(start, end, step)};
}

/// Each half is measured from its own end, so that both ends are exact.
Expr evenly_spaced(const OpView& op, std::string_view count_name) {
  const DType wide = widest_float(op["start"]);
  const Expr start = cast(op.scalar("start", op.dtype("dtype")), wide);
  const Expr stop = cast(op.scalar("stop", op.dtype("dtype")), wide);
  const Expr count = op.index(count_name);
  const Expr index = op.builder().range(0, count);
  const Expr step = (stop - start) / cast(maximum(count - 1, 1), wide);
  return where(index < maximum(count / 2, 1), start + step * cast(index, wide),
               stop - step * cast(count - 1 - index, wide));
}

/// An integer result needs float64, since truncation turns an error in the last bit into one of 1.
Expr in_result_dtype(const OpView& op, Expr wide) {
  return cast(is_float(op.dtype("dtype")) ? wide : in_float64(wide), op.dtype("dtype"));
}

Exprs decompose_linspace(const OpView& op) {
  return {in_result_dtype(op, evenly_spaced(op, "number"))};
}

Exprs decompose_logspace(const OpView& op) {
  return {in_result_dtype(op, pow(op.scalar("base", op.dtype("dtype")), evenly_spaced(op, "num")))};
}

Exprs decompose_one_hot(const OpView& op) {
  const Expr classes = op.builder().range(0, op.index("num_classes"));
  return {cast(unsqueeze(op["x"], {-1}) == classes, op.result_type().dtype())};
}

Exprs decompose_meshgrid(const OpView& op) {
  const Exprs lines = op.list("inputs");
  IntList sizes;
  for (const Expr line : lines)
    sizes.push_back(shape_of(at_least_1d(line)));
  Exprs grids;
  for (const Expr line : lines) {
    const Expr placed = along_axis(at_least_1d(line), std::ssize(grids), std::ssize(lines));
    grids.push_back(expand(placed, sizes));
  }
  return {op.builder().list(grids)};
}

}  // namespace

Expr literal_of(ExprBuilder& b, DType dtype, const Ints& dims, const ArrayAttr& values) {
  const bool is_uniform = values.size() == 1;
  if (!is_uniform && element_count(dims) != std::ssize(values)) {
    refuse("it has {} values for the shape {}", values.size(), shape_to_string(dims));
  }
  const Ints stored_dims = is_uniform ? Ints{} : dims;
  const Attribute all = b.context().attribute(values);
  const Expr stored = b.constant(std::ranges::all_of(values, &Attribute::is_integral)
                                     ? Tensor::from_ints(dtype, stored_dims, all.as_ints())
                                     : Tensor::from_doubles(dtype, stored_dims, all.as_doubles()));
  return is_uniform ? b.full(dims, stored, dtype) : stored;
}

IntList batch_size_like(const OpView& op) {
  const Ints shape = op.ints("shape");
  std::vector<Input> sizes(shape.begin(), shape.end());
  if (shape.empty()) refuse("its shape is empty");
  sizes[normalize_axis(op.integer("output_dim_idx"), std::ssize(shape))] =
      dim(op["input"], op.integer("input_dim_idx"));
  return sizes;
}

RewriteTable creation_decompositions() {
  return {
      {"full_like", decompose_full_like},
      {"full_batch_size_like", decompose_full_batch_size_like},
      {"inclusive_range", decompose_inclusive_range},
      {"linspace", decompose_linspace},
      {"logspace", decompose_logspace},
      {"one_hot", decompose_one_hot},
      {"meshgrid", decompose_meshgrid},
  };
}

}  // namespace pirkit
