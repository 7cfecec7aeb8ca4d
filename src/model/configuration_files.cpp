#include "model/configuration_files.h"

#include <algorithm>
#include <array>

#include "support/format.h"
#include "support/output_set.h"
#include "support/paths.h"

namespace pirkit {
namespace {

namespace fs = std::filesystem;

constexpr auto kConfigurationNames =
    std::to_array<std::string_view>({"inference.yml", "infer_cfg.yml", "deploy.yaml", "model.yml"});
constexpr auto kUsualStems = std::to_array<std::string_view>({"inference", "model", "__model__"});
constexpr auto kModelExtensions =
    std::to_array<std::string_view>({".onnx", ".pdiparams", ".pdmodel", ".pir"});

/// A configuration file does not name its model. The toolkits apply it to the model with the usual
/// name. It applies to a model of another name only if that is the only model in the folder.
bool is_described_by_folder(const FileTree& tree, const fs::path& model) {
  if (std::ranges::count(kUsualStems, to_utf8(model.stem())) > 0) return true;
  return std::ranges::none_of(tree.list(folder_of(model)).files, [&](const fs::path& path) {
    const bool is_model = std::ranges::count(kModelExtensions, to_utf8(path.extension())) > 0 ||
                          path.filename() == "__model__";
    return is_model && path.stem() != model.stem();
  });
}

/// False for a file in which the user has only changed a setting.
bool describes_another_model(const Configuration::File& old, const Configuration::File& own) {
  const Configuration theirs({old});
  const Configuration ours({own});
  return theirs.model_name() != ours.model_name() || theirs.labels() != ours.labels();
}

}  // namespace

Configuration configuration_beside(const FileTree& tree, const fs::path& model) {
  std::vector<Configuration::File> files;
  for (const std::string_view name : kConfigurationNames) {
    const fs::path path = folder_of(model) / name;
    if (!tree.is_file(path)) continue;
    if (files.empty() && !is_described_by_folder(tree, model)) break;
    files.push_back({std::string(name), std::string(tree.map(path)->text())});
  }
  return Configuration(std::move(files));
}

Configuration Configuration::beside(const fs::path& model) {
  return configuration_beside(disk(), model);
}

Placement place_configuration(const Configuration::File& file, const fs::path& model) {
  const fs::path path = model.parent_path() / file.name;
  const bool is_there = disk().is_file(path);
  const std::string old = is_there ? std::string(map_file(path)->text()) : "";
  if (is_there && old == file.bytes) return {};
  if (!is_described_by_folder(disk(), model)) {
    return {.note = strformat("{} is not copied, since the folder holds other models", file.name)};
  }
  if (!is_there) return {.is_written = true};
  if (describes_another_model({file.name, old}, file)) {
    throw Error(ErrorKind::Io,
                strformat("it describes another model, and {} would be read with it; remove it, "
                          "or choose another folder",
                          to_utf8(model.filename())),
                {}, to_utf8(path));
  }
  return {.note = strformat("{} differs from the source's, and stays as it is", to_utf8(path))};
}

}  // namespace pirkit
