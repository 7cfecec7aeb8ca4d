#pragma once

// Pictures of a model's graph, which docs/guides/view.md describes. They name the program's values
// with `name_values`, and are laid out by Graphviz's `dot`, which must be on the PATH.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "pirkit/model/model.h"

namespace pirkit {

enum class PictureFormat : std::uint8_t {
  Svg,
  Html,  ///< One self-contained page with pan, zoom, search and the details of each op.
};

/// The format that a file of this name is written in. Throws for an unknown extension.
PictureFormat picture_format_for_path(const std::filesystem::path& path);

struct PictureOptions {
  /// It is applied to a copy, which is then drawn.
  Surgery surgery;
  /// Draw every op in one picture. By default the layers of a large model are folded.
  bool unfold = false;
};

std::string draw_picture(const Model& model, PictureFormat format,
                         const PictureOptions& options = {});

/// Writes the format that the extension of `path` names: all of it, or nothing changes.
/// `on_progress` is as in `SaveOptions`.
void save_picture(const Model& model, const std::filesystem::path& path,
                  std::function<void(std::uint64_t)> on_progress = {},
                  const PictureOptions& options = {});

}  // namespace pirkit
