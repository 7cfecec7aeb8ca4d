#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "pirkit/ir/attribute.h"
#include "pirkit/ir/value.h"

namespace pirkit {

class Context;
class Region;

/// Where an op stood in the file that it came from. Ops made from another inherit its location.
struct Location {
  enum class Kind : std::uint8_t { Unknown, LineAndColumn, BlockAndOp };

  Kind kind = Kind::Unknown;
  std::uint32_t outer = 0;  ///< The line, or the block.
  std::uint32_t inner = 0;  ///< The column, or the op's index in its block.

  static Location in_text(std::size_t line, std::size_t column);
  static Location in_block(std::size_t block, std::size_t op);
};

/// "line 3, column 5" or "block 0, op 12"; empty if unknown.
std::string to_string(Location location);

/// Any op of any dialect. It lives in its Program's arena; an erased op stays there as a tombstone,
/// so a stale pointer can be detected and never dangles. An edit that throws changes nothing.
class Operation {
 public:
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;

  /// With its dialect: "pd_op.conv2d".
  Identifier name() const { return name_; }
  void set_name(std::string_view name);
  [[gnu::always_inline]] bool is(std::string_view name) const { return name_ == name; }
  std::string_view dialect() const;
  std::string_view short_name() const;
  /// By PIR's convention, a trailing underscore marks an op that may overwrite its operands.
  bool is_in_place() const { return name_.str().ends_with('_'); }

  Location location() const { return location_; }
  void set_location(Location location) { location_ = location; }

  /// Below `Program::op_id_limit()`, so that a side table is a vector.
  std::uint32_t id() const { return id_; }
  bool is_erased() const { return erased_; }

  // Operands. Indexes are checked, here and below.
  ValueRange operands() const { return std::span<Value* const>(operands_); }
  std::size_t num_operands() const { return operands_.size(); }
  Value* operand(std::size_t index) const;
  void set_operand(std::size_t index, Value* value);
  void set_operands(ValueRange values);

  // Results. Their number is fixed.
  ValueRange results() const { return std::span<Value* const>(results_); }
  std::size_t num_results() const { return results_.size(); }
  Value* result(std::size_t index = 0) const;
  bool has_uses() const;
  /// Redirects the uses of each result to the value at its position, which may be null if there
  /// are none.
  void replace_all_uses_with(ValueRange replacements);

  // Attributes, in the order in which they were first set.
  ListRef<NamedAttribute> attrs() const { return attrs_.first(num_attrs_); }
  bool has_attr(std::string_view name) const { return find_entry(name) != nullptr; }
  /// Throws if it is absent.
  Attribute attr(std::string_view name) const;
  /// Null if it is absent.
  Attribute find_attr(std::string_view name) const;
  void set_attr(std::string_view name, Attribute value);
  void set_attrs(ListRef<NamedAttribute> attrs);
  bool remove_attr(std::string_view name);

  // Regions. Their number is fixed.
  std::span<Region* const> regions() const { return regions_; }
  std::size_t num_regions() const { return regions_.size(); }
  Region& region(std::size_t index) const;
  /// The first block of a region, which for Paddle's ops is the only one.
  Block& body(std::size_t region_index = 0) const;

  // Position.
  Program& program() const { return *program_; }
  Context& context() const;
  Block* block() const { return block_; }
  Operation* parent_op() const;
  Operation* next() const { return next_; }
  Operation* previous() const { return previous_; }
  /// Whether `other` is this op or lies in its regions, at any depth.
  bool contains(const Operation& other) const;
  /// Both ops must be in the same block. Amortised constant time.
  bool is_before(const Operation& other) const;

  /// Moving an op into its own regions is an error.
  void move_before(Operation& other);
  void move_after(Operation& other);

  /// Erases this op and everything in it. Throws if something outside still uses any of that.
  void erase();
  /// `replace_all_uses_with`, then `erase`. A replacement without a name takes the result's.
  void replace_with(ValueRange replacements);

 private:
  friend class Block;
  friend class Program;

  Operation(Program& program, Identifier name, std::uint32_t id)
      : program_(&program), name_(name), id_(id) {}

  NamedAttribute* find_entry(std::string_view name) const;
  void link_operand(std::size_t index);
  void unlink_operand(std::size_t index);
  void mark_erased();

  Program* program_;
  Identifier name_;
  std::span<Value*> operands_;
  std::span<Use> uses_;  // Parallel to operands_.
  std::span<Value*> results_;
  std::span<NamedAttribute> attrs_;  // The first num_attrs_ are set.
  std::span<Region*> regions_;
  Block* block_ = nullptr;
  Operation* previous_ = nullptr;
  Operation* next_ = nullptr;
  std::uint64_t order_ = 0;
  Location location_;
  std::uint32_t id_;
  std::uint32_t num_attrs_ = 0;
  bool erased_ = false;
};

/// The place of `op` in a message: "block 0, op 12 (pd_op.conv2d, %conv2d_3)".
std::string describe(const Operation& op);

}  // namespace pirkit
