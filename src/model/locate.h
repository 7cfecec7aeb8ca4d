#pragma once

// Where a model's files are.

#include <optional>
#include <span>

#include "model/file_tree.h"
#include "model/sources.h"

namespace pirkit {

/// Whether `path` leads to a file that starts as a Paddle program does.
bool holds_program(const FileTree& tree, const std::filesystem::path& path);

/// The program that `source` means: itself, itself with an extension, or the one in that folder or
/// in the folders below it.
std::filesystem::path locate_program(const FileTree& tree, const std::filesystem::path& source);

/// The programs named `stem` and an extension, which all go with `stem`.pdiparams.
std::vector<std::filesystem::path> programs_with_stem(const FileTree& tree,
                                                      const std::filesystem::path& stem);

/// STEM.pdiparams
std::filesystem::path weights_path_for(const std::filesystem::path& program);

/// The weights file beside `program`, or its folder if that has a file per variable.
std::optional<std::filesystem::path> locate_weights(const FileTree& tree,
                                                    const std::filesystem::path& program,
                                                    std::span<const StoredWeight> stored);

/// The file of one variable. Nothing if the name would lead out of `folder`.
std::optional<std::filesystem::path> variable_path(const std::filesystem::path& folder,
                                                   std::string_view name);

}  // namespace pirkit
