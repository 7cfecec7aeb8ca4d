#include "model/destinations.h"

#include <map>

#include "formats/weights/weights.h"
#include "model/bind_weights.h"
#include "model/configuration_files.h"
#include "model/locate.h"
#include "pirkit/ops/interface.h"
#include "support/paths.h"

namespace pirkit {

namespace fs = std::filesystem;

FileDestination::FileDestination(fs::path path, Format format, const SaveOptions& options)
    : files_(std::move(path), options.on_progress), format_(format) {
  if (format != Format::PyTorch) {
    check_is_replaceable(files_.main_path());
  } else if (external_data_path() == files_.main_path()) {
    throw Error(ErrorKind::Usage, "that is the name of the weights file", {},
                to_utf8(files_.main_path()));
  } else if (!options.force) {
    check_is_unedited(files_.main_path(), external_data_path());
  }
}

fs::path FileDestination::external_data_path() const {
  fs::path path = files_.main_path();
  if (format_ == Format::PyTorch) {
    return path.replace_extension(format_extension(Format::Safetensors));
  }
  return path += ".data";
}

std::string FileDestination::external_data_name() const {
  return to_utf8(external_data_path().filename());
}

Sink& FileDestination::external_data() {
  writes_external_data_ = true;
  return files_.file(external_data_path());
}

bool FileDestination::has_weights_file() const {
  return disk().is_file(weights_path_for(files_.main_path()));
}

void FileDestination::put_weights(const TensorList& tensors, const Neighbours& neighbours) {
  const fs::path path = weights_path_for(files_.main_path());
  if (path == files_.main_path()) {
    throw Error(ErrorKind::Usage, "that is the name of the weights file", {}, to_utf8(path));
  }
  if (!tensors.empty()) write_weights(tensors, files_.file(path));
  decide_on_weights_ = [&tensors, neighbours, path, this] {
    if (neighbours.check_weights(tensors)) {
      files_.abandon(path);
    } else if (tensors.empty() && disk().is_file(path)) {
      files_.remove(path);
    }
  };
}

void FileDestination::decide_on_external_data() {
  const fs::path path = external_data_path();
  if (format_ == Format::PyTorch || !disk().is_file(path)) return;
  const bool is_own = owns_external_data(files_.main_path(), path);
  if (writes_external_data_ && !is_own) {
    throw Error(ErrorKind::Io, "this file belongs to some other model; choose another name", {},
                to_utf8(path));
  }
  if (!writes_external_data_ && is_own) files_.remove(path);
}

void FileDestination::put_configuration(const Configuration& configuration) {
  configuration_ = configuration.files();
  for (const Configuration::File& file : configuration_) {
    files_.file(files_.main_path().parent_path() / file.name).write(file.bytes);
  }
}

void FileDestination::decide_on_configuration(std::vector<std::string>& notes) {
  for (const Configuration::File& file : configuration_) {
    Placement placement = place_configuration(file, files_.main_path());
    if (!placement.is_written) files_.abandon(files_.main_path().parent_path() / file.name);
    if (!placement.note.empty()) notes.push_back(std::move(placement.note));
  }
}

SaveReport FileDestination::commit() {
  SaveReport report;
  // These decisions wait for the commit, when no other conversion can change the folder.
  report.files = files_.commit([&] {
    if (decide_on_weights_) decide_on_weights_();
    decide_on_external_data();
    decide_on_configuration(report.notes);
  });
  return report;
}

void FileDestination::leave_weights(const Program& program,
                                    const std::vector<std::string>& names) const {
  const fs::path path = weights_path_for(files_.main_path());
  if (names.empty()) return;
  std::map<std::string, Type> types;
  for (const Port& parameter : parameters_of(program)) {
    types.emplace(parameter.name, parameter.value->type());
  }
  std::vector<StoredWeight> stored;
  for (const std::string& name : names) {
    stored.push_back({name, types[name]});
  }
  assign_roles(program, stored);
  try {
    bind_weights(disk(), path, stored);
  } catch (const Error& misfit) {
    throw Error(
        ErrorKind::Io,
        strformat("it would stand beside weights that do not fit it ({}); choose another name",
                  misfit.what()),
        {}, to_utf8(files_.main_path()));
  }
}

MemoryDestination::MemoryDestination(std::string& program, std::string* external_data)
    : program_(program) {
  if (external_data) external_data_.emplace(*external_data);
}

Sink& MemoryDestination::external_data() {
  if (external_data_) return *external_data_;
  refuse("the model needs external data, so it must be saved to a file");
}

}  // namespace pirkit
