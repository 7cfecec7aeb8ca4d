// Numbers, dtypes and attributes as PyTorch code.
#pragma once

#include "pirkit/ir/attribute.h"
#include "targets/torch/script.h"

namespace pirkit::torch {

/// "torch.int64". Refuses one that PyTorch cannot compute in.
Code dtype_literal(DType dtype);

/// With the digits that `dtype` needs.
Code real_literal(double number, DType dtype = DType::F32);
std::vector<Code> literals_of(const Ints& numbers);
std::vector<Code> literals_of(const Tensor& tensor);
Code attribute_literal(Attribute attribute);

/// One number if there is only one, and otherwise a tuple.
Code one_or_tuple(const Ints& numbers);
/// The same where all are equal, as a layer takes its strides.
Code same_or_tuple(const Ints& numbers);

/// "name=value", or nothing if `value` is the default.
Code keyword(std::string_view name, const Code& value, std::string_view default_value = {});
Code keyword(std::string_view name, bool value, bool default_value = false);

}  // namespace pirkit::torch
