#include "passes/fold/equal_weights.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "ops/fold/evaluation.h"
#include "pirkit/ops/constants.h"

namespace pirkit {
namespace {

/// Trained weights nearly always differ in their first or last bytes. Only weights whose samples
/// are equal are compared in full, so most are never read.
constexpr std::size_t kSampledBytes = 32;

std::string sample_of(const Tensor& tensor) {
  const std::string_view bytes(reinterpret_cast<const char*>(tensor.bytes().data()),
                               tensor.byte_size());
  const std::size_t length = std::min(kSampledBytes, bytes.size());
  return std::string(bytes.substr(0, length)).append(bytes.substr(bytes.size() - length));
}

}  // namespace

void merge_equal_weights(Program& program, const SharedStorage& storage) {
  if (program.weights().empty()) return;
  std::map<std::pair<const TypeStorage*, std::string>, Value*> first_by_sample;
  for (const Operation& op : program.body()) {
    if (!op.is("builtin.parameter") || !op.has_uses() || storage.is_mutable(*op.result())) continue;
    const std::optional<Tensor> weight = constant_tensor(op.result());
    if (!weight || weight->size() > kMostFoldedElements || weight->is_deferred()) continue;
    const std::pair key(op.result()->type().storage(), sample_of(*weight));
    const auto [first, is_new] = first_by_sample.emplace(key, op.result());
    if (!is_new && constant_tensor(first->second) == weight) {
      op.result()->replace_all_uses_with(first->second);
    }
  }
}

}  // namespace pirkit
