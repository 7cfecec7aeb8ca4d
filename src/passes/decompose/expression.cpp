#include "passes/decompose/expression.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/registry.h"
#include "pirkit/support/limits.h"
#include "support/format.h"

namespace pirkit {
namespace {

std::optional<std::int64_t> literal_size(Expr x) {
  return x.dtype() == DType::I32 && x.rank() == 0 ? constant_int(x) : std::nullopt;
}

template <class Fold>
Expr arithmetic(std::string_view name, Expr left, Expr right, Fold fold) {
  const std::optional<std::int64_t> first = literal_size(left);
  const std::optional<std::int64_t> second = literal_size(right);
  if (first && second) return size_literal(left.builder(), fold(*first, *second));
  return left.with(name, {right});
}

std::vector<Value*> values_of(const std::vector<Expr>& expressions) {
  return {expressions.begin(), expressions.end()};
}

}  // namespace

Expr::Expr(OpBuilder& builder, Value* value) : builder_(&builder), value_(value) {
  if (!value || !value->type().is<TensorType>()) refuse("it needs a dense tensor");
}

Expr Expr::apply(std::string_view name, ListRef<Setting> settings) const {
  return with(name, {}, settings);
}

Expr Expr::with(std::string_view name, ValueRange others, ListRef<Setting> settings) const {
  std::vector<Value*> operands = others.to_vector();
  operands.insert(operands.begin(), value_);
  return {*builder_, builder_->value(name, operands, settings)};
}

Expr Expr::constant(const Literal& number) const {
  return {*builder_, builder_->scalar(dtype(), number)};
}

Expr Expr::filled(const Literal& number) const {
  if (is_static(dims())) return {*builder_, builder_->full(dtype(), dims(), number)};
  return constant(number).expand(sizes());
}

std::int64_t Expr::dim(std::int64_t given) const {
  if (rank() == 0) refuse("it needs a tensor that has an axis");
  return std::max(dims()[axis(given)], kDynamic);  // Paddle also declares -2 and the like.
}

Expr Expr::size(std::int64_t given) const {
  if (dim(given) != kDynamic) return size_literal(*builder_, dim(given));
  const std::int64_t index = axis(given);
  return apply("shape").apply("slice", {{"axes", Ints{0}},
                                        {"starts", Ints{index}},
                                        {"ends", Ints{index + 1}},
                                        {"infer_flags", Ints{1}},
                                        {"decrease_axis", Ints{0}}});
}

std::vector<Expr> Expr::sizes() const {
  std::vector<Expr> all;
  all.reserve(dims().size());
  for (std::int64_t i = 0; i < rank(); ++i) {
    all.push_back(size(i));
  }
  return all;
}

Expr Expr::cast(DType target) const {
  if (target == dtype()) return *this;
  const std::optional<std::int64_t> number =
      is_integer(dtype()) ? constant_int(value_) : std::nullopt;
  if (number && *number == clamp_to_int32(*number) && size_of(target) >= 4) {
    return {*builder_, builder_->full(target, dims(), *number)};
  }
  return apply("cast", {{"dtype", target}});
}

Expr Expr::reshape(const Ints& target) const {
  const bool is_same = target == dims() && (rank() == 1 || is_static(target));
  return is_same ? *this : apply("reshape", {{"shape", target}});
}

Expr Expr::reshape(const std::vector<Expr>& sizes) const {
  return with("reshape", {array_of(*builder_, sizes)});
}

Expr Expr::expand(const std::vector<Expr>& sizes) const {
  Value* shape = array_of(*builder_, sizes);
  return constant_ints(shape) == dims() ? *this : with("expand", {shape});
}

Expr Expr::transpose(const Ints& order) const {
  return std::ranges::is_sorted(order) ? *this : apply("transpose", {{"perm", order}});
}

Expr Expr::move_axis(std::int64_t from, std::int64_t to) const {
  if (rank() == 0) return *this;
  Ints order(dims().size());
  std::iota(order.begin(), order.end(), 0);
  order.erase(order.begin() + axis(from));
  order.insert(order.begin() + axis(to), axis(from));
  return transpose(order);
}

Expr Expr::unsqueeze(const Ints& axes) const {
  return axes.empty() ? *this : apply("unsqueeze", {{"axis", axes}});
}

Expr Expr::squeeze(const Ints& axes) const {
  return axes.empty() ? *this : apply("squeeze", {{"axis", axes}});
}

Expr Expr::slice(std::int64_t given, std::int64_t start, std::int64_t end) const {
  // One after the other, so that the order of the ops does not depend on the compiler.
  const Expr last = size_literal(*builder_, clamp_to_int32(end));
  const Expr first = size_literal(*builder_, clamp_to_int32(start));
  return slice(given, first, last);
}

Expr Expr::slice(std::int64_t given, Expr start, Expr end) const {
  return with("slice", {array_of(*builder_, {start}), array_of(*builder_, {end})},
              {{"axes", Ints{axis(given)}}, {"infer_flags", Ints{1}}, {"decrease_axis", Ints{}}});
}

Expr Expr::gather(std::int64_t given, Expr index) const {
  return with("gather", {index}, {{"axis", axis(given)}});
}

Expr Expr::reduce(std::string_view name, const Ints& axes, bool keepdim) const {
  return apply(name, {{"axis", axes}, {"keepdim", keepdim}});
}

Expr Expr::along(std::int64_t axis, std::int64_t rank) const {
  Ints shape(static_cast<std::size_t>(rank - normalize_axis(axis, rank)), 1);
  if (shape.empty()) return reshape(shape);
  shape[0] = -1;
  return reshape(shape);
}

Expr operator+(Expr left, Expr right) {
  if (literal_size(left) == 0 && right.dtype() == DType::I32) return right;
  return literal_size(right) == 0 ? left : arithmetic("add", left, right, std::plus());
}

Expr operator-(Expr left, Expr right) {
  return literal_size(right) == 0 ? left : arithmetic("subtract", left, right, std::minus());
}

Expr operator*(Expr left, Expr right) {
  if (literal_size(left) == 1 && right.dtype() == DType::I32) return right;
  return literal_size(right) == 1 ? left : arithmetic("multiply", left, right, std::multiplies());
}

Expr operator/(Expr left, Expr right) {
  return left.with("divide", {right});
}

Expr operator+(Expr left, double right) {
  if (right == 0) return left;
  if (left.dtype() != DType::F32) return left + left.constant(right);
  return left.apply("scale", {{"bias", right}});
}

Expr operator-(Expr left, double right) {
  return left + -right;
}

Expr operator*(Expr left, double right) {
  if (right == 1) return left;
  if (left.dtype() != DType::F32) return left * left.constant(right);
  return left.apply("scale", {{"scale", static_cast<float>(right)}});
}

Expr operator/(Expr left, double right) {
  return right == 1 ? left : left / left.constant(right);
}

Expr operator-(double left, Expr right) {
  return right.constant(left) - right;
}

Expr operator-(Expr x) {
  return x * -1.0;
}

Expr floor_divide(Expr left, Expr right) {
  if (literal_size(right) == 0) refuse("it divides a size by zero");
  if (literal_size(right) == 1) return left;
  return arithmetic("floor_divide", left, right, [](std::int64_t dividend, std::int64_t divisor) {
    const bool rounds_up = dividend % divisor != 0 && (dividend < 0) != (divisor < 0);
    return dividend / divisor - (rounds_up ? 1 : 0);
  });
}

Expr maximum(Expr left, Expr right) {
  return arithmetic("maximum", left, right, std::ranges::max);
}

Expr minimum(Expr left, Expr right) {
  return arithmetic("minimum", left, right, std::ranges::min);
}

Expr operator<(Expr left, Expr right) {
  return left.with("less_than", {right});
}

Expr operator>(Expr left, Expr right) {
  return left.with("greater_than", {right});
}

Expr operator<(Expr left, double right) {
  return left < left.constant(right);
}

Expr operator>(Expr left, double right) {
  return left > left.constant(right);
}

Expr equal(Expr left, Expr right) {
  return left.with("equal", {right});
}

Expr where(Expr condition, Expr if_true, Expr if_false) {
  const auto spread = [&](Expr x) { return x.rank() == 0 ? x.expand(condition.sizes()) : x; };
  return condition.with("where", {spread(if_true), spread(if_false)});
}

Expr concat(const std::vector<Expr>& parts, std::int64_t axis) {
  if (parts.empty()) refuse("it joins no tensors");
  if (parts.size() == 1) return parts[0];
  OpBuilder& b = parts[0].builder();
  return {b, b.value("concat", {b.combine(values_of(parts))}, {{"axis", parts[0].axis(axis)}})};
}

Expr size_literal(OpBuilder& b, std::int64_t size) {
  if (size != clamp_to_int32(size)) refuse("a size of {} does not fit in 32 bits", size);
  return {b, b.scalar(DType::I32, size)};
}

Expr product_of(OpBuilder& b, ListRef<Expr> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), size_literal(b, 1), std::multiplies());
}

Expr broadcast_size(Expr left, Expr right) {
  if (literal_size(left)) return literal_size(left) == 1 ? right : left;
  if (literal_size(right)) return literal_size(right) == 1 ? left : right;
  return maximum(left, right) * minimum(minimum(left, right), left.constant(1));
}

Expr from_the_front(Expr index, Expr size) {
  if (const std::optional<std::int64_t> known = literal_size(index)) {
    return *known < 0 ? index + size : index;
  }
  const Expr minus_one_if_negative = maximum(minimum(index, index.constant(0)), index.constant(-1));
  return index - minus_one_if_negative * size.cast(index.dtype());
}

Expr iota(Expr count) {
  return count.constant(0).with("arange", {count, count.constant(1)}, {{"dtype", count.dtype()}});
}

std::vector<Expr> numbers_of(OpBuilder& b, Value* array) {
  if (!array) refuse("a size is missing");
  std::vector<Expr> numbers;
  const Operation* stack = defined_by(array, "pd_op.stack");
  if (const std::optional<Ints> constant = constant_ints(array)) {
    if (constant->size() > limits::kRank) refuse("a list has {} sizes", constant->size());
    for (const std::int64_t number : *constant) {
      numbers.push_back(size_literal(b, clamp_to_int32(number)));
    }
  } else if (stack || array->type().is<VectorType>()) {
    for (Value* part : b.split(stack ? stack->operand(0) : array)) {
      std::ranges::copy(numbers_of(b, part), std::back_inserter(numbers));
    }
  } else {
    const Expr all = Expr(b, array).cast(DType::I32);
    const std::optional<std::int64_t> count = element_count(all.dims());
    if (!count || *count > std::int64_t{limits::kRank})
      refuse("a list of sizes has no known length");
    for (std::int64_t i = 0; i < *count; ++i) {
      numbers.push_back((*count == 1 ? all : all.slice(0, i, i + 1)).reshape(Ints{}));
    }
  }
  return numbers;
}

Expr number_of(OpBuilder& b, Value* array) {
  const std::vector<Expr> numbers = numbers_of(b, array);
  if (numbers.size() != 1) refuse("it has {} numbers where it needs one", numbers.size());
  return numbers.front();
}

Value* array_of(OpBuilder& b, const std::vector<Expr>& numbers) {
  Ints constants;
  for (const Expr& number : numbers) {
    const std::optional<std::int64_t> constant = constant_int(number);
    if (!constant) return b.combine(values_of(numbers));
    constants.push_back(*constant);
  }
  return b.int_array(constants);
}

std::int64_t clamp_to_int32(std::int64_t number) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int32_t>::max();
  return std::clamp(number, -kMost - 1, kMost);
}

std::vector<Value*> remake(OpBuilder& b, const Operation& op, std::vector<Value*> operands,
                           ListRef<Setting> changes) {
  const OpDef& def = *definition(op);
  std::vector<Setting> settings = changes.to_vector();
  for (const Setting& change : changes) {
    if (const std::optional<std::size_t> index = def.operand_index(change.name)) {
      operands[*index] = nullptr;
    }
  }
  // The first setting of a name counts.
  for (const AttrDef& attribute : def.attributes) {
    settings.push_back({attribute.name, op.attr(attribute.name)});
  }
  return b.op(op.name(), operands, settings).results().to_vector();
}

std::vector<Value*> remake_on(Expr first, const Operation& op, ListRef<Setting> changes) {
  std::vector<Value*> operands = op.operands().to_vector();
  operands.at(0) = first;
  return remake(first.builder(), op, std::move(operands), changes);
}

Value* map_tensors(OpBuilder& b, Value* value, FunctionRef<Expr(Expr, std::size_t)> change) {
  if (!value->type().is<VectorType>()) return change(Expr(b, value), 0);
  std::vector<Value*> parts = b.split(value);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    parts[i] = change(Expr(b, parts[i]), i);
  }
  return b.combine(parts);
}

}  // namespace pirkit
