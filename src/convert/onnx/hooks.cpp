#include "convert/onnx/hooks.h"

#include <array>

#include "convert/onnx/rules.h"

namespace pirkit::onnx {

Lowering* accept_hook(Lexer& lexer) {
  const std::array families = {
      structure_lowerings(),    arithmetic_lowerings(),  activations_lowerings(),
      convolution_lowerings(),  pooling_lowerings(),     normalization_lowerings(),
      resampling_lowerings(),   layers_lowerings(),      creation_lowerings(),
      manipulation_lowerings(), indexing_lowerings(),    scatter_lowerings(),
      reductions_lowerings(),   sorting_lowerings(),     linear_algebra_lowerings(),
      complex_lowerings(),      fourier_lowerings(),     random_lowerings(),
      boxes_lowerings(),        suppression_lowerings(), proposals_lowerings(),
      regions_lowerings(),      deformable_lowerings(),  recurrent_lowerings(),
      sequences_lowerings(),    decoding_lowerings(),    quantization_lowerings(),
      control_flow_lowerings(), arrays_lowerings(),
  };
  for (const HookTable<Lowering> family : families) {
    for (const Hook<Lowering>& hook : family) {
      if (lexer.accept(hook.name)) return hook.function;
    }
  }
  return nullptr;
}

}  // namespace pirkit::onnx
