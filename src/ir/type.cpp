#include "pirkit/ir/type.h"

#include <algorithm>
#include <array>

#include "support/format.h"

namespace pirkit {
namespace {

// In the order of the enum.
constexpr auto kLayoutNames =
    std::to_array<std::string_view>({"NCHW", "NHWC", "NCDHW", "NDHWC", "ANY", "ONEDNN",
                                     "SPARSE_COO", "SPARSE_CSR", "PSTRING_UNION", "STRIDED"});

const TensorType& require_dense(Type type) {
  const TensorType* dense = type.dense();
  if (!dense) fail_invalid("expected a tensor, found {}", to_string(type));
  return *dense;
}

}  // namespace

std::string_view layout_name(Layout layout) {
  return kLayoutNames.at(static_cast<std::size_t>(layout));
}

std::optional<Layout> layout_from_name(std::string_view name) {
  const auto found = std::ranges::find(kLayoutNames, name);
  if (found == kLayoutNames.end()) return std::nullopt;
  return static_cast<Layout>(found - kLayoutNames.begin());
}

const TensorType* Type::dense() const {
  if (const auto* tensor = get_if<TensorType>()) return tensor;
  if (const auto* array = get_if<TensorArrayType>()) return &array->element;
  if (const auto* rows = get_if<SelectedRowsType>()) return &rows->tensor;
  if (const auto* coo = get_if<SparseCooType>()) return &coo->tensor;
  if (const auto* csr = get_if<SparseCsrType>()) return &csr->tensor;
  if (const auto* distributed = get_if<DistTensorType>()) return &distributed->global;
  return nullptr;
}

DType Type::dtype() const {
  return require_dense(*this).dtype;
}

const Ints& Type::dims() const {
  return require_dense(*this).dims;
}

}  // namespace pirkit
