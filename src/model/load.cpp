#include "model/bind_weights.h"
#include "model/configuration_files.h"
#include "model/locate.h"
#include "model/sniff.h"
#include "pirkit/ir/clone.h"
#include "pirkit/model/model.h"
#include "pirkit/model/records.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/verify.h"
#include "pirkit/support/limits.h"
#include "support/format.h"
#include "support/paths.h"
#include "support/text.h"

namespace pirkit {
namespace {

namespace fs = std::filesystem;

Source read_source(Context& context, Format format, std::string_view bytes) {
  if (format == Format::PirJson) return read_json_source(context, bytes);
  if (format == Format::Text) return read_text_source(context, bytes);
  return read_legacy_source(context, bytes);
}

/// A verified program that is yet to get its weights.
struct BareProgram {
  std::unique_ptr<Program> program;
  std::vector<StoredWeight> stored;
  Origin origin;
};

std::vector<StoredWeight> declared_weights(const Program& program) {
  std::vector<StoredWeight> weights;
  for (Port& parameter : parameters_of(program)) {
    weights.push_back({std::move(parameter.name), parameter.value->type()});
  }
  return weights;
}

BareProgram read_program(Context& context, std::string_view bytes, const LoadOptions& options) {
  if (options.weights && options.program_only) {
    fail(ErrorKind::Usage, "--weights and --program-only conflict");
  }
  for (const fs::path& records : options.records) {
    load_records(context, std::string(map_file(records)->text()), to_utf8(records));
  }
  const Format format = require_program(bytes);
  if (bytes.size() > limits::kProgramBytes) {
    fail_format("the program is past the limit of {} bytes", limits::kProgramBytes);
  }
  Source source = read_source(context, format, bytes);
  name_values(*source.program);
  verify(*source.program);

  std::vector<StoredWeight> stored;
  if (!options.program_only) {
    stored = source.stored ? std::move(*source.stored) : declared_weights(*source.program);
    assign_roles(*source.program, stored);
    const bool trains = is_training(*source.program);
    for (StoredWeight& weight : stored) {
      weight.is_optional = trains;
    }
  }
  Origin origin = {
      .format = format, .writer = std::move(source.writer), .notes = std::move(source.notes)};
  std::error_code ignored;  // Without a working directory, only absolute paths can be opened.
  origin.base = fs::current_path(ignored);
  return {std::move(source.program), std::move(stored), std::move(origin)};
}

void check_runs_without_weights(const Program& program, std::string_view where_sought) {
  const std::size_t count = parameters_of(program).size();
  if (count == 0 || is_startup_or_training(program)) return;
  fail(ErrorKind::Io,
       "the program has {}, and {}; give the weights with --weights, or leave them out with "
       "--program-only",
       count_of(count, "parameter"), where_sought);
}

Weights read_weights(const FileTree& tree, const fs::path& path, const BareProgram& bare,
                     const LoadOptions& options) {
  if (!options.read_checkpoint || !tree.is_file(path) || !is_pickle(tree.map(path)->text())) {
    return bind_weights(tree, path, bare.stored);
  }
  try {
    return bind_by_name(options.read_checkpoint(tree.map(path)->text()), bare.stored);
  } catch (Error& error) {
    error.add_file(to_utf8(path));
    throw;
  }
}

void load_weights(const FileTree& tree, const fs::path& path, BareProgram& bare,
                  const LoadOptions& options) {
  const Weights weights = read_weights(tree, path, bare, options);
  if (weights.empty() && !bare.stored.empty()) {
    throw Error(ErrorKind::Io,
                strformat("it has none of the program's weights, such as {}",
                          quote(bare.stored.front().name)),
                {}, to_utf8(path));
  }
  attach_weights(*bare.program, weights);
  bare.origin.weights_path = path;
}

/// Loads the weights that `options` give. Returns false if they are still to be looked for.
bool load_given_weights(BareProgram& bare, const LoadOptions& options) {
  if (options.weights_bytes) {
    attach_weights(*bare.program, bind_combined(hold_bytes(*options.weights_bytes), bare.stored));
  } else if (options.weights) {
    load_weights(*tree_with(*options.weights, options.mapped), *options.weights, bare, options);
  }
  return options.weights_bytes || options.weights || options.program_only;
}

void load_weights_beside(const FileTree& tree, BareProgram& bare, const LoadOptions& options) {
  const fs::path& program = bare.origin.program_path;
  const std::optional<fs::path> path =
      bare.stored.empty() ? std::nullopt : locate_weights(tree, program, bare.stored);
  if (path) return load_weights(tree, *path, bare, options);
  check_runs_without_weights(
      *bare.program, strformat("beside it is no {}, __params__, params or file per variable",
                               to_utf8(weights_path_for(program).filename())));
}

BareProgram load_from(const FileTree& tree, const fs::path& source, Context& context,
                      const LoadOptions& options) {
  const fs::path path = locate_program(tree, source);
  try {
    BareProgram bare = read_program(context, tree.map(path)->text(), options);
    bare.origin.program_path = path;
    bare.origin.archive = tree.archive();
    bare.origin.configuration = configuration_beside(tree, path);
    const std::vector<std::string>& faults = bare.origin.configuration.faults();
    bare.origin.notes.insert(bare.origin.notes.end(), faults.begin(), faults.end());
    if (!load_given_weights(bare, options)) load_weights_beside(tree, bare, options);
    return bare;
  } catch (Error& error) {
    if (error.kind() != ErrorKind::Usage) error.add_file(to_utf8(path));
    throw;
  }
}

}  // namespace

std::vector<StoredWeight> expected_weights(Context& context, const fs::path& program) {
  return read_program(context, map_file(program)->text(), {}).stored;
}

Model::Model(std::shared_ptr<Context> context, std::unique_ptr<Program> program, Origin origin)
    : context_(std::move(context)), program_(std::move(program)), origin_(std::move(origin)) {}

Model Model::clone() const {
  Model copy(context_, pirkit::clone(*program_), origin_);
  copy.may_be_edited_ = may_be_edited_;
  return copy;
}

Model Model::load(const fs::path& source, const LoadOptions& options,
                  std::shared_ptr<Context> context) {
  BareProgram bare = load_from(*tree_with(source, options.mapped), source, *context, options);
  Model model(std::move(context), std::move(bare.program), std::move(bare.origin));
  model.may_be_edited_ = false;
  return model;
}

Model Model::from_bytes(std::string_view program, std::optional<std::string> weights,
                        const LoadOptions& options, std::shared_ptr<Context> context) {
  BareProgram bare = read_program(*context, program, options);
  if (weights && !options.program_only) {
    attach_weights(*bare.program, bind_combined(hold_bytes(std::move(*weights)), bare.stored));
  } else if (!load_given_weights(bare, options)) {
    check_runs_without_weights(*bare.program, "no weights were given");
  }
  return {std::move(context), std::move(bare.program), std::move(bare.origin)};
}

}  // namespace pirkit
