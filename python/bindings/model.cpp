// Whole models. pirkit/model.py gives these their public form.

#include <chrono>
#include <filesystem>
#include <utility>

#include "bindings.h"
#include "pirkit/diff.h"
#include "pirkit/ir/clone.h"
#include "pirkit/model/summary.h"
#include "pirkit/model/view.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/verify.h"
#include "pirkit/text.h"
#include "support/format.h"
#include "support/text.h"
#include "tensors.h"

namespace pirkit::python {
namespace {

namespace fs = std::filesystem;
using Self = const ModelHandle&;

template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release release;
  return work();
}

/// A progress callback that lets Python stop a write, for Ctrl-C or because it is exiting. Taking
/// the GIL can mean a wait, so it is not taken for each batch of bytes.
std::function<void(std::uint64_t)> asking_python() {
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval(50);
  return [due = Clock::now(), before = std::uint64_t{0}](std::uint64_t written) mutable {
    // A call without new bytes is the last chance before the files are put in place.
    if (std::exchange(before, written) != written && Clock::now() < due) return;
    const nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    nb::module_::import_("pirkit._exiting").attr("stop_if_exiting")();
    due = Clock::now() + kInterval;
  };
}

ModelHandle own(Model model, const Owner* sibling = nullptr) {
  auto owner = std::make_shared<Owner>(std::move(model), sibling);
  return {owner, owner->model()};
}

nb::bytes to_bytes(const std::string& text) {
  return nb::bytes(text.data(), text.size());
}

std::vector<nb::str> to_strs(const std::vector<std::string>& texts) {
  std::vector<nb::str> strs;
  for (const std::string& text : texts) {
    strs.push_back(to_str(text));
  }
  return strs;
}

/// Edits may leave a program in a state that cannot even be copied.
Locked<Model> read_verified(Self self) {
  Locked<Model> model = self.read();
  if (self.owner()->revision() > 0) verify(model->program());
  return model;
}

nb::tuple to_tuple(const SaveReport& report) {
  return nb::make_tuple(report.files, to_strs(report.notes));
}

// In and out.

ModelHandle load(const fs::path& source, const LoadOptions& options) {
  return own(without_gil([&] { return Model::load(source, options); }));
}

ModelHandle load_bytes(const nb::bytes& program, const LoadOptions& options) {
  const std::string_view text(program.c_str(), program.size());
  return own(without_gil([&] { return Model::from_bytes(text, std::nullopt, options); }));
}

nb::tuple convert(const fs::path& source, const fs::path& destination,
                  const LoadOptions& load_options, SaveOptions save_options) {
  save_options.on_progress = asking_python();
  return to_tuple(without_gil([&] {
    Model model = Model::load(source, load_options);
    const std::vector<std::string> of_reading = model.origin().notes;
    SaveReport report = std::move(model).save(destination, save_options);
    report.notes.insert(report.notes.begin(), of_reading.begin(), of_reading.end());
    return report;
  }));
}

nb::tuple save(Self self, const fs::path& destination, SaveOptions options) {
  options.on_progress = asking_python();
  const Locked<Model> model = read_verified(self);
  return to_tuple(without_gil([&] { return model->save(destination, options); }));
}

nb::tuple save_bytes(Self self, const SaveOptions& options) {
  const Locked<Model> model = read_verified(self);
  const Format format = options.format.value_or(
      options.target ? find_target(*model->context(), *options.target).format : Format::PirJson);
  const SavedBytes saved = without_gil([&] { return model->to_bytes(format, options); });
  return nb::make_tuple(to_bytes(saved.program), to_bytes(saved.weights));
}

void view(Self self, const fs::path& path, const SaveOptions& options, bool unfold) {
  const Locked<Model> model = read_verified(self);
  without_gil([&] { save_picture(*model, path, asking_python(), {options.surgery, unfold}); });
}

void check(Self self, const SaveOptions& options) {
  const Locked<Model> model = self.read();
  without_gil([&] { model->check(options); });
}

ModelHandle clone_model(Self self) {
  return own(read_verified(self)->clone(), self.owner().get());
}

/// Through the text form, since each loaded model has a context of its own.
std::unique_ptr<Program> copy_into(Context& context, Self from) {
  const Locked<Model> model = read_verified(from);
  std::unique_ptr<Program> copy = parse_program(context, to_text(model->program()));
  copy->weights() = model->program().weights();
  return copy;
}

std::vector<nb::str> differences(Self before, Self after, bool with_minor) {
  Context context;
  const std::unique_ptr<Program> first = copy_into(context, before);
  const std::unique_ptr<Program> second = copy_into(context, after);
  std::vector<nb::str> lines;
  for (const Difference& difference : diff(*first, *second)) {
    if (with_minor || difference.minor == Difference::Minor::No) {
      lines.push_back(to_str(difference.description));
    }
  }
  return lines;
}

// Pickling.

/// The arguments of `restore`, after the options.
nb::tuple state(Self self) {
  const Locked<Model> model = read_verified(self);
  const Origin& origin = model->origin();
  nb::dict weights;
  for (const auto& [name, tensor] : model->program().weights()) {
    weights[to_str(name)] = share_tensor(tensor);
  }
  nb::list configuration;
  for (const Configuration::File& file : origin.configuration.files()) {
    configuration.append(nb::make_tuple(file.name, to_bytes(file.bytes)));
  }
  return nb::make_tuple(to_bytes(to_text(model->program())), weights, configuration,
                        format_extension(origin.format), origin.writer, to_strs(origin.notes));
}

ModelHandle restore(const LoadOptions& options, const nb::bytes& text, const nb::dict& weights,
                    const std::vector<std::pair<std::string, nb::bytes>>& configuration,
                    const std::string& extension, std::string writer,
                    std::vector<std::string> notes) {
  const Model bare = Model::from_bytes({text.c_str(), text.size()}, std::nullopt, options);
  std::unique_ptr<Program> program = clone(bare.program());
  program->weights() = to_weights(weights);
  std::vector<Configuration::File> files;
  for (const auto& [name, bytes] : configuration) {
    files.push_back({name, {bytes.c_str(), bytes.size()}});
  }
  return own({bare.context(),
              std::move(program),
              {.format = format_for_path("model" + extension),
               .writer = std::move(writer),
               .notes = std::move(notes),
               .configuration = Configuration(std::move(files))}});
}

// What a model holds.

template <std::vector<Port> (*Ports)(const Program&)>
nb::list ports(Self self) {
  const Locked<Model> model = self.read();
  nb::list list;
  for (const Port& port : Ports(model->program())) {
    list.append(nb::make_tuple(to_str(port.name), self.to(port.value)));
  }
  return list;
}

std::vector<std::string> weight_names(Self self) {
  const Locked<Model> model = self.read();
  std::vector<std::string> names;
  for (const auto& [name, tensor] : model->program().weights()) {
    names.push_back(name);
  }
  return names;
}

std::optional<nb::tuple> weight(Self self, std::string_view name) {
  const Locked<Model> model = self.read();
  const auto found = model->program().weights().find(name);
  if (found == model->program().weights().end()) return std::nullopt;
  return share_tensor(found->second);
}

/// A weight under any other name would silently be left out of every file.
void check_is_parameter(const Program& program, std::string_view name) {
  const std::vector<Port> parameters = parameters_of(program);
  std::vector<std::string_view> names;
  for (const Port& parameter : parameters) {
    if (parameter.name == name) return;
    names.push_back(parameter.name);
  }
  fail_invalid("the program has no parameter {}{}", quote(name), suggest(name, names));
}

void set_weight(Self self, const std::string& name, const RawBytes& bytes, std::string_view dtype,
                Ints dims) {
  const Locked<Model> model = self.edit();
  Weights& weights = model->program().weights();
  if (!weights.contains(name)) check_is_parameter(model->program(), name);
  weights.insert_or_assign(name, copy_tensor(bytes, dtype, std::move(dims)));
}

nb::str summary(Self self, bool as_json) {
  const Locked<Model> model = read_verified(self);
  name_values(model->program());
  return to_str(as_json ? summary_json(*model) : summary_text(*model));
}

}  // namespace

void bind_model(nb::module_& module) {
  module.def("load", load);
  module.def("load_bytes", load_bytes);
  module.def("restore", restore);
  module.def("configuration_beside",
             [](const fs::path& model) { return summary_json(Configuration::beside(model)); });
  module.def("convert", convert);

  handle_class<Model>(module, "Model")
      .def_prop_ro("program", [](Self self) { return self.to(self->program()); })
      .def_prop_ro("revision", [](Self self) { return self.owner()->revision(); })
      .def_prop_ro("program_path", [](Self self) { return self->origin().program_path; })
      .def_prop_ro("weights_path", [](Self self) { return self->origin().weights_path; })
      .def_prop_ro("notes", [](Self self) { return to_strs(self->origin().notes); })
      .def_prop_ro("is_from_archive", [](Self self) { return !self->origin().archive.empty(); })
      .def("state", state)
      .def("clone", clone_model)
      .def("save", save)
      .def("save_bytes", save_bytes)
      .def("view", view)
      .def("check", check)
      .def("diff", differences)
      .def("summary", summary)
      .def("inputs", ports<inputs_of>)
      .def("outputs", ports<outputs_of>)
      .def("weight_names", weight_names)
      .def("weight", weight)
      .def("set_weight", set_weight)
      .def("remove_weight", [](Self self, const std::string& name) {
        return self.edit()->program().weights().erase(name) > 0;
      });
}

}  // namespace pirkit::python
