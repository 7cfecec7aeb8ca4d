#include "model/destinations.h"

#include <algorithm>
#include <map>

#include "formats/weights/weights.h"
#include "model/bind_weights.h"
#include "model/locate.h"
#include "pirkit/ops/interface.h"

namespace pirkit {
namespace {

namespace fs = std::filesystem;

/// Compares what is written to it with a file.
class ComparingSink final : public Sink {
 public:
  explicit ComparingSink(const fs::path& path) : file_(map_file(path)), rest_(file_->bytes()) {}

  void write(Bytes bytes) override {
    if (differs_) return;
    const Bytes expected = rest_.first(std::min(bytes.size(), rest_.size()));
    differs_ = !std::ranges::equal(bytes, expected);
    file_->release(expected);
    rest_ = rest_.subspan(expected.size());
  }

  bool matched() const { return !differs_ && rest_.empty(); }

 private:
  std::shared_ptr<const InputBytes> file_;
  Bytes rest_;
  bool differs_ = false;
};

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

void check_weights_would_not_change(const TensorList& tensors, const fs::path& program,
                                    const fs::path& other_user) {
  const fs::path path = weights_path_for(program);
  ComparingSink comparison(path);
  write_weights(tensors, comparison);
  if (comparison.matched()) return;
  const fs::path suggestion = fs::path(program).replace_extension() +=
      "_converted" + program.extension().string();
  throw Error(
      ErrorKind::Io,
      strformat("{} uses this file, and {} needs other weights; choose another name, such as {}",
                other_user.filename().string(), program.filename().string(), suggestion.string()),
      {}, path.string());
}

}  // namespace

void write_weights(const TensorList& tensors, Sink& sink) {
  for (const Tensor* tensor : tensors) {
    write_weight(*tensor, sink);
  }
}

std::string FileDestination::external_data_name() const {
  return files_.main_path().filename().string() + ".data";
}

Sink& FileDestination::external_data() {
  return files_.file(files_.main_path().parent_path() / external_data_name());
}

bool FileDestination::has_weights_file() const {
  return is_file(weights_path_for(files_.main_path()));
}

std::optional<fs::path> FileDestination::other_user_of_weights(const Origin& origin) const {
  const fs::path& path = files_.main_path();
  if (!has_weights_file()) return std::nullopt;
  for (const fs::path& sibling : programs_with_stem(fs::path(path).replace_extension())) {
    if (sibling.extension() != path.extension()) return sibling;
  }
  const bool source_reads_it = is_same_file(origin.weights_path, weights_path_for(path));
  if (source_reads_it && !is_same_file(origin.program_path, path)) return origin.program_path;
  return std::nullopt;
}

void FileDestination::put_weights(const TensorList& tensors, const Origin& origin) {
  const fs::path& program_path = files_.main_path();
  const fs::path path = weights_path_for(program_path);
  if (path == program_path) {
    throw Error(ErrorKind::Usage, "that is the name of the weights file", {}, path.string());
  }
  const std::optional<fs::path> known_user = other_user_of_weights(origin);
  check_shared_weights_ = [=, this] {
    // Another conversion may have put a program there since.
    const std::optional<fs::path> user = known_user ? known_user : other_user_of_weights(origin);
    if (user) check_weights_would_not_change(tensors, program_path, *user);
  };
  if (known_user) return;

  if (!tensors.empty()) {
    write_weights(tensors, files_.file(path));
  } else if (is_file(path) && is_file(program_path)) {
    files_.remove(path);
  }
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
  try {
    bind_weights(path, stored);
  } catch (const Error& misfit) {
    throw Error(
        ErrorKind::Io,
        strformat("it would stand beside weights that do not fit it ({}); choose another name",
                  misfit.what()),
        {}, files_.main_path().string());
  }
}

Sink& MemoryDestination::external_data() {
  refuse("the model needs external data, so it must be saved to a file");
}

}  // namespace pirkit
