#include "bindings.h"
#include "command_line.h"
#include "support/text.h"
#include "tensors.h"

namespace pirkit::python {
namespace {

const char* exception_name(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Io: return "FileError";
    case ErrorKind::Format: return "FormatError";
    case ErrorKind::Invalid: return "InvalidProgramError";
    case ErrorKind::Unconvertible: return "UnconvertibleError";
    case ErrorKind::Usage: return "UsageError";
    case ErrorKind::Internal: return "InternalError";
  }
  return "Error";
}

template <class... Arguments>
void raise(const char* name, const Arguments&... arguments) {
  const nb::object type = nb::module_::import_("pirkit.errors").attr(name);
  PyErr_SetObject(type.ptr(), type(to_str(printable_lines(arguments))...).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    raise(exception_name(error.kind()), error.cause(), error.place(), error.file());
  } catch (const Erased& erased) {
    raise("ErasedError", erased.what());
  }
}

int run_command_line(const std::vector<nb::bytes>& arguments) {
  std::vector<std::string> words;
  for (const nb::bytes& argument : arguments) {
    words.emplace_back(argument.c_str(), argument.size());
  }
  return cli::run_command_line(std::move(words), read_checkpoint);
}

}  // namespace
}  // namespace pirkit::python

NB_MODULE(_core, module) {
  using namespace pirkit::python;
  nb::set_leak_warnings(false);  // A daemon thread may hold a model until the very end.
  nb::register_exception_translator(translate);
  module.attr("__version__") = pirkit::version();
  module.def("run_command_line", run_command_line);
  bind_constants(module);
  bind_ir(module);
  bind_builder(module);
  bind_options(module);
  bind_model(module);
}
