#pragma once

#include <string_view>

#include "pirkit/ir/program.h"

namespace pirkit {

/// Makes ops at an insertion point, each after the one before. It takes ops as they are given;
/// `OpBuilder` knows their signatures.
class Builder {
 public:
  /// Inserts at the end of `block`.
  explicit Builder(Block& block) : block_(&block) {}
  /// Inserts before `op`, and gives new ops its location.
  explicit Builder(Operation& op) { set_insertion_before(op); }

  Program& program() const { return block_->program(); }
  Context& context() const { return program().context(); }
  Block& block() const { return *block_; }

  void set_insertion_at_start(Block& block);
  void set_insertion_at_end(Block& block);
  /// These two also adopt the location of `op`.
  void set_insertion_before(Operation& op);
  void set_insertion_after(Operation& op);

  Location location() const { return location_; }
  void set_location(Location location) { location_ = location; }

  /// Each region gets one empty block.
  Operation& create(std::string_view name, ValueRange operands, ListRef<Type> result_types,
                    ListRef<NamedAttribute> attrs = {}, std::size_t num_regions = 0);

  /// Moves an existing op to the insertion point.
  Operation& insert(Operation& op);

  NamedAttribute named(std::string_view name, Attribute value) const {
    return {context().identifier(name), value};
  }

 private:
  Block* block_ = nullptr;
  Operation* before_ = nullptr;  // Null for the end of the block.
  Location location_;
};

}  // namespace pirkit
