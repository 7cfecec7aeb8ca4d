#include "passes/sizes.h"

#include <algorithm>
#include <unordered_set>

#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "pirkit/ops/traits.h"

namespace pirkit {
namespace {

/// How much of the arithmetic behind a list of sizes is inspected.
constexpr std::size_t kMostOpsOfSizes = 256;

class SizeSearch {
 public:
  explicit SizeSearch(bool allows_placeholders) : allows_placeholders_(allows_placeholders) {}

  bool is_made_of_sizes(const Value* value) {
    const Operation* op = value->defining_op();
    if (!op || seen_.size() > kMostOpsOfSizes) return false;
    if (!seen_.insert(op).second) return true;
    if (op->is("pd_op.shape") || op->is("pd_op.shape64") || op->is("onnx.Shape"))
      return !allows_placeholders_ || !is_sized_by_data(op->operand(0));
    return op->num_operands() > 0 && is_pure(*op) &&
           std::ranges::all_of(op->operands(),
                               [&](const Value* operand) { return suits(*op, operand); });
  }

 private:
  bool suits(const Operation& user, const Value* operand) {
    if (!operand) return true;
    if (!defined_by(operand, "builtin.parameter") && !literal_tensor(operand))
      return is_made_of_sizes(operand);
    if (allows_placeholders_) return true;
    const std::optional<Ints> known = constant_ints(operand);
    return known && (!user.is("builtin.combine") ||
                     std::ranges::all_of(*known, [](std::int64_t size) { return size > 0; }));
  }

  bool allows_placeholders_;
  std::unordered_set<const Operation*> seen_;
};

}  // namespace

bool is_sized_by_data(const Value* tensor) {
  std::vector<const Value*> open = {tensor};
  for (std::size_t i = 0; i < std::min(open.size(), kMostOpsOfSizes); ++i) {
    const Operation* op = open[i] ? open[i]->defining_op() : nullptr;
    if (!op || (open[i]->type().is<TensorType>() && is_static(open[i]->dims()))) continue;
    if (op->is("pd_op.nonzero") || op->is("onnx.NonMaxSuppression") || has_trait(*op, "suppresses"))
      return true;
    if (op->is("pirkit.scatter_nd")) {
      open.push_back(op->operand(0));
    } else {
      std::ranges::copy(op->operands(), std::back_inserter(open));
    }
  }
  return false;
}

bool depends_only_on_sizes(Expr x) {
  return x.constant() || SizeSearch(true).is_made_of_sizes(x.value());
}

bool holds_only_sizes(Expr list) {
  return SizeSearch(false).is_made_of_sizes(list.value());
}

}  // namespace pirkit
