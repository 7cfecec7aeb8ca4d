#pragma once

// Types and attributes, between the IR and Python. Python's copies belong to no context.

#include "bindings.h"

namespace pirkit::python {

struct TypeCopy {
  explicit TypeCopy(Type type);

  std::string text;
  std::optional<TensorType> dense;
};

/// An attribute that no Python value stands for, such as a place.
struct AttributeCopy {
  std::string text;
};

/// From a Type or its spelling.
Type to_type(Context& context, nb::handle type);

nb::object to_python(Attribute attribute);

/// Converts `value` to the kind that the record of `op_name` declares for `name`. If it declares
/// none, numbers get 64 bits.
Attribute to_attribute(Context& context, nb::handle value, std::string_view op_name,
                       std::string_view name);

}  // namespace pirkit::python
