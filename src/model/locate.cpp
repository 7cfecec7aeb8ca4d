#include "model/locate.h"

#include <algorithm>

#include "model/sniff.h"
#include "support/format.h"
#include "support/output_set.h"
#include "support/paths.h"
#include "support/text.h"

namespace pirkit {
namespace {

namespace fs = std::filesystem;

/// How many folders deep a model is looked for, and how many models are enough for a message.
constexpr int kSearchDepth = 6;
constexpr std::size_t kMostListed = 12;

/// Such a file counts even if it is damaged, so that the user hears what is wrong with it.
bool is_named_like_program(const FileTree& tree, const fs::path& path) {
  return path.extension() == ".pdmodel" || path.stem() == "__model__" ||
         (path.extension() == ".json" && tree.is_file(weights_path_for(path)));
}

/// The folders below may hold a data set, so only files with a likely name are opened there.
bool is_worth_opening(const fs::path& path, int depth) {
  return depth == 0 || !path.has_extension() || path.extension() == ".json" ||
         path.extension() == ".pir";
}

/// The programs in `folder` or, if it has none, those in the folders below.
void find_programs(const FileTree& tree, const fs::path& folder, int depth,
                   std::vector<fs::path>& programs) {
  const FileTree::Listing listing = tree.list(folder);
  const std::size_t earlier = programs.size();
  for (const fs::path& path : listing.files) {
    const bool is_program = is_named_like_program(tree, path) ||
                            (is_worth_opening(path, depth) && holds_program(tree, path));
    if (is_program) programs.push_back(path);
  }
  if (programs.size() > earlier || depth == kSearchDepth) return;
  for (const fs::path& inner : listing.folders) {
    try {
      if (programs.size() < kMostListed) find_programs(tree, inner, depth + 1, programs);
    } catch (const Error& error) {
      rethrow_if_internal(error);  // A folder that cannot be read is skipped.
    }
  }
}

}  // namespace

bool holds_program(const FileTree& tree, const fs::path& path) {
  return tree.is_file(path) && sniff_program(tree.map(path)->text());
}

std::vector<fs::path> programs_with_stem(const FileTree& tree, const fs::path& stem) {
  std::vector<fs::path> programs;
  for (const Format format : {Format::PirJson, Format::ProgramDesc, Format::Text}) {
    fs::path path = fs::path(stem) += format_extension(format);
    if (tree.is_file(path)) programs.push_back(std::move(path));
  }
  return programs;
}

fs::path locate_program(const FileTree& tree, const fs::path& source) {
  const bool is_folder = tree.is_folder(source);
  // If the type cannot be told, as in a folder that may not be entered, opening it will say why.
  if (!is_folder && tree.may_exist(source)) return source;

  // The order of preference: programs in the folder, SOURCE.json and the like beside it, and last
  // programs in the folders below.
  const std::vector<fs::path> namesakes = programs_with_stem(tree, source);
  std::vector<fs::path> programs;
  if (is_folder) find_programs(tree, source, 0, programs);
  const bool is_own = !programs.empty() && programs.front() == source / programs.front().filename();
  if (!is_own && !namesakes.empty()) programs = namesakes;
  if (programs.size() == 1) return programs.front();

  std::string cause = "there is no such file or folder";
  if (!programs.empty()) {
    programs.resize(std::min(programs.size(), kMostListed));
    const auto spell = [&](const fs::path& path) {
      const bool is_inside = is_folder && programs != namesakes;
      return to_utf8(is_inside ? path.lexically_relative(source) : path.filename());
    };
    cause = "there are several programs, so name one: " + join(programs, ", ", spell);
    if (!tree.archive().empty()) cause += strformat("; as in {}", to_utf8(programs.front()));
  } else if (is_folder) {
    cause = strformat(
        "the {} holds no Paddle program (.json, .pdmodel, .pir or __model__); a .pdparams "
        "checkpoint has only weights, and must be exported with paddle.jit.save",
        source == tree.archive() ? "archive" : "folder");
  }
  throw Error(ErrorKind::Io, cause, {}, to_utf8(source));
}

fs::path weights_path_for(const fs::path& program) {
  return fs::path(program).replace_extension(".pdiparams");
}

std::optional<fs::path> variable_path(const fs::path& folder, std::string_view name) {
  const fs::path relative = to_path(name);
  const bool climbs = std::find(relative.begin(), relative.end(), "..") != relative.end();
  if (climbs || relative.has_root_path() || name.find('\0') != std::string_view::npos) {
    return std::nullopt;
  }
  return folder / relative;
}

std::optional<fs::path> locate_weights(const FileTree& tree, const fs::path& program,
                                       std::span<const StoredWeight> stored) {
  fs::path folder = folder_of(program);
  const auto is_variable = [&](const fs::path& path) {
    return std::ranges::count(stored, to_utf8(path.filename()), &StoredWeight::name) > 0;
  };
  if (tree.is_file(weights_path_for(program))) return weights_path_for(program);
  for (const fs::path& path : {folder / "__params__", folder / "params"}) {
    if (tree.is_file(path) && !is_variable(path)) return path;
  }
  for (const StoredWeight& weight : stored) {
    const std::optional<fs::path> path = variable_path(folder, weight.name);
    if (path && tree.is_file(*path)) return folder;
  }
  return std::nullopt;
}

}  // namespace pirkit
