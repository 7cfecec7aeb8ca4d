#include "ops/shape/local_shapes.h"

#include <array>
#include <memory_resource>

#include "ops/shape/clause.h"
#include "ops/shape/types.h"
#include "pirkit/ops/access.h"

namespace pirkit {
namespace {

/// How far back the contents of operands are traced: in steps along a chain, and in tensors read.
constexpr int kTracedDepth = 8;
constexpr std::size_t kTracedTensors = 512;

/// Each part of a list counts, since each has a shape to work out.
std::size_t tensors_read(const Operation& op) {
  std::size_t count = 0;
  for (const Value* operand : op.operands()) {
    const auto* list = operand ? operand->type().get_if<VectorType>() : nullptr;
    count += list ? list->elements.size() : 1;
  }
  return count;
}

/// Every LocalShapes numbers its symbols from 0, so they are made once and shared.
class LocalSymbols {
 public:
  explicit LocalSymbols(Context& /*context*/) {}

  const Dim& at(std::uint32_t id) {
    while (symbols_.size() <= id) {
      symbols_.push_back(Dim::symbol(static_cast<std::uint32_t>(symbols_.size())));
    }
    return symbols_[id];
  }

 private:
  Dims symbols_;
};

/// Shapes from declared types, with the contents that a short look back can find.
class LocalShapes {
 public:
  explicit LocalShapes(Context& context) : symbols_(context.extension<LocalSymbols>()) {}

  std::vector<ValueShape> results_of(const Operation& op, int depth) {
    return apply_shape_rule(
        op, [&](const Value& value) -> const ValueShape& { return of(value, depth); },
        [&] { return new_symbol(); });
  }

  const ValueShape& of(const Value& value, int depth) {
    if (const auto found = known_.find(&value); found != known_.end()) return found->second;
    ValueShape shape = ValueShape::of(value.type());
    const bool is_small = shape.kind == ValueShape::Kind::Tensor && followed_count(shape.dims);
    if (is_small) trace_contents(shape, value, depth);
    if (const std::optional<ValueRange> parts = combined_values(&value); parts && depth > 0) {
      shape.parts.clear();
      for (const Value* part : *parts) {
        shape.parts.push_back(part ? of(*part, depth - 1) : ValueShape());
      }
    }
    name_unknown_sizes(shape, [&] { return new_symbol(); });
    return known_[&value] = std::move(shape);
  }

 private:
  Dim new_symbol() { return symbols_.at(next_symbol_++); }

  void trace_contents(ValueShape& shape, const Value& value, int depth) {
    const Operation* op = value.defining_op();
    if (!op || depth == 0 || !has_shape_rule(*op) || is_overwritten(value)) return;
    if (op->is_in_place() && !op->is("pd_op.assign_value_")) return;
    traced_ += tensors_read(*op);
    if (traced_ > kTracedTensors) return;
    try {
      ValueShape traced = std::move(results_of(*op, depth - 1)[value.index()]);
      if (traced.dtype == shape.dtype && followed_count(shape.dims) == traced.contents.size()) {
        shape.contents = std::move(traced.contents);
      }
    } catch (const Error& error) {
      // What is wrong with an earlier op only leaves these contents unknown.
      rethrow_if_internal(error);
    }
  }

  LocalSymbols& symbols_;
  std::array<std::byte, 4096> space_;  // Enough for the usual op.
  std::pmr::monotonic_buffer_resource arena_{space_.data(), space_.size()};
  std::pmr::unordered_map<const Value*, ValueShape> known_{&arena_};
  std::uint32_t next_symbol_ = 0;
  std::size_t traced_ = 0;
};

}  // namespace

std::vector<ValueShape> local_result_shapes(const Operation& op) {
  LocalShapes local(op.context());
  try {
    return local.results_of(op, kTracedDepth);
  } catch (const Error& error) {
    if (!has_shape_rule(op)) throw;
    const auto lookup = [&](const Value& value) -> const ValueShape& { return local.of(value, 0); };
    fail(error.kind(), "{}: {}", op.name().str(), with_operand_shapes(error.cause(), op, lookup));
  }
}

}  // namespace pirkit
