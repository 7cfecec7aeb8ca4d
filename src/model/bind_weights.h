#pragma once

// Weights files hold no names. Their records are bound to names by order, and checked against the
// declared types, which Paddle never does.

#include <filesystem>
#include <span>

#include "model/file_tree.h"
#include "model/sources.h"

namespace pirkit {

Weights bind_combined(std::shared_ptr<const InputBytes> input,
                      std::span<const StoredWeight> stored);

/// From a combined file, or from a folder with a file per variable.
Weights bind_weights(const FileTree& tree, const std::filesystem::path& path,
                     std::span<const StoredWeight> stored);

/// From the tensors of a checkpoint, which have names. Those that are not `stored` are left out.
Weights bind_by_name(const Weights& named, std::span<const StoredWeight> stored);

/// Sets the role of each of `stored` from the ops of `program` that read it.
void assign_roles(const Program& program, std::span<StoredWeight> stored);

/// Gives `program` those of `weights` that it uses, each in the shape of its parameter. The
/// parameter of quantised levels takes the dtype that is stored.
void attach_weights(Program& program, const Weights& weights);

/// Throws unless each weight that `program` has fits its parameter's type.
void check_weights(const Program& program);

}  // namespace pirkit
