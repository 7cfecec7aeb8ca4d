#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>

#include "pirkit/ir/block.h"
#include "pirkit/ir/context.h"
#include "pirkit/ir/tensor.h"

namespace pirkit {

/// The PIR format version of the newest Paddle release that pirkit knows.
inline constexpr int kNewestPirVersion = 4;

/// How a program is written as PIR JSON unless a target says otherwise. The ops in memory always
/// have the newest version's form.
struct PirHeader {
  int version = kNewestPirVersion;
  bool trainable = true;
  bool operator==(const PirHeader&) const = default;
};

/// A top block of ops, the arena that they live in, and the weights that they name.
class Program {
 public:
  explicit Program(Context& context);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  Context& context() const { return *context_; }
  Region& region() const { return *region_; }
  Block& body() const { return region_->front(); }

  Weights& weights() { return weights_; }
  const Weights& weights() const { return weights_; }
  PirHeader& header() { return header_; }
  const PirHeader& header() const { return header_; }

  /// A new op that is in no block yet, with empty regions. `Builder` is the usual way to make one.
  Operation& create_op(Identifier name, ValueRange operands, ListRef<Type> result_types,
                       ListRef<NamedAttribute> attrs = {}, std::size_t num_regions = 0);

  std::uint32_t op_id_limit() const { return next_op_id_; }
  std::uint32_t value_id_limit() const { return next_value_id_; }

 private:
  friend class Block;
  friend class Operation;
  friend class Region;

  // Nothing in the arena is ever destroyed, so it may own only memory of the same arena.
  template <class T>
  void* allocate() {
    return arena_.allocate(sizeof(T), alignof(T));
  }
  template <class T>
  std::span<T> make_array(std::size_t size) {
    if (size == 0) return {};
    T* items = std::pmr::polymorphic_allocator<T>(&arena_).allocate(size);
    std::uninitialized_value_construct_n(items, size);
    return {items, size};
  }
  Value* make_value(Type type);
  Region* make_region(Operation* parent);

  Context* context_;
  std::pmr::monotonic_buffer_resource arena_;
  Region* region_;
  Weights weights_;
  PirHeader header_;
  std::uint32_t next_op_id_ = 0;
  std::uint32_t next_value_id_ = 0;
};

}  // namespace pirkit
