// Constants, inputs, and ops that make a tensor of given sizes.

#include <array>
#include <cmath>

#include "ops/shape/site.h"
#include "pirkit/ops/constants.h"
#include "pirkit/support/limits.h"

namespace pirkit {
namespace {

/// Floats say something of shapes only as a few scale factors. Longer parameters stay unread.
constexpr std::size_t kFollowedFloatWeights = 4;

ValueShape declared(const Site& site) {
  return ValueShape::of(site.op().result(site.result_index())->type());
}

ValueShape parameter(const Site& site) {
  ValueShape out = declared(site);
  const std::size_t count = followed_count(out.dims).value_or(0);
  const bool is_scale =
      (out.dtype == DType::F32 || out.dtype == DType::F64) && count <= kFollowedFloatWeights;
  if (count == 0 || !(is_scale || is_integer(out.dtype))) return out;
  const std::optional<Tensor> weight = constant_tensor(site.op().result());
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

ValueShape data(const Site& site) {
  if (site.op().result()->type()) return declared(site);
  return ValueShape::tensor(site.attribute("dtype").as_dtype(), to_dims(site.constants("shape")));
}

ValueShape filled(DType dtype, Dims dims, const Site& site, Field value) {
  ValueShape out = ValueShape::tensor(dtype, std::move(dims));
  if (site.has(value))
    out.contents.assign(followed_count(out.dims).value_or(0), site.element(value));
  return out;
}

/// A tensor of the given sizes, and perhaps of one given value.
ValueShape fill(const Site& site) {
  Dims dims = site.is_operand(0) ? site.integers(0) : to_dims(site.constants(0));
  return filled(DType::F32, std::move(dims), site, 1);
}

ValueShape fill_like(const Site& site) {
  return filled(site.tensor(0).dtype, site.tensor(0).dims, site, 1);
}

ValueShape fill_batch_like(const Site& site) {
  const ValueShape& input = site.tensor(0);
  Dims dims = to_dims(site.constants("shape"));
  dims[axis_index(site.constant("output_dim_idx"), std::ssize(dims))] =
      input.dims[site.axis("input_dim_idx", input)];
  return filled(input.dtype, std::move(dims), site, 1);
}

/// A list of values, under the given sizes or else as a vector.
ValueShape literal(const Site& site) {
  const ArrayAttr& values = site.attribute(0).as_array();
  Dims dims = site.has(1) ? to_dims(site.constants(1)) : Dims{std::ssize(values)};
  ValueShape out = ValueShape::tensor(DType::I64, std::move(dims));
  if (followed_count(out.dims) != values.size()) return out;
  for (const Attribute value : values) {
    out.contents.push_back(to_element(value));
  }
  return out;
}

ValueShape sizes_of(const Site& site) {
  const ValueShape& x = site.tensor(0);
  ValueShape out = ValueShape::tensor(DType::I64, {x.rank()});
  out.contents.assign(x.dims.begin(), x.dims.end());
  return out;
}

ValueShape element_count_rule(const Site& site) {
  ValueShape out = ValueShape::tensor(DType::I64, {});
  out.contents = {product(site.tensor(0).dims)};
  return out;
}

/// Unknown where it hangs on the precision in which the kernel divides.
Dim real_range_length(const Element& start, const Element& end, const Element& step) {
  if (!as_real(start) || !as_real(end) || as_real(step).value_or(0) == 0) return {};
  const double span = *as_real(end) - *as_real(start);
  const Dim exact = as_integer(std::ceil(span / *as_real(step)));
  const double rounded_span = as_real(cast_element(span, DType::F32)).value_or(0);
  const Element rounded = cast_element(rounded_span / *as_real(step), DType::F32);
  return exact == as_integer(std::ceil(as_real(rounded).value_or(0))) ? exact : Dim();
}

ValueShape arange(const Site& site) {
  const Dim start = site.integer("start");
  const Dim step = site.integer("step");
  Dim length = ceil_div(site.integer("end") - start, step);
  if (!length.is_known()) {
    length = real_range_length(site.element("start"), site.element("end"), site.element("step"));
  }
  ValueShape out = ValueShape::tensor(site.tensor("start").dtype, {max(length, 0)});
  fill_contents(out, [&](const Ints& index) -> Element { return start + step * index[0]; });
  return out;
}

ValueShape inclusive_range(const Site& site) {
  const Dim steps = floor_div(site.integer("end") - site.integer("start"), site.integer("step"));
  return ValueShape::tensor(site.tensor("start").dtype, {max(steps + 1, 0)});
}

ValueShape eye(const Site& site) {
  const Dim rows = site.integer("num_rows");
  const Dim columns = site.integer("num_columns");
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

ValueShape lower_indices(const Site& site) {
  const Dim count = lower_triangle_size(site.integer(0), site.integer(1), site.integer(2));
  return ValueShape::tensor(DType::I64, {2, count});
}

ValueShape upper_indices(const Site& site) {
  const Dim count = lower_triangle_size(site.integer(1), site.integer(0), site.integer(2) * -1);
  return ValueShape::tensor(DType::I64, {2, count});
}

/// The sizes of a tensor and one more, which is known only at run time if it is negative.
ValueShape append_size(const Site& site) {
  const Dim size = site.integer(1);
  const Dim last = surely_at_most(0, size) ? size : Dim();
  return ValueShape::tensor(site.tensor(0).dtype, concatenated(site.tensor(0).dims, {last}));
}

ValueShape meshgrid(const Site& site) {
  const std::vector<ValueShape>& inputs = site.tensors(0);
  if (inputs.size() > limits::kRank) fail_invalid("there are {} inputs", inputs.size());
  Dims dims;
  for (const ValueShape& input : inputs) {
    dims.push_back(product(input.dims));
  }
  return vector_of(std::vector(inputs.size(), ValueShape::tensor(inputs[0].dtype, dims)));
}

}  // namespace

HookTable<ShapeRule> creation_rules() {
  static constexpr auto kRules = std::to_array<Hook<ShapeRule>>({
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
  });
  return kRules;
}

}  // namespace pirkit
