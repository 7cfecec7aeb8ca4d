#pragma once

#include <string>

#include <gmock/gmock.h>

#include "errors.h"
#include "pirkit/ir/builder.h"
#include "pirkit/ir/walk.h"

namespace pirkit {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A program of made-up ops, each with one result.
struct Sandbox {
  Operation& add(std::string_view name, ValueRange operands = {}, std::size_t regions = 0) {
    return builder.create(name, operands, {type}, {}, regions);
  }

  Operation& add_in(Block& block, std::string_view name, ValueRange operands = {}) const {
    return Builder(block).create(name, operands, {type});
  }

  Context context;
  Program program{context};
  Block& body = program.body();
  Builder builder{body};
  Type type = context.tensor_type(DType::F32, {2});
};

class IrTest : public testing::Test, public Sandbox {};

template <class Root>
std::string names_in(Root& root, WalkOrder order = WalkOrder::Pre) {
  std::string names;
  walk(root, [&](const Operation& op) { names += op.name(); }, order);
  return names;
}

}  // namespace pirkit
