#include "passes/fold/constant_maker.h"

#include <algorithm>

#include "ops/fold/evaluation.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit {
namespace {

constexpr std::int64_t kUsualLiteralElements = 64;
constexpr std::int64_t kMostLiteralElements = 4096;
constexpr std::string_view kSuffix = ".folded";

bool is_one_value_repeated(const Tensor& tensor) {
  const Bytes bytes = tensor.bytes();
  const std::size_t width = size_of(tensor.dtype());
  return std::ranges::equal(bytes.subspan(width), bytes.first(bytes.size() - width));
}

}  // namespace

bool is_literal(const Value* value) {
  const Operation* op = value ? value->defining_op() : nullptr;
  return op && op->num_operands() == 0 &&
         (op->is("pd_op.full") || op->is("pd_op.full_int_array") || op->is("pd_op.assign_value"));
}

std::optional<Tensor> single_constant(const Value* value) {
  const auto is_one = [](std::int64_t dim) { return dim == 1; };
  if (!is_literal(value) || !value->type().dense() || !std::ranges::all_of(value->dims(), is_one)) {
    return std::nullopt;
  }
  std::optional<Tensor> tensor = literal_tensor(value);
  return tensor && tensor->size() == 1 ? tensor : std::nullopt;
}

Value* build_filled(OpBuilder& builder, const Tensor& source, DType dtype, const Ints& dims) {
  // An integer stays one, since a double would round it.
  const Literal fill =
      is_float(source.dtype()) ? Literal(source.to_doubles()[0]) : Literal(source.to_ints()[0]);
  Value* filled = builder.full(dtype, dims, fill);
  filled->defining_op()->set_attr("place", builder.context().attribute(Place{}));
  return filled;
}

std::int64_t ConstantMaker::most_elements() const {
  return program_.weights().empty() ? kMostLiteralElements : kMostFoldedElements;
}

Value* ConstantMaker::weight(const Tensor& tensor, std::string_view origin) {
  const std::string stem = std::string(origin.substr(0, origin.find(kSuffix))).append(kSuffix);
  std::size_t& count = names_made_[stem];
  std::string name = stem;
  while (program_.weights().contains(name)) {
    name = strformat("{}_{}", stem, ++count);
  }
  // Paddle looks for parameters in the top block only.
  OpBuilder builder(program_.body());
  builder.set_insertion_at_start(program_.body());
  Value* parameter = builder.parameter(name, tensor);
  parameter->set_name(program_.context().identifier(name));
  return parameter;
}

Value* ConstantMaker::shared_weight(const Tensor& tensor, std::string_view origin) {
  const std::string_view bytes(reinterpret_cast<const char*>(tensor.bytes().data()),
                               tensor.byte_size());
  const std::size_t hash = std::hash<std::string_view>()(bytes);
  for (auto [known, end] = shared_weights_.equal_range(hash); known != end; ++known) {
    if (constant_tensor(known->second) == tensor) return known->second;
  }
  return shared_weights_.emplace(hash, weight(tensor, origin))->second;
}

Value* ConstantMaker::constant(const Tensor& tensor, Operation& op) {
  const bool has_weights = !program_.weights().empty();
  if (has_literal_form(tensor.dtype())) {
    OpBuilder builder(op);
    const std::int64_t most = has_weights ? kUsualLiteralElements : kMostLiteralElements;
    if (tensor.size() <= most) return builder.constant(tensor);
    if (is_one_value_repeated(tensor)) {
      return build_filled(builder, tensor, tensor.dtype(), tensor.dims());
    }
  }
  const Identifier name = op.result()->name();
  return has_weights ? shared_weight(tensor, name.empty() ? op.short_name() : name.str()) : nullptr;
}

}  // namespace pirkit
