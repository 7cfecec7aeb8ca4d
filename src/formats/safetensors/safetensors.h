#pragma once

// The safetensors format: the length of a JSON header, the header, and the tensors back to back.

#include "pirkit/ir/tensor.h"
#include "pirkit/support/sink.h"

namespace pirkit {

bool looks_like_safetensors(std::string_view bytes);

using Metadata = std::vector<std::pair<std::string, std::string>>;

/// The metadata key that marks the weights of a PyTorch model as written by pirkit.
inline constexpr std::string_view kOwnerKey = "pirkit";
bool has_owner_key(std::string_view bytes);

/// Refuses a dtype or a name that the format cannot hold.
void write_safetensors(const Weights& weights, Sink& sink, const Metadata& metadata = {});

}  // namespace pirkit
