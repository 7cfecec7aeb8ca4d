#include "formats/safetensors/safetensors.h"

#include <algorithm>
#include <array>

#include "support/format.h"
#include "support/json_text.h"
#include "support/text.h"

namespace pirkit {
namespace {

using HeaderLength = std::uint64_t;
using Named = Weights::value_type;

constexpr auto kDTypeNames = std::to_array<std::pair<DType, std::string_view>>({
    {DType::Bool, "BOOL"},
    {DType::U8, "U8"},
    {DType::I8, "I8"},
    {DType::U16, "U16"},
    {DType::I16, "I16"},
    {DType::U32, "U32"},
    {DType::I32, "I32"},
    {DType::U64, "U64"},
    {DType::I64, "I64"},
    {DType::F8E4M3, "F8_E4M3"},
    {DType::F8E5M2, "F8_E5M2"},
    {DType::F16, "F16"},
    {DType::BF16, "BF16"},
    {DType::F32, "F32"},
    {DType::F64, "F64"},
    {DType::C64, "C64"},
});

std::string describe_tensor(const std::string& name, const Tensor& tensor, std::uint64_t offset) {
  const auto dtype =
      std::ranges::find(kDTypeNames, tensor.dtype(), &std::pair<DType, std::string_view>::first);
  if (dtype == kDTypeNames.end()) {
    refuse("weight {} is {}, which safetensors lacks", quote(name), long_name(tensor.dtype()));
  }
  if (printable_lines(name) != name || name == "__metadata__") {
    refuse("safetensors cannot hold a weight named {}", quote(name));
  }
  const auto spell = [](std::int64_t dim) { return std::to_string(dim); };
  return json_object(
      {{"dtype", json_string(dtype->second)},
       {"shape", '[' + join(tensor.dims(), ", ", spell) + ']'},
       {"data_offsets", strformat("[{}, {}]", offset, offset + tensor.byte_size())}});
}

}  // namespace

bool looks_like_safetensors(std::string_view bytes) {
  using namespace std::string_view_literals;
  // No header comes near 4 GB, so the upper half of its length is 0.
  return bytes.substr(std::min<std::size_t>(4, bytes.size())).starts_with("\0\0\0\0{"sv);
}

bool has_owner_key(std::string_view bytes) {
  const std::string start = strformat(R"({{"__metadata__": {{"{}": )", kOwnerKey);
  return looks_like_safetensors(bytes) && bytes.substr(sizeof(HeaderLength)).starts_with(start);
}

void write_safetensors(const Weights& weights, Sink& sink, const Metadata& metadata) {
  // With the widest elements first, each tensor is aligned, and the format allows no gaps.
  std::vector<const Named*> order;
  for (const Named& weight : weights) {
    order.push_back(&weight);
  }
  std::ranges::stable_sort(order, std::greater(),
                           [](const Named* weight) { return size_of(weight->second.dtype()); });

  std::vector<std::pair<std::string_view, std::string>> members;
  for (const auto& [key, value] : metadata) {
    members.emplace_back(key, json_string(value));
  }
  if (!members.empty()) members = {{"__metadata__", json_object(members)}};
  std::uint64_t offset = 0;
  for (const Named* weight : order) {
    members.emplace_back(weight->first, describe_tensor(weight->first, weight->second, offset));
    offset += weight->second.byte_size();
  }
  std::string header = json_object(members);
  header.append(-header.size() % sizeof(HeaderLength), ' ');

  const HeaderLength length = header.size();
  sink.write(std::as_bytes(std::span(&length, 1)));
  sink.write(header);
  for (const Named* weight : order) {
    weight->second.stream([&](Bytes piece) { sink.write(piece); });
  }
}

}  // namespace pirkit
