#include "commands.h"

#include "pirkit/model/catalog.h"
#include "pirkit/model/records.h"
#include "pirkit/model/summary.h"
#include "pirkit/ops/registry.h"
#include "progress.h"
#include "support/format.h"
#include "support/mapped_file.h"
#include "support/os/process.h"
#include "support/paths.h"
#include "support/text.h"
#include "terminal.h"

namespace pirkit::cli {
namespace {

void tell_notes(const std::vector<std::string>& notes, const Request& request) {
  if (request.quiet) return;
  for (const std::string& note : notes) {
    tell("note", note);
  }
}

SaveReport save(Model model, const Request& request) {
  Progress progress("converting");
  SaveOptions options = request.save;
  options.on_progress = [&](std::uint64_t written) {
    stop_if_interrupted();
    progress.set_written(written);
  };
  return std::move(model).save(request.other, options);
}

}  // namespace

void stop_if_interrupted() {
  if (os::is_interrupted()) throw Error(ErrorKind::Io, "interrupted; nothing was written");
}

std::shared_ptr<Context> context_for(const Request& request) {
  auto context = std::make_shared<Context>();
  for (const std::filesystem::path& file : request.records) {
    load_records(*context, std::string(map_file(file)->text()), to_utf8(file));
  }
  return context;
}

Model load(const std::filesystem::path& source, const Request& request,
           std::shared_ptr<Context> context) {
  Model model = [&] {
    const Progress progress("reading");
    return Model::load(source, request.load, std::move(context));
  }();
  tell_notes(model.origin().notes, request);
  return model;
}

Model load_program(const Request& request) {
  Request without_weights = request;
  without_weights.load.program_only = true;
  return load(request.source, without_weights, context_for(request));
}

int convert(const Request& request) {
  // Bad usage is reported before anything is read.
  if (!request.save.format) format_for_path(request.other);
  const SaveReport report = save(load(request.source, request, context_for(request)), request);
  if (request.quiet) return kDone;
  const auto spell = [](const std::filesystem::path& path) { return to_utf8(path); };
  show(strformat("wrote {}\n", join(report.files, " and ", spell)));
  for (const std::string& note : report.notes) {
    show(note + '\n');
  }
  return kDone;
}

int info(const Request& request) {
  const Model model = load_program(request);
  show(request.json ? summary_json(model) + '\n' : summary_text(model));
  return kDone;
}

int print(const Request& request) {
  if (request.save.target) {
    show(load(request.source, request, context_for(request)).lowered_text(request.save));
    return kDone;
  }
  SaveOptions options = request.save;
  options.program_only = true;
  show(load_program(request).to_bytes(Format::Text, options).program);
  return kDone;
}

int check(const Request& request) {
  const Model model = load(request.source, request, context_for(request));
  {
    const Progress progress("checking");
    model.check(request.save);
  }
  const std::optional<std::string>& target = request.save.target;
  show(strformat("{}: ok{}\n", to_utf8(model.origin().program_path),
                 target ? strformat(" for {}", *target) : ""));
  return kDone;
}

int ops(const Request& request) {
  const Catalog catalog = catalog_of(*context_for(request));
  show(request.json ? catalog_json(catalog) + '\n' : catalog_text(catalog));
  return kDone;
}

}  // namespace pirkit::cli
