#include "pirkit/rewrite/op_view.h"

#include <algorithm>

#include "pirkit/ops/access.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/traits.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

template <class T>
T one_of(const std::vector<T>& values, std::string_view name) {
  if (values.size() != 1) fail_invalid("{} must be one number", quote(name));
  return values.front();
}

}  // namespace

OpView::OpView(ExprBuilder& builder, Operation& op)
    : builder_(&builder), op_(&op), def_(definition(op)) {}

const OpDef& OpView::def() const {
  if (!def_) refuse("it is not an op that pirkit knows");
  return *def_;
}

bool OpView::is(std::string_view name) const {
  return is_named(*op_, name);
}

bool OpView::has(std::string_view name) const {
  return def().operand_index(name) ? (*this)[name].exists() : op_->has_attr(name);
}

Expr OpView::operator[](std::string_view name) const {
  Value* value = operand(*op_, name);
  // Paddle also omits an operand by passing a result that has no type.
  return value && value->type() ? builder_->wrap(value) : Expr();
}

Exprs OpView::list(std::string_view name) const {
  return has(name) ? builder_->parts((*this)[name]) : Exprs();
}

Expr OpView::input() const {
  return builder_->wrap(op_->operand(0));
}

Attribute OpView::attribute_of(std::string_view name) const {
  return def().operand_index(name) ? Attribute() : attr(name);
}

std::optional<Ints> OpView::known_ints(std::string_view name) const {
  const Attribute attribute = attribute_of(name);
  if (!attribute) return has(name) ? (*this)[name].ints() : Ints{};
  return attribute.is_real() ? Ints{attribute.as_int()} : attribute.as_ints();
}

Ints OpView::ints(std::string_view name) const {
  const std::optional<Ints> known = known_ints(name);
  if (!known) refuse("its {} is computed at run time", quote(name));
  return *known;
}

std::int64_t OpView::integer(std::string_view name) const {
  return one_of(ints(name), name);
}

std::vector<double> OpView::reals(std::string_view name) const {
  if (const Attribute attribute = attribute_of(name)) return attribute.as_doubles();
  const std::optional<Tensor> tensor = (*this)[name].constant();
  if (!tensor) refuse("its {} is computed at run time", quote(name));
  return tensor->to_doubles();
}

double OpView::real(std::string_view name) const {
  const Attribute attribute = attribute_of(name);
  return attribute ? attribute.as_double() : one_of(reals(name), name);
}

Expr OpView::int_list(std::string_view name) const {
  std::optional<Ints> known = known_ints(name);
  if (!known) return builder_->ints((*this)[name]);
  // A number that large is a bound, which means "to the end".
  for (std::int64_t& number : *known) {
    if (builder_->index_dtype() == DType::I32) number = std::clamp(number, -kEnd, kEnd);
  }
  return builder_->index(*known);
}

Expr OpView::scalar(std::string_view name, DType dtype) const {
  if (const Attribute number = attribute_of(name)) {
    return builder_->constant(number.is_integral() ? Input(number.as_int()) : number.as_double(),
                              dtype);
  }
  // The kernel reads the number in its own dtype, as a literal would be.
  const Expr x = (*this)[name];
  if (!x.real()) return cast(to_scalar(x), dtype);
  return builder_->constant(is_float(x.dtype()) ? Input(*x.real()) : *x.integer(), dtype);
}

Expr OpView::index(std::string_view name) const {
  return scalar(name, builder_->index_dtype());
}

bool OpView::is_used(std::string_view result_name) const {
  return result(*op_, result_name)->has_uses();
}

std::int64_t OpView::result_count() const {
  const auto* vector = result_type().get_if<VectorType>();
  if (!vector) refuse("its result is not a list of tensors");
  return std::ssize(vector->elements);
}

Exprs OpView::remake(Expr input, ListRef<Override> changes) const {
  std::vector<Override> all = changes.to_vector();
  all.emplace_back(def().operands.at(0).name, input);
  return remake(all);
}

Exprs OpView::remake_as(std::string_view name, ListRef<Override> changes) const {
  const OpDef* other = OpRegistry::of(op_->context()).find(qualified_name(name));
  if (!other) fail_invalid("op {} has no record", quote(name));
  std::vector<Input> inputs;
  std::vector<Setting> settings;
  const auto take = [&](std::string_view field) {
    const auto change = std::ranges::find(changes, field, &Override::name);
    if (change != changes.end()) {
      if (const auto* operand = std::get_if<Expr>(&change->value)) return *operand;
      settings.push_back({field, std::get<Literal>(change->value)});
    } else if (def().operand_index(field)) {
      return (*this)[field];
    } else if (def().find_attribute(field)) {
      settings.push_back({field, attr(field)});
    }
    return Expr();
  };
  for (const ValueDef& operand : other->operands) {
    inputs.emplace_back(take(operand.name));
  }
  for (const AttrDef& attribute : other->attributes) {
    take(attribute.name);
  }
  return builder_->results(name, inputs, settings);
}

void OpView::set(const Override& change) const {
  const std::optional<std::size_t> index = def().operand_index(change.name);
  if (const auto* operand = std::get_if<Expr>(&change.value)) {
    return op_->set_operand(index.value(), operand->value());
  }
  const Attribute value = std::get<Literal>(change.value).to_attribute(op_->context());
  if (!index) {
    return op_->set_attr(change.name,
                         coerce(op_->context(), value, def().find_attribute(change.name)->type));
  }
  op_->set_operand(
      *index, builder_->ops().mutable_constant(value, def().operands[*index].mutable_type.value()));
}

std::optional<OpView> producer(Expr x, ListRef<std::string_view> names) {
  Operation* op = x.exists() ? x.value()->defining_op() : nullptr;
  if (!op || is_overwritten(*x.value())) return std::nullopt;
  const OpView view(x.builder(), *op);
  const auto is_it = [&](std::string_view name) { return view.is(name); };
  if (std::ranges::none_of(names, is_it)) return std::nullopt;
  // The caller will read the op's operands, so no in-place op may overwrite them.
  const auto has_changed = [](const Value* value) {
    return value && value->type().is<TensorType>() && is_overwritten(*value);
  };
  return std::ranges::any_of(op->operands(), has_changed) ? std::nullopt : std::optional(view);
}

std::optional<OpView> producer_with(Expr x, std::string_view trait) {
  const Operation* op = x.exists() ? x.value()->defining_op() : nullptr;
  return op && has_trait(*op, trait) ? producer(x, {functional_name(*op)}) : std::nullopt;
}

void refuse(std::string reason) {
  throw Error(ErrorKind::Unconvertible, std::move(reason));
}

}  // namespace pirkit
