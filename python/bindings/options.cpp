// The options of loading and saving. pirkit/options.py fills them from keyword arguments.

#include <algorithm>
#include <array>

#include "bindings.h"
#include "support/format.h"
#include "support/text.h"
#include "tensors.h"

namespace pirkit::python {
namespace {

using Names = std::vector<std::string>;

void set_format(SaveOptions& self, std::string_view name) {
  constexpr std::array kFormats = {Format::PirJson, Format::ProgramDesc, Format::Onnx,
                                   Format::Text,    Format::Safetensors, Format::PyTorch};
  const auto name_of = [](Format format) { return format_extension(format).substr(1); };
  const auto found = std::ranges::find(kFormats, name, name_of);
  if (found == kFormats.end()) {
    fail(ErrorKind::Usage, "there is no format {}; the formats are {}", quote(name),
         join(kFormats, ", ", name_of));
  }
  self.format = *found;
}

void set_target(SaveOptions& self, std::string_view name) {
  self.target = name;
}

void set_shapes(SaveOptions& self, const std::vector<std::pair<std::string, Names>>& shapes) {
  for (const auto& [input, dims] : shapes) {
    self.surgery.shapes.push_back({input, dims});
  }
}

void set_inputs(SaveOptions& self, Names names) {
  self.surgery.inputs = std::move(names);
}

void set_outputs(SaveOptions& self, Names names) {
  self.surgery.outputs = std::move(names);
}

void set_renames(SaveOptions& self, std::vector<std::pair<std::string, std::string>> renames) {
  self.surgery.renames = std::move(renames);
}

void set_images(SaveOptions& self, const Names& images) {
  for (const std::string& image : images) {
    self.surgery.images.push_back(Surgery::Image::parse(image));
  }
}

void set_grad(SaveOptions& self, Names names) {
  self.surgery.grad = std::move(names);
}

void set_with_respect_to(SaveOptions& self, Names names) {
  self.surgery.with_respect_to = std::move(names);
}

void set_grad_weights(SaveOptions& self, bool takes_weights) {
  self.surgery.takes_grad_weights = takes_weights;
}

void make_load_options(LoadOptions* self, std::optional<std::filesystem::path> weights,
                       const std::optional<nb::bytes>& weights_bytes, bool program_only,
                       std::vector<std::filesystem::path> records, bool mapped) {
  new (self) LoadOptions{.weights = std::move(weights),
                         .program_only = program_only,
                         .records = std::move(records),
                         .mapped = mapped,
                         .read_checkpoint = read_checkpoint};
  if (weights_bytes) self->weights_bytes.emplace(weights_bytes->c_str(), weights_bytes->size());
}

}  // namespace

void bind_options(nb::module_& module) {
  nb::class_<LoadOptions>(module, "LoadOptions")
      .def("__init__", make_load_options, nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(),
           nb::arg());

  // Those that are converted on the way in cannot be read back.
  nb::class_<SaveOptions>(module, "SaveOptions")
      .def(nb::init<>())
      .def_prop_rw("format", nullptr, set_format)
      .def_prop_rw("target", nullptr, set_target)
      .def_prop_rw("shapes", nullptr, set_shapes)
      .def_prop_rw("inputs", nullptr, set_inputs)
      .def_prop_rw("outputs", nullptr, set_outputs)
      .def_prop_rw("rename", nullptr, set_renames)
      .def_prop_rw("images", nullptr, set_images)
      .def_prop_rw("grad", nullptr, set_grad)
      .def_prop_rw("wrt", nullptr, set_with_respect_to)
      .def_prop_rw("grad_weights", nullptr, set_grad_weights)
      .def_rw("optimize", &SaveOptions::optimize)
      .def_rw("passes", &SaveOptions::passes)
      .def_rw("program_only", &SaveOptions::program_only)
      .def_rw("readable", &SaveOptions::readable)
      .def_rw("workarounds", &SaveOptions::workarounds)
      .def_rw("int8", &SaveOptions::int8)
      .def_rw("force", &SaveOptions::force)
      .def_rw("narrow", &SaveOptions::narrow)
      .def_rw("opset", &SaveOptions::opset)
      .def_rw("raise_opset", &SaveOptions::raise_opset)
      .def_rw("fp16", &SaveOptions::fp16)
      .def_rw("metadata", &SaveOptions::metadata);
}

}  // namespace pirkit::python
