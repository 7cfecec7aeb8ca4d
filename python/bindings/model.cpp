// Whole models. pirkit/model.py gives these their public form.

#include <filesystem>

#include "bindings.h"
#include "pirkit/diff.h"
#include "pirkit/model/summary.h"
#include "pirkit/model/view.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/verify.h"
#include "pirkit/text.h"
#include "tensors.h"

namespace pirkit::python {
namespace {

namespace fs = std::filesystem;
using Self = const ModelHandle&;
using NamePairs = std::vector<std::pair<std::string, std::string>>;

template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release release;
  return work();
}

ModelHandle own(Model model, const Owner* sibling = nullptr) {
  auto owner = std::make_shared<Owner>(std::move(model), sibling);
  return {owner, owner->model()};
}

nb::bytes to_bytes(const std::string& text) {
  return nb::bytes(text.data(), text.size());
}

// Options.

void bind_options(nb::module_& module) {
  nb::class_<LoadOptions>(module, "LoadOptions")
      .def(nb::init<std::optional<fs::path>, bool, std::vector<fs::path>>(), nb::arg().none(),
           nb::arg(), nb::arg());

  const auto set_target = [](SaveOptions& self, std::string_view name) {
    self.target = target_from_name(name);
  };
  const auto set_format = [](SaveOptions& self, const std::string& extension) {
    self.format = format_for_path("model." + extension);
  };
  const auto set_surgery =
      [](SaveOptions& self, std::vector<std::string> inputs, std::vector<std::string> outputs,
         const std::vector<std::pair<std::string, std::vector<std::string>>>& shapes,
         NamePairs renames) {
        self.surgery = {.inputs = std::move(inputs),
                        .outputs = std::move(outputs),
                        .renames = std::move(renames)};
        for (const auto& [input, dims] : shapes) {
          self.surgery.shapes.push_back({input, dims});
        }
      };
  nb::class_<SaveOptions>(module, "SaveOptions")
      .def(nb::init<>())
      .def("set_target", set_target)
      .def("set_format", set_format)
      .def("set_surgery", set_surgery)
      .def_rw("optimize", &SaveOptions::optimize, nb::arg().none())
      .def_rw("passes", &SaveOptions::passes)
      .def_rw("program_only", &SaveOptions::program_only)
      .def_rw("readable", &SaveOptions::readable)
      .def_rw("opset", &SaveOptions::opset, nb::arg().none())
      .def_rw("raise_opset", &SaveOptions::raise_opset)
      .def_rw("fp16", &SaveOptions::fp16)
      .def_rw("metadata", &SaveOptions::metadata);
}

// In and out.

ModelHandle load(const fs::path& source, const LoadOptions& options) {
  return own(without_gil([&] { return Model::load(source, options); }));
}

ModelHandle load_bytes(const nb::bytes& program, const std::optional<nb::bytes>& weights,
                       const LoadOptions& options) {
  const std::string_view text(program.c_str(), program.size());
  std::optional<std::string> data;
  if (weights) data.emplace(weights->c_str(), weights->size());
  return own(without_gil([&] { return Model::from_bytes(text, std::move(data), options); }));
}

std::vector<fs::path> convert(const fs::path& source, const fs::path& destination,
                              const LoadOptions& load_options, const SaveOptions& save_options) {
  return without_gil(
      [&] { return Model::load(source, load_options).save(destination, save_options).files; });
}

std::vector<fs::path> save(Self self, const fs::path& destination, const SaveOptions& options) {
  const Locked<Model> model = self.read();
  return without_gil([&] { return model->save(destination, options).files; });
}

nb::tuple save_bytes(Self self, const SaveOptions& options) {
  const Locked<Model> model = self.read();
  const Format format = options.format.value_or(Format::PirJson);
  const SavedBytes saved = without_gil([&] { return model->to_bytes(format, options); });
  return nb::make_tuple(to_bytes(saved.program), to_bytes(saved.weights));
}

void view(Self self, const fs::path& path) {
  const Locked<Model> model = self.read();
  verify(model->program());
  without_gil([&] { save_picture(*model, path); });
}

void check(Self self, const SaveOptions& options) {
  const Locked<Model> model = self.read();
  without_gil([&] { model->check(options); });
}

ModelHandle clone_model(Self self) {
  return own(self->clone(), self.owner().get());
}

/// Through the text form, since each loaded model has a context of its own.
std::unique_ptr<Program> copy_into(Context& context, Self from) {
  const Locked<Model> model = from.read();
  verify(model->program());
  std::unique_ptr<Program> copy = parse_program(context, to_text(model->program()));
  copy->weights() = model->program().weights();
  return copy;
}

std::vector<nb::str> differences(Self before, Self after) {
  Context context;
  const std::unique_ptr<Program> first = copy_into(context, before);
  const std::unique_ptr<Program> second = copy_into(context, after);
  std::vector<nb::str> lines;
  for (const Difference& difference : diff(*first, *second)) {
    lines.push_back(to_str(difference.description));
  }
  return lines;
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

void set_weight(Self self, const std::string& name, const RawBytes& bytes, std::string_view dtype,
                Ints dims) {
  self.edit()->program().weights().insert_or_assign(name,
                                                    copy_tensor(bytes, dtype, std::move(dims)));
}

nb::str summary(Self self, bool as_json) {
  const Locked<Model> model = self.read();
  verify(model->program());
  name_values(model->program());
  return to_str(as_json ? summary_json(*model) : summary_text(*model));
}

}  // namespace

void bind_model(nb::module_& module) {
  bind_options(module);
  module.def("load", load);
  module.def("load_bytes", load_bytes, nb::arg(), nb::arg().none(), nb::arg());
  module.def("convert", convert);

  handle_class<Model>(module, "Model")
      .def_prop_ro("program", [](Self self) { return self.to(self->program()); })
      .def_prop_ro("revision", [](Self self) { return self.owner()->revision(); })
      .def_prop_ro("program_path", [](Self self) { return self->origin().program_path; })
      .def_prop_ro("weights_path", [](Self self) { return self->origin().weights_path; })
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
