// Constants, inputs, and ops that make a tensor of given sizes.

#include <cmath>

#include "ops/shape/query.h"
#include "pirkit/ops/constants.h"
#include "pirkit/support/limits.h"

namespace pirkit {
namespace {

/// A float parameter affects shapes only as a short list of scale factors. Longer ones are not
/// read.
constexpr std::size_t kFollowedFloatWeights = 4;

ValueShape declared(const ShapeQuery& query) {
  return ValueShape::of(query.op().result(query.result_index())->type());
}

ValueShape parameter(const ShapeQuery& query) {
  ValueShape out = declared(query);
  const std::size_t count = followed_count(out.dims).value_or(0);
  const bool is_scale =
      (out.dtype == DType::F32 || out.dtype == DType::F64) && count <= kFollowedFloatWeights;
  if (count == 0 || !(is_scale || is_integer(out.dtype))) return out;
  const std::optional<Tensor> weight = constant_tensor(query.op().result());
  if (!weight || weight->dtype() != out.dtype || weight->dims() != to_sizes(out.dims)) return out;
  if (is_scale) {
    for (const double real : weight->to_doubles()) {
      out.contents.emplace_back(real);
    }
  } else {
    for (const std::int64_t integer : weight->to_ints()) {
      out.contents.emplace_back(Dim(integer));
    }
  }
  return out;
}

ValueShape data(const ShapeQuery& query) {
  if (query.op().result()->type()) return declared(query);
  return ValueShape::tensor(query.attribute("dtype").as_dtype(), to_dims(query.constants("shape")));
}

ValueShape filled(DType dtype, Dims dims, const ShapeQuery& query, Field value) {
  ValueShape out = ValueShape::tensor(dtype, std::move(dims));
  if (query.has(value)) {
    out.contents.assign(followed_count(out.dims).value_or(0), query.element(value));
  }
  return out;
}

/// A tensor of the given sizes, and perhaps of one given value.
ValueShape fill(const ShapeQuery& query) {
  Dims dims = query.is_operand(0) ? query.integers(0) : to_dims(query.constants(0));
  return filled(DType::F32, std::move(dims), query, 1);
}

ValueShape fill_like(const ShapeQuery& query) {
  return filled(query.tensor(0).dtype, query.tensor(0).dims, query, 1);
}

ValueShape fill_batch_like(const ShapeQuery& query) {
  const ValueShape& input = query.tensor(0);
  Dims dims = to_dims(query.constants("shape"));
  dims[axis_index(query.constant("output_dim_idx"), std::ssize(dims))] =
      input.dims[query.axis("input_dim_idx", input)];
  return filled(input.dtype, std::move(dims), query, 1);
}

/// A list of values, under the given sizes or else as a vector.
ValueShape literal(const ShapeQuery& query) {
  const ArrayAttr& values = query.attribute(0).as_array();
  Dims dims = query.has(1) ? to_dims(query.constants(1)) : Dims{std::ssize(values)};
  ValueShape out = ValueShape::tensor(DType::I64, std::move(dims));
  if (followed_count(out.dims) != values.size()) return out;
  for (const Attribute value : values) {
    out.contents.push_back(to_element(value));
  }
  return out;
}

ValueShape sizes_of(const ShapeQuery& query) {
  const ValueShape& x = query.tensor(0);
  ValueShape out = ValueShape::tensor(DType::I64, {x.rank()});
  out.contents.assign(x.dims.begin(), x.dims.end());
  return out;
}

ValueShape element_count_rule(const ShapeQuery& query) {
  ValueShape out = ValueShape::tensor(DType::I64, {});
  out.contents = {product(query.tensor(0).dims)};
  return out;
}

/// Unknown if the length depends on whether the kernel divides in float32 or in float64.
Dim real_range_length(const Element& start, const Element& end, const Element& step) {
  if (!as_real(start) || !as_real(end) || as_real(step).value_or(0) == 0) return {};
  const double span = *as_real(end) - *as_real(start);
  const Dim exact = as_integer(std::ceil(span / *as_real(step)));
  const double rounded_span = as_real(cast_element(span, DType::F32)).value_or(0);
  const Element rounded = cast_element(rounded_span / *as_real(step), DType::F32);
  return exact == as_integer(std::ceil(as_real(rounded).value_or(0))) ? exact : Dim();
}

ValueShape arange(const ShapeQuery& query) {
  const Dim start = query.integer("start");
  const Dim step = query.integer("step");
  Dim length = ceil_div(query.integer("end") - start, step);
  if (!length.is_known()) {
    length = real_range_length(query.element("start"), query.element("end"), query.element("step"));
  }
  ValueShape out = ValueShape::tensor(query.tensor("start").dtype, {max(length, 0)});
  fill_contents(out, [&](const Ints& index) -> Element { return start + step * index[0]; });
  return out;
}

ValueShape inclusive_range(const ShapeQuery& query) {
  const Dim steps = floor_div(query.integer("end") - query.integer("start"), query.integer("step"));
  return ValueShape::tensor(query.tensor("start").dtype, {max(steps + 1, 0)});
}

ValueShape eye(const ShapeQuery& query) {
  const Dim rows = query.integer("num_rows");
  const Dim columns = query.integer("num_columns");
  return ValueShape::tensor(DType::F32, {rows, columns == -1 ? rows : columns});
}

/// How many elements of a matrix are on or below the diagonal at `offset`.
Dim lower_triangle_size(const Dim& rows, const Dim& columns, const Dim& offset) {
  const auto triangle = [](const Dim& side) { return floor_div(max(side, 0) * (side + 1), 2); };
  const auto up_to_row = [&](const Dim& row) {
    return triangle(row + offset) - triangle(row + offset - columns);
  };
  return up_to_row(rows) - up_to_row(0);
}

ValueShape lower_indices(const ShapeQuery& query) {
  const Dim count = lower_triangle_size(query.integer(0), query.integer(1), query.integer(2));
  return ValueShape::tensor(DType::I64, {2, count});
}

ValueShape upper_indices(const ShapeQuery& query) {
  const Dim count = lower_triangle_size(query.integer(1), query.integer(0), query.integer(2) * -1);
  return ValueShape::tensor(DType::I64, {2, count});
}

/// The sizes of a tensor and one more, which is known only at run time if it is negative.
ValueShape append_size(const ShapeQuery& query) {
  const Dim size = query.integer(1);
  const Dim last = surely_at_most(0, size) ? size : Dim();
  return ValueShape::tensor(query.tensor(0).dtype, concatenated(query.tensor(0).dims, {last}));
}

ValueShape meshgrid(const ShapeQuery& query) {
  const std::vector<ValueShape>& inputs = query.tensors(0);
  if (inputs.size() > limits::kRank) fail_invalid("there are {} inputs", inputs.size());
  Dims dims;
  for (const ValueShape& input : inputs) {
    dims.push_back(product(input.dims));
  }
  return vector_of(std::vector(inputs.size(), ValueShape::tensor(inputs[0].dtype, dims)));
}

}  // namespace

HookTable<ShapeRule> creation_rules() {
  return {
      {"append_size", append_size},
      {"arange", arange},
      {"data", data},
      {"declared", declared},
      {"element_count", element_count_rule},
      {"eye", eye},
      {"fill", fill},
      {"fill_batch_like", fill_batch_like},
      {"fill_like", fill_like},
      {"inclusive_range", inclusive_range},
      {"literal", literal},
      {"lower_indices", lower_indices},
      {"meshgrid", meshgrid},
      {"parameter", parameter},
      {"sizes_of", sizes_of},
      {"upper_indices", upper_indices},
  };
}

}  // namespace pirkit
