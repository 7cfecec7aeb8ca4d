#include <ranges>

#include "formats/weights/weights.h"
#include "import/pir/versions.h"
#include "model/bind_weights.h"
#include "model/check_options.h"
#include "model/destinations.h"
#include "ops/obstacles.h"
#include "pirkit/model/model.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/ops/verify.h"
#include "pirkit/passes/pipeline.h"
#include "support/format.h"
#include "support/paths.h"
#include "support/text.h"

namespace pirkit {
namespace {

namespace fs = std::filesystem;

/// Whether each op is written as it stands, with whatever attributes it has.
bool is_plain_copy(const Program& program, Format format, const SaveOptions& options) {
  if (options.target || options.optimize == true || !options.passes.empty()) return false;
  const bool has_version = program.header().version != kNoPirVersion;
  return format == Format::Text || format == Format::Safetensors ||
         (format == Format::PirJson && has_version);
}

const Target& target_for(Context& context, Format format, const SaveOptions& options) {
  return options.target ? find_target(context, *options.target, format) : default_target(format);
}

Written transform_and_write(Program& program, const Target& target, const SaveOptions& options,
                            Destination& destination) {
  Surgery surgery = options.surgery;
  std::vector<std::string> notes;
  for (Surgery::Image& image : surgery.images) {
    if (target.takes_bytes || image.dtype != DType::U8) continue;
    image.dtype = DType::F32;
    notes.push_back(strformat("{} has no uint8 inputs, so {} takes the pixels as float32, 0 to 255",
                              target.name, quote(image.input)));
  }
  const bool is_copy = is_plain_copy(program, target.format, options);
  if (!is_copy) replace_onednn_ops(program);
  apply_surgery(program, surgery);
  if (!is_copy) fit_attributes_to_records(program);
  if (!target.runs_passes_itself) {
    if (options.optimize.value_or(false)) optimize(program, options.after_each_pass);
    if (!options.passes.empty()) run_passes(program, options.passes, options.after_each_pass);
  }
  Written written = target.write(program, options, destination);
  written.notes.insert(written.notes.end(), notes.begin(), notes.end());
  return written;
}

/// As Python's `splitlines` sees it.
bool is_one_line(std::string_view text) {
  const auto has = [text](std::string_view end) {
    return text.find(end) != std::string_view::npos;
  };
  return !text.empty() && text.find_first_of("\n\v\f\r\x1c\x1d\x1e") == std::string_view::npos &&
         !has("\xc2\x85") && !has("\xe2\x80\xa8") && !has("\xe2\x80\xa9");
}

/// RapidOCR reads a recogniser's dictionary from this key, a line for each entry.
SaveOptions with_dictionary(SaveOptions options, Format format,
                            const Configuration& configuration) {
  constexpr std::string_view kKey = "character";
  if (format != Format::Onnx) return options;
  const bool is_given = std::ranges::count(std::views::keys(options.metadata), kKey) > 0;
  const std::vector<std::string> characters = configuration.characters();
  if (!is_given && !characters.empty() && std::ranges::all_of(characters, is_one_line)) {
    options.metadata.emplace_back(kKey, join(characters, "\n"));
  }
  return options;
}

bool asks_for_edits(const SaveOptions& options) {
  return !options.surgery.empty() || options.optimize == true || !options.passes.empty();
}

/// PIR needs few rewrites, except that a target may need the gradient ops decomposed.
bool is_much_rewritten(const Program& program, Format format, const SaveOptions& options) {
  const bool stays_pir = format == Format::PirJson || format == Format::Text;
  return !stays_pir || asks_for_edits(options) || (options.target && is_training(program));
}

/// Applies the surgery and the passes to a verified `program`, and writes it to `destination`.
/// Paddle's weights file is left to the caller.
Written write_program(Program& program, Format format, const SaveOptions& options,
                      Destination& destination) {
  const Target& target = target_for(program.context(), format, options);
  check_options(format, target, options);
  check_weights(program);
  // Weights that are not written must not be folded into others either.
  if (options.program_only) program.weights().clear();
  // Real files have harmless faults, so one counts only if a rewrite then goes wrong. By that time
  // the faulty op may have been replaced, so the faults are found first.
  std::vector<Fault> faults;
  if (is_much_rewritten(program, format, options)) faults = find_shape_faults(program);
  Written written;
  try {
    blame(program, [&] { written = transform_and_write(program, target, options, destination); });
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Internal) throw_if_any(faults);
    throw;
  }
  return written;
}

std::vector<std::string> weight_names(const Program& program, const Written& written) {
  if (written.weights) return *written.weights;
  std::vector<std::string> names;
  for (Port& parameter : parameters_of(program)) {
    names.push_back(std::move(parameter.name));
  }
  return names;
}

bool has_weights_file(Format format) {
  return format == Format::PirJson || format == Format::ProgramDesc || format == Format::Text;
}

/// The contents of Paddle's weights file. Nothing if no such file is to be written.
std::optional<TensorList> weights_to_write(const Program& program, const Written& written,
                                           Format format, const SaveOptions& options) {
  if (!has_weights_file(format) || options.program_only) return std::nullopt;
  if (program.weights().empty() && is_startup_or_training(program)) return std::nullopt;
  TensorList tensors;
  for (const std::string& name : weight_names(program, written)) {
    const auto found = program.weights().find(name);
    if (found == program.weights().end()) {
      fail_invalid("parameter {} has no weight; give it one, or write the program only",
                   quote(name));
    }
    tensors.push_back(&found->second);
  }
  return tensors;
}

/// Runs `work`, and adds the model's file to any error that is about the model.
template <class Work>
auto naming_the_file(const Origin& origin, Work work) {
  try {
    return work();
  } catch (Error& error) {
    if (error.kind() != ErrorKind::Usage) error.add_file(to_utf8(origin.program_path));
    throw;
  }
}

}  // namespace

void Model::verify_edits() const {
  if (!may_be_edited_) return;
  name_values(*program_);
  verify(*program_);
}

SaveReport Model::save(const fs::path& destination, const SaveOptions& options) const& {
  return clone().save(destination, options);
}

SaveReport Model::save(const fs::path& destination, const SaveOptions& options) && {
  return naming_the_file(origin_, [&] {
    const Format format = options.format ? *options.format : format_for_path(destination);
    verify_edits();
    FileDestination files(destination, format, options);
    Written written = write_program(*program_, format,
                                    with_dictionary(options, format, origin_.configuration), files);
    const std::optional<TensorList> tensors = weights_to_write(*program_, written, format, options);
    if (tensors) {
      files.put_weights(*tensors, Neighbours(*context_, destination, origin_));
    } else if (has_weights_file(format) && files.has_weights_file()) {
      files.leave_weights(*program_, weight_names(*program_, written));
    }
    const bool takes_other_inputs =
        !options.surgery.inputs.empty() || !options.surgery.images.empty();
    if (takes_other_inputs && !origin_.configuration.files().empty()) {
      written.notes.emplace_back("the configuration is not copied, since the inputs have changed");
    } else if (format != Format::Safetensors) {
      files.put_configuration(origin_.configuration);
    }
    SaveReport report = files.commit();
    report.notes.insert(report.notes.begin(), written.notes.begin(), written.notes.end());
    return report;
  });
}

SavedBytes Model::to_bytes(Format format, const SaveOptions& options) const {
  return naming_the_file(origin_, [&] {
    const Model copy = clone();
    copy.verify_edits();
    SavedBytes saved;
    MemoryDestination memory(saved.program, format == Format::PyTorch ? &saved.weights : nullptr);
    Written written = write_program(
        copy.program(), format, with_dictionary(options, format, origin_.configuration), memory);
    if (const auto tensors = weights_to_write(copy.program(), written, format, options)) {
      StringSink sink(saved.weights);
      write_weights(*tensors, sink);
    }
    saved.notes = std::move(written.notes);
    return saved;
  });
}

std::string Model::lowered_text(const SaveOptions& options) const {
  return naming_the_file(origin_, [&] {
    verify_edits();
    TextDestination text;
    write_program(clone().program(), target_for(*context_, Format::Text, options).format, options,
                  text);
    return std::move(text).take();
  });
}

void Model::check(const SaveOptions& options) const {
  const Format format =
      options.format.value_or(target_for(*context_, Format::Text, options).format);
  check_options(format, target_for(*context_, format, options), options);
  naming_the_file(origin_, [&] {
    verify_edits();
    check_weights(*program_);
    throw_if_any(find_shape_faults(*program_));
    if (format == Format::Text && !options.target && !asks_for_edits(options)) return;
    NullDestination nowhere;
    write_program(clone().program(), format, options, nowhere);
  });
}

}  // namespace pirkit
