// Tensors made from numbers and sizes.

#include "convert/onnx/hooks/creation.h"

#include <algorithm>
#include <array>

#include "convert/onnx/hooks/axes.h"

namespace pirkit::onnx {

Term literal_of(Graph& g, DType dtype, const Ints& dims, const ArrayAttr& values) {
  const bool is_uniform = values.size() == 1;
  if (!is_uniform && element_count(dims) != std::ssize(values)) {
    refuse("it has {} values for the shape {}", values.size(), shape_to_string(dims));
  }
  const Ints stored_dims = is_uniform ? Ints{} : dims;
  Term stored;
  if (std::ranges::all_of(values, &Attribute::is_integral)) {
    Ints numbers;
    for (const Attribute value : values)
      numbers.push_back(value.as_int());
    stored = g.constant(Tensor::from_ints(dtype, stored_dims, numbers));
  } else {
    std::vector<double> numbers;
    for (const Attribute value : values)
      numbers.push_back(value.as_double());
    stored = g.constant(Tensor::from_doubles(dtype, stored_dims, numbers));
  }
  return is_uniform ? g.full(dims, stored, dtype) : stored;
}

DType dtype_or_that_of(const SourceOp& op, Term x) {
  const DType dtype = op.has("dtype") ? op.dtype("dtype") : DType::Undefined;
  return dtype == DType::Undefined ? x.dtype() : dtype;
}

IntList batch_size_like(const SourceOp& op) {
  const Ints shape = op.ints("shape");
  std::vector<Input> sizes(shape.begin(), shape.end());
  if (shape.empty()) refuse("its shape is empty");
  sizes[normalize_axis(op.integer("output_dim_idx"), std::ssize(shape))] =
      dim(op["input"], op.integer("input_dim_idx"));
  return sizes;
}

namespace {

Results lower_full(Graph& g, const SourceOp& op) {
  const DType dtype = op.dtype("dtype");
  return {g.full(op.int_list("shape"), op.scalar("value", dtype), dtype)};
}

Results lower_full_like(Graph& g, const SourceOp& op) {
  const DType dtype = dtype_or_that_of(op, op["x"]);
  return {g.full(shape_of(op["x"]), op.scalar("value", dtype), dtype)};
}

Results lower_full_batch_size_like(Graph& g, const SourceOp& op) {
  const DType dtype = op.dtype("dtype");
  return {g.full(batch_size_like(op), op.scalar("value", dtype), dtype)};
}

Results lower_zeros_or_ones(Graph& g, const SourceOp& op) {
  return {g.full(op.int_list("shape"), op.is("ones") ? 1 : 0, op.dtype("dtype"))};
}

Results lower_zeros_or_ones_like(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  return {g.full(shape_of(x), op.is("ones_like") ? 1 : 0, dtype_or_that_of(op, x))};
}

Results lower_full_int_array(Graph& g, const SourceOp& op) {
  return {cast(g.ints(op.ints("value")), op.dtype("dtype"))};
}

Results lower_assign_value(Graph& g, const SourceOp& op) {
  const ArrayAttr& values = op.operation().attr("values").as_array();
  return {literal_of(g, op.dtype("dtype"), op.ints("shape"), values)};
}

Results lower_arange(Graph& g, const SourceOp& op) {
  const DType dtype = op.dtype("dtype");
  const DType working = is_float(dtype) && size_of(dtype) < 4 ? DType::F32 : dtype;
  const Term start = op.scalar("start", working);
  const Term end = op.scalar("end", working);
  const Term step = op.scalar("step", working);
  if (is_integer(dtype) || step.real() == 1.0) return {cast(g.range(start, end, step), dtype)};
  // ONNX Runtime counts the steps in double, and so can find one more than Paddle does.
  const Term steps = g.range(0, cast(ceil((end - start) / step), DType::I64));
  return {cast(cast(steps, working) * step + start, dtype)};
}

/// In double. Each half is measured from its own end, so that both ends are exact.
Term evenly_spaced(Graph& g, const SourceOp& op, std::string_view count_name) {
  const Term start = cast(op.scalar("start", op.dtype("dtype")), DType::F64);
  const Term stop = cast(op.scalar("stop", op.dtype("dtype")), DType::F64);
  const Term count = op.scalar(count_name, DType::I64);
  const Term index = g.range(0, count);
  const Term step = (stop - start) / cast(maximum(count - 1, 1), DType::F64);
  return where(index < maximum(count / 2, 1), start + step * cast(index, DType::F64),
               stop - step * cast(count - 1 - index, DType::F64));
}

Results lower_linspace(Graph& g, const SourceOp& op) {
  return {cast(evenly_spaced(g, op, "number"), op.dtype("dtype"))};
}

Results lower_logspace(Graph& g, const SourceOp& op) {
  const DType dtype = op.dtype("dtype");
  const Term base = cast(op.scalar("base", dtype), DType::F64);
  return {cast(pow(base, evenly_spaced(g, op, "num")), dtype)};
}

Results lower_one_hot(Graph& g, const SourceOp& op) {
  const Term off_and_on = g.constant(Ints{0, 1}, DType::F32);
  const Term classes = op.scalar("num_classes", DType::I64);
  const Term labels = cast(at_least_1d(op["x"]), DType::I64);
  const Term encoded = g.op("OneHot", {labels, classes, off_and_on}, {{"axis", -1}});
  return {with_rank(encoded, op["x"].rank() + 1)};
}

Results lower_meshgrid(Graph&, const SourceOp& op) {
  const Terms lines = op.list("inputs");
  IntList sizes;
  for (const Term line : lines)
    sizes.push_back(shape_of(at_least_1d(line)));
  Terms grids;
  for (const Term line : lines) {
    const Term placed = along_axis(at_least_1d(line), std::ssize(grids), std::ssize(lines));
    grids.push_back(expand(placed, sizes));
  }
  return {grids};
}

}  // namespace

HookTable<Lowering> creation_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"full", lower_full},
      {"full_like", lower_full_like},
      {"full_batch_size_like", lower_full_batch_size_like},
      {"zeros_or_ones", lower_zeros_or_ones},
      {"zeros_or_ones_like", lower_zeros_or_ones_like},
      {"full_int_array", lower_full_int_array},
      {"assign_value", lower_assign_value},
      {"arange", lower_arange},
      {"linspace", lower_linspace},
      {"logspace", lower_logspace},
      {"one_hot", lower_one_hot},
      {"meshgrid", lower_meshgrid},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
