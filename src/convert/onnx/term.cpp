#include "convert/onnx/term.h"

#include "convert/onnx/vocabulary.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::onnx {
namespace {

Term binary(std::string_view name, const Input& a, const Input& b) {
  return graph_of({a, b}).op(name, {a, b});
}

}  // namespace

Graph& Term::graph() const {
  value();
  return *graph_;
}

Value* Term::value() const {
  if (!value_) fail_invalid("an operand is missing");
  return value_;
}

DType Term::dtype() const {
  const auto* unranked = value()->type().get_if<ElementType>();
  return unranked ? unranked->dtype : value_->dtype();
}

bool Term::is_sequence() const {
  return value()->type().is<TensorArrayType>();
}

bool Term::has_rank() const {
  return value()->type().is<TensorType>();
}

const Ints& Term::dims() const {
  if (!has_rank()) refuse("the rank of a tensor is not known before the model runs");
  return value_->dims();
}

std::int64_t Term::axis(std::int64_t axis) const {
  if (rank() == 0) fail_invalid("a tensor of rank 0 has no axis {}", axis);
  return normalize_axis(axis, rank());
}

std::int64_t Term::size(std::int64_t axis) const {
  return dims()[this->axis(axis)];
}

std::optional<Tensor> Term::constant() const {
  return constant_tensor(value_);
}

std::optional<Ints> Term::ints() const {
  const std::optional<Tensor> tensor = constant();
  return tensor ? std::optional(tensor->to_ints()) : std::nullopt;
}

std::optional<std::int64_t> Term::integer() const {
  const std::optional<Tensor> tensor = constant();
  return tensor && tensor->size() == 1 ? std::optional(tensor->to_ints()[0]) : std::nullopt;
}

std::optional<double> Term::real() const {
  const std::optional<Tensor> tensor = constant();
  return tensor && tensor->size() == 1 ? std::optional(tensor->to_doubles()[0]) : std::nullopt;
}

Term assume(Term x, const Ints& dims) {
  if (x.is_sequence() || (x.has_rank() && x.rank() != std::ssize(dims))) return x;
  Ints known = x.has_rank() ? x.dims() : Ints(dims.size(), kDynamic);
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (known[i] == kDynamic && dims[i] >= 0) known[i] = dims[i];
  }
  x.value()->set_type(x.graph().program().context().tensor_type(x.dtype(), std::move(known)));
  return x;
}

bool Input::is_real_literal() const {
  return std::holds_alternative<double>(data_) ||
         std::holds_alternative<std::vector<double>>(data_);
}

Graph& graph_of(ListRef<Input> inputs) {
  for (const Input& input : inputs) {
    if (input.term()) return input.term()->graph();
  }
  fail_internal("a node cannot be built from literals alone");
}

Term operator+(const Input& a, const Input& b) {
  return binary("Add", a, b);
}

Term operator-(const Input& a, const Input& b) {
  return binary("Sub", a, b);
}

Term operator*(const Input& a, const Input& b) {
  return binary("Mul", a, b);
}

Term operator/(const Input& a, const Input& b) {
  return binary("Div", a, b);
}

Term operator%(const Input& a, const Input& b) {
  const auto is_real = [](const Input& x) { return x.term() && is_float(x.term()->dtype()); };
  if (!is_real(a) && !is_real(b)) return binary("Mod", a, b);
  Graph& g = graph_of({a, b});
  const Term rest = g.op("Mod", {a, b}, {{"fmod", 1}});
  const Term divisor = g.constant(b, rest.dtype());
  return where(rest != 0 && g.op("Xor", {rest < 0, divisor < 0}), rest + divisor, rest);
}

Term operator-(Term x) {
  return apply("Neg", x);
}

Term operator==(const Input& a, const Input& b) {
  return binary("Equal", a, b);
}

Term operator!=(const Input& a, const Input& b) {
  return !(a == b);
}

Term operator<(const Input& a, const Input& b) {
  return binary("Less", a, b);
}

Term operator<=(const Input& a, const Input& b) {
  return binary("LessOrEqual", a, b);
}

Term operator>(const Input& a, const Input& b) {
  return binary("Greater", a, b);
}

Term operator>=(const Input& a, const Input& b) {
  return binary("GreaterOrEqual", a, b);
}

Term operator&&(Term a, Term b) {
  return binary("And", cast(a, DType::Bool), cast(b, DType::Bool));
}

Term operator||(Term a, Term b) {
  return binary("Or", cast(a, DType::Bool), cast(b, DType::Bool));
}

Term operator!(Term x) {
  return apply("Not", cast(x, DType::Bool));
}

}  // namespace pirkit::onnx
