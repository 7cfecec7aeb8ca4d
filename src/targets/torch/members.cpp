#include "targets/torch/members.h"

#include <algorithm>
#include <set>

#include "pirkit/ir/operation.h"
#include "support/format.h"
#include "targets/torch/literals.h"

namespace pirkit::torch {
namespace {

const std::string& stored_name(const Value& parameter) {
  const Operation& op = *parameter.defining_op();
  return op.attr(op.is("builtin.parameter") ? "parameter_name" : "name").as_string();
}

/// A legacy model does not say which of its parameters are frozen.
bool is_trainable(const Value& parameter) {
  const auto* flags = parameter.defining_op()->find_attr("trainable").get_if<ArrayAttr>();
  const bool is_frozen =
      flags && flags->size() == 1 && flags->front().is<bool>() && !flags->front().as_bool();
  return !is_frozen && (is_float(parameter.dtype()) || is_complex(parameter.dtype()));
}

Argument dtype_argument(DType dtype) {
  return {"dtype", dtype_literal(dtype), dtype_literal(DType::F32)};
}

}  // namespace

Id Members::add_tensor(Member::Kind kind, std::string stem, DType dtype, Entry entry) {
  script_.members.push_back(
      {.kind = kind,
       .stem = std::move(stem),
       .arguments = {{"shape", one_or_tuple(entry.dims)}, dtype_argument(dtype)},
       .entries = {std::move(entry)}});
  return script_.members.size() - 1;
}

Id Members::id_of(const Value& parameter) {
  const std::string& name = stored_name(parameter);
  if (const auto found = by_parameter_.find(name); found != by_parameter_.end())
    return found->second;
  if (!is_static(parameter.dims())) refuse("the size of a parameter is not known");
  // Paddle gives a bias a name such as "linear_0.b_0".
  const bool is_bias = name.find(".b_") != std::string::npos;
  const auto kind = is_trainable(parameter) ? Member::Kind::Parameter : Member::Kind::Buffer;
  const Id id = add_tensor(kind, is_bias ? "bias" : "weight", parameter.dtype(),
                           {"", name, parameter.dims()});
  by_parameter_[name] = id;
  return id;
}

Code Members::parameter(const Value& value) {
  return mark(Mark::Member, id_of(value));
}

void Members::make_buffer(const Value& parameter) {
  Member& member = script_.members[id_of(parameter)];
  member.kind = Member::Kind::Buffer;
  member.stem = "statistic";
}

Code Members::constant(const Tensor& tensor) {
  return mark(Mark::Member, add_tensor(Member::Kind::Buffer, "constant", tensor.dtype(),
                                       {.dims = tensor.dims(), .constant = tensor}));
}

std::optional<Code> Members::layer(Member layer, const std::vector<Slot>& slots) {
  std::string key = layer.maker;
  std::set<Id> ids;
  for (const Slot& slot : slots) {
    if (!slot.parameter || slot.parameter->dtype() != slots.front().parameter->dtype() ||
        !is_float(slot.parameter->dtype()) ||
        element_count(slot.parameter->dims()) != element_count(slot.dims) ||
        !ids.insert(id_of(*slot.parameter)).second) {
      return std::nullopt;
    }
    key += strformat(" {} {}", id_of(*slot.parameter), slot.is_transposed);
  }
  for (const Argument& argument : layer.arguments) {
    key += ' ' + argument.value;
  }
  if (const auto found = layers_.find(key); found != layers_.end())
    return mark(Mark::Member, found->second);
  if (std::ranges::any_of(ids, [&](Id id) { return in_layers_.contains(id); })) return std::nullopt;

  const Id id = layers_[key] = script_.members.size();
  for (const Slot& slot : slots) {
    const Ints& own_dims = slot.parameter->dims();
    Code reading = strformat("{}.{}", mark(Mark::Member, id), slot.attribute);
    if (slot.is_transposed) {
      reading += ".T";
    } else if (slot.dims != own_dims) {
      reading += call(".view", {tuple_of(literals_of(own_dims))});
    }
    in_layers_[id_of(*slot.parameter)] = reading;
    layer.entries.push_back(
        {slot.attribute, stored_name(*slot.parameter), slot.dims, slot.is_transposed});
  }
  if (!slots.empty()) layer.arguments.push_back(dtype_argument(slots.front().parameter->dtype()));
  script_.members.push_back(std::move(layer));
  return mark(Mark::Member, id);
}

Code Members::resolved(std::string_view code) const {
  return replace_marks(code, Mark::Member, [&](Id id) {
    const auto found = in_layers_.find(id);
    return found == in_layers_.end() ? mark(Mark::Member, id) : found->second;
  });
}

}  // namespace pirkit::torch
