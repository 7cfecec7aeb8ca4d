#include "targets/onnx/dim_names.h"

#include "support/format.h"

namespace pirkit::onnx {

std::vector<OnnxPort> DimNamer::name(const std::vector<Port>& sources,
                                     const std::vector<Port>& lowered) {
  std::vector<OnnxPort> ports;
  for (std::size_t i = 0; i < lowered.size(); ++i) {
    OnnxPort& port = ports.emplace_back(OnnxPort{lowered[i].value, {}});
    Dims dims = shapes_.of(*sources.at(i).value).dims;
    if (std::ssize(dims) != port.value->rank()) dims = Dims(port.value->rank());
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      port.dim_names.push_back(name_of(dims[axis], sources[i], axis));
    }
  }
  return ports;
}

std::string DimNamer::name_of(const Dim& dim, const Port& port, std::size_t axis) {
  std::string own = strformat("{}_dim{}", port.name, axis);
  if (!dim.polynomial()) return own;
  const bool is_given = dim.is_named() && !port.op->is("pd_op.fetch");
  // A given name may read like the spelling of a symbol that has none.
  const std::string key = strformat("{}{}", dim.is_named() ? "" : "#", to_string(dim));
  return names_.try_emplace(key, is_given ? to_string(dim) : own).first->second;
}

}  // namespace pirkit::onnx
