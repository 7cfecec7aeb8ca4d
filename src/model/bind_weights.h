#pragma once

// Weights files hold no names. Their records are bound to names by order, and checked against the
// declared types, which Paddle never does.

#include <filesystem>
#include <span>

#include "model/routes.h"
#include "support/mapped_file.h"

namespace pirkit {

Weights bind_combined(std::shared_ptr<const InputBytes> input,
                      std::span<const StoredWeight> stored);

/// From a combined file, or from a folder with a file per variable.
Weights bind_weights(const std::filesystem::path& path, std::span<const StoredWeight> stored);

/// Gives `program` those of `weights` that it uses, each in the shape of its parameter.
void attach_weights(Program& program, const Weights& weights);

/// Throws unless each weight that `program` has fits its parameter's type.
void check_weights(const Program& program);

}  // namespace pirkit
