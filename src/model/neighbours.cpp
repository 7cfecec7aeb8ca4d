#include "model/neighbours.h"

#include <algorithm>

#include "formats/onnx/inspect.h"
#include "formats/python/seal.h"
#include "formats/safetensors/safetensors.h"
#include "formats/weights/weights.h"
#include "model/bind_weights.h"
#include "model/locate.h"
#include "model/sniff.h"
#include "support/format.h"
#include "support/output_set.h"
#include "support/paths.h"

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

bool file_holds(const fs::path& path, const TensorList& tensors) {
  ComparingSink comparison(path);
  write_weights(tensors, comparison);
  return comparison.matched();
}

/// Whether the two name one entry of one folder. A link and its target are two entries.
bool is_same_entry(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return a.filename() == b.filename() && fs::equivalent(folder_of(a), folder_of(b), ignored);
}

/// Whether replacing `entry` changes what `path` leads to.
bool leads_through(fs::path path, const fs::path& entry) {
  std::error_code error;
  if (!fs::exists(path, error)) return false;  // This also rules out a cycle of links.
  while (!is_same_entry(path, entry)) {
    path = folder_of(path) / fs::read_symlink(path, error);
    if (error) return false;
  }
  return true;
}

/// What `test` says of a neighbour, or false if the neighbour cannot be read.
bool is_readable_and(FunctionRef<bool()> test) {
  try {
    return test();
  } catch (const Error& error) {
    rethrow_if_internal(error);
    return false;
  }
}

[[noreturn]] void fail_for_neighbour(const fs::path& program, std::string_view reason) {
  const fs::path suggestion = fs::path(program).replace_extension() +=
      to_path("_converted" + to_utf8(program.extension()));
  throw Error(ErrorKind::Io,
              strformat("{}, and {} needs other weights; choose another name, such as {}", reason,
                        to_utf8(program.filename()), to_utf8(suggestion)),
              {}, to_utf8(weights_path_for(program)));
}

void check_is_ours(const fs::path& path, bool (*is_ours)(std::string_view bytes)) {
  if (!disk().is_file(path)) return;
  const std::shared_ptr<const InputBytes> file = map_file(path);
  if (file->text().empty() || is_ours(file->text())) return;
  throw Error(
      ErrorKind::Io,
      "it has been edited, or pirkit did not write it; choose another name, or give --force", {},
      to_utf8(path));
}

}  // namespace

void check_is_replaceable(const fs::path& path) {
  if (!disk().is_file(path)) return;
  const std::shared_ptr<const InputBytes> file = map_file(path);
  const std::string_view bytes = file->text();
  if (bytes.empty() || looks_like_onnx(bytes) || sniff_program(bytes)) return;
  if (looks_like_safetensors(bytes) && path.extension() == format_extension(Format::Safetensors)) {
    const fs::path source = fs::path(path).replace_extension(format_extension(Format::PyTorch));
    if (!disk().is_file(source)) return;
    throw Error(ErrorKind::Io,
                strformat("it holds the weights of {}; choose another name",
                          quote(to_utf8(source.filename()))),
                {}, to_utf8(path));
  }
  throw Error(ErrorKind::Io,
              "it holds something other than a model; choose another name, or remove it first", {},
              to_utf8(path));
}

void check_is_unedited(const fs::path& source, const fs::path& weights) {
  check_is_ours(source, python::has_intact_seal);
  check_is_ours(weights, has_owner_key);
}

Neighbours::Neighbours(Context& context, fs::path program, const Origin& origin)
    : context_(context), program_(std::move(program)), weights_(weights_path_for(program_)) {
  if (!origin.program_path.empty()) source_program_ = origin.base / origin.program_path;
  if (!origin.weights_path.empty()) source_weights_ = origin.base / origin.weights_path;
}

/// The other programs that look for their weights in STEM.pdiparams first.
std::vector<fs::path> Neighbours::namesakes() const {
  const fs::path stem = fs::path(program_).replace_extension();
  std::vector<fs::path> programs = programs_with_stem(disk(), stem);
  programs.push_back(stem);
  if (is_same_entry(weights_path_for(source_program_), weights_)) {
    programs.push_back(source_program_);
  }
  std::erase_if(programs, [&](const fs::path& path) {
    const bool is_program = is_readable_and([&] { return holds_program(disk(), path); });
    return !is_program || leads_through(path, program_);
  });
  return programs;
}

bool Neighbours::is_source_that_stays(const fs::path& program) const {
  std::error_code ignored;
  return fs::equivalent(program, source_program_, ignored) && !leads_through(program, program_);
}

/// Whether `program` depends on STEM.pdiparams. One such as `__model__` may have no other weights,
/// and get these through --weights.
bool Neighbours::needs_the_weights(const fs::path& program) const {
  if (disk().is_file(weights_path_for(program))) {
    return leads_through(weights_path_for(program), weights_);
  }
  return is_readable_and([&] {
    if (!holds_program(disk(), program)) return false;
    const std::vector<StoredWeight> stored = expected_weights(context_, program);
    return !locate_weights(disk(), program, stored) &&
           !bind_weights(disk(), weights_, stored).empty();
  });
}

/// Says who reads the STEM.pdiparams that is there, if that is not only the program to be replaced.
std::optional<std::string> Neighbours::other_reader() const {
  const auto uses = [](const fs::path& reader) {
    return strformat("{} uses this file", to_utf8(reader.filename()));
  };
  if (const std::vector<fs::path> programs = namesakes(); !programs.empty()) {
    return uses(programs.front());
  }
  if (is_source_that_stays(source_program_) && leads_through(source_weights_, weights_)) {
    return uses(source_program_);
  }
  for (const fs::path& path : disk().list(folder_of(program_)).files) {
    const bool may_be_program =
        !path.has_extension() || path.extension() == ".json" || path.extension() == ".pdmodel";
    if (may_be_program && !leads_through(path, program_) && needs_the_weights(path)) {
      return uses(path);
    }
  }
  std::error_code ignored;
  if (disk().is_file(program_) || fs::is_empty(weights_, ignored)) return std::nullopt;
  return "this file belongs to some other program";
}

/// For a program that reads its weights elsewhere now, and would read a new STEM.pdiparams instead.
bool Neighbours::would_keep_its_weights(const fs::path& program, const TensorList& tensors) const {
  return is_readable_and([&] {
    const std::vector<StoredWeight> stored = expected_weights(context_, program);
    std::optional<fs::path> current = locate_weights(disk(), program, stored);
    if (is_source_that_stays(program) && !source_weights_.empty()) current = source_weights_;
    if (stored.empty() || !current) return true;
    const auto is_equal = [](const Weights::value_type& old, const Tensor* tensor) {
      return old.second == *tensor;
    };
    return std::ranges::equal(bind_weights(disk(), *current, stored), tensors, is_equal);
  });
}

bool Neighbours::check_weights(const TensorList& tensors) const {
  if (disk().is_file(weights_)) {
    const std::optional<std::string> reader = other_reader();
    if (reader && !file_holds(weights_, tensors)) fail_for_neighbour(program_, *reader);
    return reader.has_value();
  }
  for (const fs::path& program : namesakes()) {
    if (tensors.empty() || would_keep_its_weights(program, tensors)) continue;
    fail_for_neighbour(program_, strformat("{} would read this file in place of its own weights",
                                           to_utf8(program.filename())));
  }
  return false;
}

bool owns_external_data(const fs::path& model, const fs::path& data) {
  const auto names_it = [&](const fs::path& path) {
    return is_readable_and(
        [&] { return names_external_data(map_file(path)->text(), to_utf8(data.filename())); });
  };
  if (!disk().is_file(data) || !names_it(model)) return false;
  return std::ranges::none_of(disk().list(folder_of(model)).files, [&](const fs::path& path) {
    return path.extension() == model.extension() && !leads_through(path, model) && names_it(path);
  });
}

}  // namespace pirkit
