#include "targets/onnx/half_precision.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "ir/elements.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/traits.h"
#include "support/format.h"
#include "targets/onnx/dialect.h"

namespace pirkit::onnx {
namespace {

constexpr float kLargestHalf = 65504;
constexpr float kSmallestNormalHalf = 0x1p-14F;
/// A Gather from a constant of this many elements is an embedding, and not a look-up of sizes.
constexpr std::int64_t kSmallestEmbedding = 1 << 12;

/// Whether it is worth a cast to run this in float16.
bool leads(const Operation& node) {
  if (!node.is("onnx.Gather")) return has_trait(node, "fp16.leads");
  const std::optional<Tensor> table = constant_tensor(node.operand(0));
  return table && table->size() >= kSmallestEmbedding;
}

bool moves_batch_of_product(const Operation& node) {
  if (!node.is("onnx.Transpose") || !node.has_attr("perm") ||
      node.attr("perm").as_ints().front() == 0)
    return false;
  const UseRange uses = node.result()->uses();
  return std::any_of(uses.begin(), UseRange::end(),
                     [](const Use& use) { return use.user().is("onnx.MatMul"); });
}

/// Whether it is safe in float16. Sums, powers, quotients and what takes coordinates are not.
bool follows(const Operation& node, const Quirks& quirks) {
  if (quirks.misfuses_half_products && moves_batch_of_product(node)) return false;
  return has_trait(node, "fp16.follows") ||
         (node.is("onnx.Div") && constant_tensor(node.operand(1)));
}

void for_each_float(Bytes bytes, auto visit) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(float)) {
    float value = 0;
    std::memcpy(&value, &bytes[at], sizeof(float));
    visit(value);
  }
}

float largest_finite_magnitude(const Tensor& tensor) {
  float largest = 0;
  tensor.stream([&](Bytes piece) {
    for_each_float(piece, [&](float value) {
      if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    });
  });
  return largest;
}

Tensor to_half(const Tensor& tensor) {
  return Tensor::computed(DType::F16, tensor.dims(), [tensor](FunctionRef<void(Bytes)> consume) {
    std::vector<Float16> halves;
    tensor.stream([&](Bytes piece) {
      halves.clear();
      for_each_float(piece, [&](float value) { halves.push_back(static_cast<Float16>(value)); });
      consume(std::as_bytes(std::span(halves)));
    });
  });
}

Type with_dtype(Context& context, Type type, DType dtype) {
  if (type.is<ElementType>()) return context.type(ElementType{dtype});
  return context.tensor_type(dtype, type.dims());
}

class HalfPrecision {
 public:
  HalfPrecision(Program& program, Graph& graph)
      : program_(program), graph_(graph), context_(program.context()) {}

  void run() {
    find_huge_values(program_.body());
    std::vector<Operation*> ops;
    walk(program_, [&](Operation& op) { ops.push_back(&op); });
    for (Operation* op : ops) {
      convert(*op);
    }
  }

 private:
  bool is_halved(const Value* value) const { return halved_.contains(value); }

  /// Whether it is a float32 tensor, or was one.
  bool is_single(const Value* value) const {
    if (!value || value->type().is<TensorArrayType>()) return false;
    const auto* unranked = value->type().get_if<ElementType>();
    return (unranked ? unranked->dtype : value->dtype()) == DType::F32 || is_halved(value);
  }

  bool may_be_half(const Form& form, const Form::Slots& slots, std::size_t index) const {
    return form.types.at(slots.at(index)).has(DType::F16);
  }

  /// The form of `node` if it is to run in float16.
  const Form* half_form(const Operation& node) {
    if (node.dialect() != "onnx" || !(leads(node) || follows(node, graph_.quirks())))
      return nullptr;
    const Form* form = graph_.form(context_, node.short_name());
    bool has_half_operand = false;
    for (std::size_t i = 0; i < node.num_operands(); ++i) {
      Value* input = node.operand(i);
      if (!is_single(input) || !may_be_half(*form, form->inputs, i)) continue;
      if (is_halved(input)) {
        has_half_operand = true;
      } else if (!may_narrow(input, node)) {
        return nullptr;
      } else {
        has_half_operand |= leads(node);
      }
    }
    return has_half_operand ? form : nullptr;
  }

  float magnitude_of(const Value* constant) {
    const auto [known, is_new] = magnitudes_.try_emplace(constant);
    if (is_new) known->second = largest_finite_magnitude(constant_tensor(constant).value());
    return known->second;
  }

  /// Whether it is a constant beyond float16's range, or is computed from one.
  bool is_huge(const Value* value) {
    if (!is_single(value)) return false;
    return constant_tensor(value) ? magnitude_of(value) > kLargestHalf : huge_.contains(value);
  }

  bool gives_huge(const Operation& node) {
    if (node.is("onnx.ConstantOfShape")) {
      const double fill = std::abs(node.attr("value").as_double());
      return std::isfinite(fill) && fill > kLargestHalf;
    }
    if (has_trait(node, "fp16.bounded")) return false;
    // A huge divisor, variance or bound of a Clip makes nothing larger.
    if (node.is("onnx.Clip") || node.is("onnx.Div")) return is_huge(node.operand(0));
    std::vector<Value*> inputs = node.operands().to_vector();
    if (node.is("onnx.BatchNormalization")) inputs.pop_back();
    for (const Region* region : node.regions()) {
      for (Value* yielded : region->front().last_op()->operands()) {
        inputs.push_back(yielded);
      }
    }
    return std::ranges::any_of(inputs, [&](const Value* input) { return is_huge(input); });
  }

  /// Notes which values are computed from constants beyond float16's range.
  void find_huge_values(const Block& block) {
    for (const Operation& op : block) {
      if (op.dialect() != "onnx") continue;
      for (const Region* region : op.regions()) {
        for (Value* argument : region->front().arguments()) {
          if (is_huge(op.operand(argument->index()))) huge_.insert(argument);
        }
        find_huge_values(region->front());
      }
      if (gives_huge(op)) huge_.insert(op.results().begin(), op.results().end());
    }
  }

  bool may_narrow(const Value* input, const Operation& user) {
    if (is_huge(input)) return false;
    if (constant_tensor(input)) {
      const float largest = magnitude_of(input);
      return largest == 0 || largest >= kSmallestNormalHalf;  // Or it would lose its digits.
    }
    // A cast there would keep the runtime from seeing a quantised layer.
    return leads(user) && !defined_by(input, "onnx.DequantizeLinear");
  }

  void convert(Operation& op) {
    if (op.is("onnx.Shape") || op.is("onnx.Size")) return;
    const Form* form = half_form(op);
    for (std::size_t i = 0; i < op.num_operands(); ++i) {
      if (!is_single(op.operand(i))) continue;
      const bool wants_half = form && may_be_half(*form, form->inputs, i);
      if (wants_half != is_halved(op.operand(i))) op.set_operand(i, counterpart(*op.operand(i)));
    }
    for (Value* result : op.results()) {
      if (!form || !is_single(result) || !may_be_half(*form, form->outputs, result->index()))
        continue;
      result->set_type(with_dtype(context_, result->type(), DType::F16));
      halved_.insert(result);
    }
  }

  /// `value` in the other precision. It is made once, where `value` is, and so outside any loop
  /// that only reads it.
  Value* counterpart(Value& value) {
    Value*& other = counterparts_[&value];
    if (other) return other;
    if (const std::optional<Tensor> tensor = constant_tensor(&value)) {
      other = add_weight(program_, to_half(*tensor));
      other->set_name(value.name());
      return other;
    }
    const DType dtype = is_halved(&value) ? DType::F32 : DType::F16;
    Builder builder(*value.block());
    builder.set_insertion_at_start(*value.block());
    if (value.defining_op()) builder.set_insertion_after(*value.defining_op());
    other = builder
                .create("onnx.Cast", {&value}, {with_dtype(context_, value.type(), dtype)},
                        {builder.named("to", context_.attribute(dtype))})
                .result();
    if (!value.name().empty()) {
      other->set_name(
          context_.identifier(strformat("{}/{}", value.name().str(), long_name(dtype))));
    }
    return other;
  }

  Program& program_;
  Graph& graph_;
  Context& context_;
  std::unordered_set<const Value*> halved_;
  std::unordered_map<const Value*, Value*> counterparts_;
  std::unordered_map<const Value*, float> magnitudes_;
  std::unordered_set<const Value*> huge_;
};

}  // namespace

void use_half_precision(Program& program, Graph& graph) {
  HalfPrecision(program, graph).run();
}

}  // namespace pirkit::onnx
