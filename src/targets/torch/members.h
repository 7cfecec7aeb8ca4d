#pragma once

#include <map>

#include "pirkit/ir/value.h"
#include "targets/torch/script.h"

namespace pirkit::torch {

/// A parameter of the program as a layer holds it.
struct Slot {
  std::string attribute;
  const Value* parameter;  ///< Null if the value is not one.
  Ints dims;
  bool is_transposed = false;
};

/// Gives each parameter of the program one place, so that weights that are tied stay tied: in the
/// first layer that takes it, or else as a member of its own.
class Members {
 public:
  explicit Members(Script& script) : script_(script) {}

  Code parameter(const Value& value);
  /// For a parameter that training does not change by its gradient.
  void make_buffer(const Value& parameter);
  Code constant(const Tensor& tensor);

  /// `layer` with these tensors. Nothing if one is no parameter, or is part of another layer.
  std::optional<Code> layer(Member layer, const std::vector<Slot>& slots);

  /// `code`, with each parameter that a layer holds read through that layer: `self.conv.weight`.
  Code resolved(std::string_view code) const;

 private:
  Id id_of(const Value& parameter);
  Id add_tensor(Member::Kind kind, std::string stem, DType dtype, Entry entry);

  Script& script_;
  std::map<std::string, Id> by_parameter_;
  std::map<std::string, Id> layers_;  // By their class, arguments and parameters.
  std::map<Id, Code> in_layers_;
};

}  // namespace pirkit::torch
