#pragma once

// python/pirkit/_core.pyi declares and documents all that is bound here.

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "handle.h"

namespace pirkit::python {

void bind_constants(nb::module_& module);
void bind_ir(nb::module_& module);
void bind_builder(nb::module_& module);
void bind_options(nb::module_& module);
void bind_model(nb::module_& module);

/// Bytes that are not UTF-8 are replaced, since a model's names may hold any.
nb::str to_str(std::string_view text);

/// Throws if putting `op` into `block` would nest regions past the limit.
void check_nesting(const Operation& op, const Block& block);

}  // namespace pirkit::python
