#pragma once

#include <string_view>
#include <vector>

#include "import/legacy/prototype.h"
#include "pirkit/ops/literal.h"

namespace pirkit::legacy {

/// A legacy op in the making. It starts as Paddle 2.6 would export it: with every input slot, and
/// every attribute that has a default and is no kernel hint.
class Draft {
 public:
  Draft(Context& context, std::string_view type);

  Draft& input(std::string_view slot, std::vector<Identifier> variables);
  Draft& output(std::string_view slot, std::vector<Identifier> variables);

  /// As the kind that the prototype declares. Refuses a value that does not fit.
  Draft& set(std::string_view name, const Literal& value);
  Draft& set(std::string_view name, AttrKind kind, const Literal& value);
  /// An attribute or an output.
  Draft& remove(std::string_view name);

  const OpDesc& desc() const { return op_; }
  /// With slots and attributes in the order of their names.
  OpDesc finish() &&;

 private:
  Context* context_;
  const Prototype* prototype_;
  OpDesc op_;
};

}  // namespace pirkit::legacy
