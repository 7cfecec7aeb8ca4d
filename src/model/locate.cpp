#include "model/locate.h"

#include <algorithm>

#include "model/sniff.h"
#include "pirkit/support/error.h"
#include "support/mapped_file.h"
#include "support/output_set.h"
#include "support/text.h"

namespace pirkit {
namespace {

namespace fs = std::filesystem;

/// Such a file counts even if it is damaged, so that the user hears what is wrong with it.
bool is_named_like_program(const fs::path& path) {
  return path.extension() == ".pdmodel" || path.stem() == "__model__" ||
         (path.extension() == ".json" && is_file(weights_path_for(path)));
}

std::vector<fs::path> programs_in(const fs::path& folder) {
  std::vector<fs::path> programs;
  for (const fs::path& path : files_in(folder)) {
    if (is_named_like_program(path) || holds_program(path)) programs.push_back(path);
  }
  return programs;
}

}  // namespace

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool holds_program(const fs::path& path) {
  return is_file(path) && sniff_program(map_file(path)->text());
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  try {
    for (const fs::path& path : fs::directory_iterator(folder)) {
      if (!path.filename().string().starts_with('.') && is_file(path)) files.push_back(path);
    }
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorKind::Io, "cannot list it: " + error.code().message(), {}, folder.string());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> programs_with_stem(const fs::path& stem) {
  std::vector<fs::path> programs;
  for (const Format format : {Format::PirJson, Format::ProgramDesc, Format::Text}) {
    fs::path path = fs::path(stem) += format_extension(format);
    if (is_file(path)) programs.push_back(std::move(path));
  }
  return programs;
}

fs::path locate_program(const fs::path& source) {
  std::error_code ignored;
  const fs::file_type type = fs::status(source, ignored).type();
  const bool is_folder = type == fs::file_type::directory;
  // If the type cannot be told, as in a folder that may not be entered, opening it will say why.
  if (!is_folder && type != fs::file_type::not_found) return source;

  std::vector<fs::path> programs = is_folder ? programs_in(source) : std::vector<fs::path>();
  if (programs.empty()) programs = programs_with_stem(source);
  if (programs.size() == 1) return programs.front();

  const auto file_name = [](const fs::path& path) { return path.filename().string(); };
  std::string cause = "there is no such file or folder";
  if (!programs.empty()) {
    cause = "there are several programs, so name one: " + join(programs, ", ", file_name);
  } else if (is_folder) {
    cause =
        "the folder holds no Paddle program (.json, .pdmodel, .pir or __model__); an archive "
        "must be unpacked first, and a .pdparams checkpoint exported with paddle.jit.save";
  }
  throw Error(ErrorKind::Io, cause, {}, source.string());
}

fs::path weights_path_for(const fs::path& program) {
  return fs::path(program).replace_extension(".pdiparams");
}

std::optional<fs::path> variable_path(const fs::path& folder, std::string_view name) {
  const fs::path relative(name);
  const bool climbs = std::find(relative.begin(), relative.end(), "..") != relative.end();
  if (climbs || relative.has_root_path() || name.find('\0') != std::string_view::npos) {
    return std::nullopt;
  }
  return folder / relative;
}

std::optional<fs::path> locate_weights(const fs::path& program,
                                       std::span<const StoredWeight> stored) {
  fs::path folder = folder_of(program);
  const auto is_variable = [&](const fs::path& path) {
    return std::ranges::count(stored, path.filename().string(), &StoredWeight::name) > 0;
  };
  if (is_file(weights_path_for(program))) return weights_path_for(program);
  for (const fs::path& path : {folder / "__params__", folder / "params"}) {
    if (is_file(path) && !is_variable(path)) return path;
  }
  for (const StoredWeight& weight : stored) {
    const std::optional<fs::path> path = variable_path(folder, weight.name);
    if (path && is_file(*path)) return folder;
  }
  return std::nullopt;
}

}  // namespace pirkit
