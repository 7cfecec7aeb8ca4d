#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "pirkit/ir/identifier.h"
#include "pirkit/ir/type.h"
#include "pirkit/support/function_ref.h"
#include "pirkit/support/list_ref.h"

namespace pirkit {

class Block;
class Operation;
class Program;

/// One operand of one op, as a link in the list of its value's uses.
class Use {
 public:
  Operation& user() const { return *user_; }
  std::size_t index() const { return index_; }

 private:
  friend class Operation;
  friend class UseIterator;

  Operation* user_ = nullptr;
  std::uint32_t index_ = 0;
  Use* next_ = nullptr;
  Use** link_ = nullptr;  // The pointer that points here, so that unlinking needs no search.
};

/// Reads one use ahead, so a loop may change the operand that it is looking at.
class UseIterator {
 public:
  using value_type = Use;
  using difference_type = std::ptrdiff_t;

  UseIterator() = default;
  explicit UseIterator(const Use* use) : use_(use), next_(use ? use->next_ : nullptr) {}

  const Use& operator*() const { return *use_; }
  const Use* operator->() const { return use_; }
  UseIterator& operator++() { return *this = UseIterator(next_); }
  UseIterator operator++(int) { return std::exchange(*this, UseIterator(next_)); }
  bool operator==(const UseIterator& other) const { return use_ == other.use_; }

 private:
  const Use* use_ = nullptr;
  const Use* next_ = nullptr;
};

struct UseRange {
  UseIterator first;
  UseIterator begin() const { return first; }
  static UseIterator end() { return {}; }
};

/// The result of an op, or an argument of a block. An omitted operand is a null `Value*`.
class Value {
 public:
  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;

  Type type() const { return type_; }
  void set_type(Type type) { type_ = type; }
  DType dtype() const { return type_.dtype(); }
  const Ints& dims() const { return type_.dims(); }
  std::int64_t rank() const { return type_.rank(); }

  /// What people call this value. Empty until a reader or `name_values` gives it one.
  Identifier name() const { return name_; }
  void set_name(Identifier name) { name_ = name; }

  /// The op whose result this is; null for a block argument.
  Operation* defining_op() const { return op_; }
  /// The block in which it is defined; null for the result of an op that is in none.
  Block* block() const;
  Program& program() const;
  /// Its position among its op's results or its block's positional arguments.
  std::size_t index() const { return index_; }
  /// The key of a keyword argument; empty for any other value.
  Identifier keyword() const { return keyword_; }

  /// Below `Program::value_id_limit()`, so that a side table is a vector.
  std::uint32_t id() const { return id_; }
  bool is_erased() const { return erased_; }

  /// In no particular order.
  UseRange uses() const { return {UseIterator(first_use_)}; }
  bool has_uses() const { return first_use_ != nullptr; }
  /// The user, if there is exactly one use.
  Operation* sole_user() const;
  /// Whether some user is an in-place op, known without visiting the uses.
  bool has_in_place_user() const { return in_place_uses_ > 0; }

  void replace_all_uses_with(Value* replacement);
  void replace_uses_if(Value* replacement, FunctionRef<bool(const Use&)> should_replace);

 private:
  friend class Block;
  friend class Operation;
  friend class Program;

  Value(Type type, std::uint32_t id) : type_(type), id_(id) {}

  Type type_;
  Identifier name_;
  Identifier keyword_;
  Operation* op_ = nullptr;
  Block* argument_of_ = nullptr;
  Use* first_use_ = nullptr;
  std::uint32_t id_;
  std::uint32_t index_ = 0;
  std::uint32_t in_place_uses_ = 0;
  bool erased_ = false;
};

using ValueRange = ListRef<Value*>;

std::vector<Type> types_of(ValueRange values);

}  // namespace pirkit
