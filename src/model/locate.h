#pragma once

// Where a model's files are.

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "model/sources.h"

namespace pirkit {

/// Whether `path` leads to a regular file. False, too, if that cannot be found out.
bool is_file(const std::filesystem::path& path);

/// Whether `path` leads to a file that starts as a Paddle program does.
bool holds_program(const std::filesystem::path& path);

/// The files of `folder` that are not hidden, sorted by name.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

/// The program that `source` means: itself, itself with an extension, or the one in that folder.
std::filesystem::path locate_program(const std::filesystem::path& source);

/// The programs named `stem` and an extension, which all go with `stem`.pdiparams.
std::vector<std::filesystem::path> programs_with_stem(const std::filesystem::path& stem);

/// STEM.pdiparams
std::filesystem::path weights_path_for(const std::filesystem::path& program);

/// The weights file beside `program`, or its folder if that has a file per variable.
std::optional<std::filesystem::path> locate_weights(const std::filesystem::path& program,
                                                    std::span<const StoredWeight> stored);

/// The file of one variable. Nothing if the name would lead out of `folder`.
std::optional<std::filesystem::path> variable_path(const std::filesystem::path& folder,
                                                   std::string_view name);

}  // namespace pirkit
