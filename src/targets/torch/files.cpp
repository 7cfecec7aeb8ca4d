#include "targets/torch/files.h"

#include <algorithm>
#include <cstring>

#include "formats/python/seal.h"
#include "formats/safetensors/safetensors.h"
#include "pirkit/ops/interface.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/torch/classes.h"
#include "targets/torch/literals.h"

namespace pirkit::torch {
namespace {

/// What the file defines, imports, or takes from Python. The names of the helpers are reserved too.
constexpr std::string_view kGlobalNames =
    "F INPUTS INPUT_TYPES Model OUTPUTS Path ValueError abs bool enumerate float int isinstance l "
    "len list load load_file max min nn range self slice sum super torch tuple zip";

constexpr std::string_view kLoader = R"(

def load():
    """Returns the model in eval mode, with the weights from beside this file."""
    model = Model()
    model.load_state_dict(load_file(Path(__file__).with_suffix(".safetensors")))
    return model.eval()
)";

/// The text of each function in helpers.py, by its name.
std::map<std::string_view, std::string_view> helper_functions() {
  constexpr std::string_view kStart = "\n\ndef ";
  std::map<std::string_view, std::string_view> functions;
  const std::string_view text = helpers_source();
  for (std::size_t start = text.find(strformat("\n{}", kStart)); start != std::string_view::npos;) {
    const std::size_t end = text.find(strformat("\n{}", kStart), start + 1);
    const std::string_view function = text.substr(start + 1, end - start);
    functions[function.substr(kStart.size(), function.find('(') - kStart.size())] = function;
    start = end;
  }
  return functions;
}

std::string names_line(std::string_view constant, const std::vector<Port>& ports) {
  std::vector<Code> names;
  for (const Port& port : ports) {
    names.push_back(python::string_literal(port.name));
  }
  return python::wrapped(strformat("{} = {}", constant, tuple_of(names)));
}

std::string input_types_line(const Program& program) {
  std::vector<Code> types;
  for (const Port& input : inputs_of(program)) {
    types.push_back(tuple_of({python::string_literal(long_name(input.value->dtype())),
                              tuple_of(literals_of(input.value->dims()))}));
  }
  return "# The dtype and the shape of each input. A size of -1 may be any.\n" +
         python::wrapped("INPUT_TYPES = " + tuple_of(types));
}

std::string whole_source(const Program& program, const std::string& classes) {
  std::string code;
  for (const auto& [name, function] : helper_functions()) {
    if (python::mentions(classes, strformat("{}(", name))) code += function;
  }
  code += classes;
  std::string source =
      "\"\"\"A Paddle model in PyTorch. `load()` returns it.\"\"\"\n\nfrom pathlib import Path\n\n";
  if (python::mentions(code, "torch.")) source += "import torch\n";
  if (python::mentions(code, "F.")) source += "import torch.nn.functional as F\n";
  source += "from safetensors.torch import load_file\nfrom torch import nn\n\n";
  source += names_line("INPUTS", inputs_of(program)) + names_line("OUTPUTS", outputs_of(program));
  source += input_types_line(program);
  return python::sealed(strformat("{}{}{}", source, code, kLoader));
}

/// Puts the columns from `first` on into `strip`, each as a row.
template <std::size_t kElementSize>
void copy_columns(const Tensor& matrix, std::size_t first, std::span<std::byte> strip) {
  const std::byte* source = matrix.bytes().data();
  const auto rows = static_cast<std::size_t>(matrix.dims()[0]);
  const auto columns = static_cast<std::size_t>(matrix.dims()[1]);
  const std::size_t count = strip.size() / kElementSize / rows;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(&strip[(i * rows + row) * kElementSize],
                  source + (row * columns + first + i) * kElementSize, kElementSize);
    }
  }
}

/// The transpose is computed a few rows at a time, as it is written to the file.
Tensor transposed(const Tensor& matrix) {
  const auto produce = [matrix](FunctionRef<void(Bytes)> consume) {
    // The rows of a strip may all map to one set of the CPU cache, which often holds 8 lines.
    constexpr std::size_t kRowsAtOnce = 8;
    const std::size_t size = size_of(matrix.dtype());
    const auto copy = size == 2 ? copy_columns<2> : size == 4 ? copy_columns<4> : copy_columns<8>;
    const auto columns = static_cast<std::size_t>(matrix.dims()[1]);
    std::vector<std::byte> strip;
    for (std::size_t first = 0; first < columns && matrix.size() > 0; first += kRowsAtOnce) {
      strip.resize(std::min(kRowsAtOnce, columns - first) * matrix.byte_size() / columns);
      copy(matrix, first, strip);
      consume(strip);
    }
  };
  return Tensor::computed(matrix.dtype(), {matrix.dims()[1], matrix.dims()[0]}, produce);
}

Tensor tensor_of(const Entry& entry, const Program& program) {
  if (entry.constant) return *entry.constant;
  const auto found = program.weights().find(entry.parameter);
  if (found == program.weights().end())
    fail_invalid("parameter {} has no weight; give --weights", quote(entry.parameter));
  return entry.is_transposed ? transposed(found->second) : found->second.reshaped(entry.dims);
}

void write_state(const Classes& classes, const Program& program, Sink& sink) {
  Weights state;
  Metadata metadata = {{std::string(kOwnerKey), "model"}, {"format", "pt"}};
  for (const auto& [path, member] : classes.members) {
    if (!member->value_name.empty()) metadata.emplace_back("value:" + path, member->value_name);
    for (const Entry& entry : member->entries) {
      const std::string key = entry.attribute.empty() ? path : path + '.' + entry.attribute;
      state.emplace(key, tensor_of(entry, program));
      if (!entry.constant) metadata.emplace_back("parameter:" + key, entry.parameter);
    }
  }
  write_safetensors(state, sink, metadata);
}

}  // namespace

void write_files(Script script, const Program& program, Sink& source, Sink& weights) {
  const auto name_of = [](const auto& function) { return function.first; };
  const std::string globals =
      strformat("{} {}", kGlobalNames, join(helper_functions(), " ", name_of));
  python::Names local_names(globals);
  std::vector<std::string> inputs;
  for (const Port& input : inputs_of(program)) {
    inputs.push_back(local_names.claim(python::snake_case(input.name, "x")));
  }
  python::Names class_names(globals);
  const Classes classes = write_classes(script, cut_into_modules(script, inputs), class_names);
  source.write(whole_source(program, classes.source));
  write_state(classes, program, weights);
}

}  // namespace pirkit::torch
