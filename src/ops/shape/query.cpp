#include "ops/shape/query.h"

#include <algorithm>

#include "pirkit/support/limits.h"
#include "support/text.h"

namespace pirkit {

Argument ShapeQuery::resolve(Field field) const {
  if (!field.name.empty()) return {field.name, def_.operand_index(field.name)};
  return field.position < arguments_.size() ? arguments_[field.position] : Argument{};
}

bool ShapeQuery::has(Field field) const {
  const Argument argument = resolve(field);
  if (!argument.operand) return argument.literal || op_.has_attr(argument.name);
  const Value* value = op_.operand(*argument.operand);
  return value && value->type();
}

const ValueShape& ShapeQuery::shape(const Value* value) const {
  if (!value) fail_invalid("an operand is missing");
  return lookup_(*value);
}

const ValueShape& ShapeQuery::any(Field field) const {
  const Argument argument = resolve(field);
  if (!argument.operand) fail_invalid("there is no operand {}", quote(argument.name));
  return shape(op_.operand(*argument.operand));
}

const ValueShape& ShapeQuery::tensor(Field field) const {
  const ValueShape& operand = any(field);
  if (operand.kind != ValueShape::Kind::Tensor) {
    refuse("operand {} is not a tensor of known rank", quote(resolve(field).name));
  }
  return operand;
}

const ValueShape& ShapeQuery::tensor(Field field, std::int64_t rank) const {
  const ValueShape& operand = tensor(field);
  if (operand.rank() != rank) {
    fail_invalid("{} must have rank {}", quote(resolve(field).name), rank);
  }
  return operand;
}

const ValueShape& ShapeQuery::tensor_from_rank(Field field, std::int64_t least_rank) const {
  const ValueShape& operand = tensor(field);
  if (operand.rank() < least_rank) {
    fail_invalid("{} must have rank {} or more", quote(resolve(field).name), least_rank);
  }
  return operand;
}

const std::vector<ValueShape>& ShapeQuery::tensors(Field field) const {
  const std::vector<ValueShape>& parts = any(field).parts;
  const auto count = std::ranges::count(parts, ValueShape::Kind::Tensor, &ValueShape::kind);
  if (count == 0 || count != std::ssize(parts)) {
    refuse("operand {} is not a list of tensors of known rank", quote(resolve(field).name));
  }
  return parts;
}

Attribute ShapeQuery::attribute(Field field) const {
  const Argument argument = resolve(field);
  return argument.literal ? argument.literal : op_.attr(argument.name);
}

Element ShapeQuery::element(Field field) const {
  if (is_operand(field)) {
    const std::vector<Element>& contents = any(field).contents;
    return contents.size() == 1 ? contents[0] : Element();
  }
  return to_element(attribute(field));
}

Dims ShapeQuery::integers(Field field) const {
  if (!is_operand(field)) {
    const Ints values = constants(field);
    return {values.begin(), values.end()};
  }
  std::optional<Dims> values = any(field).integers();
  if (!values) refuse("the length of {} is known only at run time", quote(resolve(field).name));
  return std::move(*values);
}

std::optional<Ints> ShapeQuery::known_constants(Field field) const {
  if (!is_operand(field)) {
    const Attribute given = attribute(field);
    return given.is_real() ? Ints{given.as_int()} : given.as_ints();
  }
  const std::optional<Dims> values = any(field).integers();
  if (!values || !are_constant(*values)) return std::nullopt;
  return to_sizes(*values);
}

Ints ShapeQuery::constants(Field field) const {
  std::optional<Ints> values = known_constants(field);
  if (!values) refuse("{} is known only at run time", quote(resolve(field).name));
  return std::move(*values);
}

Ints ShapeQuery::constants(Field field, std::size_t count) const {
  Ints values = constants(field);
  if (values.size() != count) {
    fail_invalid("{} must have {}", quote(resolve(field).name), count_of(count, "element"));
  }
  return values;
}

std::size_t ShapeQuery::axis(Field field, const ValueShape& tensor) const {
  return axis_index(constant(field), tensor.rank());
}

std::size_t ShapeQuery::part_count(std::int64_t count) const {
  const auto* declared = op_.result(result_index_)->type().get_if<VectorType>();
  if (declared && count != std::ssize(declared->elements)) {
    fail_invalid("it gives {} tensors where {} are expected", count, declared->elements.size());
  }
  if (!declared && (count < 0 || count > limits::kSplitParts)) {
    fail_invalid("it gives {} tensors, and the limit is {}", count, limits::kSplitParts);
  }
  return count;
}

std::size_t axis_index(std::int64_t axis, std::int64_t rank) {
  if (axis < -rank || axis >= rank) fail_invalid("there is no axis {} in rank {}", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

Dim agreed(const Dim& left, const Dim& right, std::string_view what) {
  if (left.constant() && right.constant() && left != right) {
    fail_invalid("{} {} and {} must be equal", what, to_string(left), to_string(right));
  }
  return right.constant() || !left.is_known() ? right : left;
}

Dims broadcast_dims(ListRef<Dim> left, ListRef<Dim> right) {
  if (left.size() < right.size()) std::swap(left, right);
  Dims dims = left.to_vector();
  auto dim = dims.end() - std::ssize(right);
  for (const Dim& other : right) {
    if (dim->constant() && other.constant() && *dim != other && *dim != 1 && other != 1) {
      fail_invalid("sizes {} and {} do not broadcast", to_string(*dim), to_string(other));
    }
    *dim = broadcast(*dim, other);
    ++dim;
  }
  return dims;
}

Dims subrange(ListRef<Dim> dims, std::size_t first, std::size_t last) {
  last = std::min(last, dims.size());
  return {dims.data() + std::min(first, last), dims.data() + last};
}

Dims concatenated(Dims left, ListRef<Dim> right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Dims without_axes(ListRef<Dim> dims, const std::vector<bool>& is_dropped) {
  Dims kept;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (!is_dropped[axis]) kept.push_back(dims[axis]);
  }
  return kept;
}

std::vector<bool> marked_axes(ListRef<std::int64_t> axes, std::int64_t rank) {
  std::vector<bool> is_marked(std::max<std::int64_t>(rank, 1));
  for (const std::int64_t axis : axes) {
    is_marked[normalize_axis(axis, rank)] = true;
  }
  return is_marked;
}

bool are_constant(ListRef<Dim> dims) {
  return std::ranges::all_of(dims, [](const Dim& dim) { return dim.constant().has_value(); });
}

ValueShape shaped_like(const ValueShape& tensor) {
  return ValueShape::tensor(tensor.dtype, tensor.dims);
}

ValueShape vector_of(std::vector<ValueShape> parts) {
  return {.kind = ValueShape::Kind::Vector, .parts = std::move(parts)};
}

ImageAxes image_axes(const ShapeQuery& query, const ValueShape& image) {
  if (image.rank() < 2) fail_invalid("the input must have rank 2 or more");
  const bool is_last = query.has("data_format") && query.text("data_format").ends_with('C') &&
                       query.text("data_format") != "NC";
  return is_last ? ImageAxes{image.dims.size() - 1, 1} : ImageAxes{1, 2};
}

}  // namespace pirkit
