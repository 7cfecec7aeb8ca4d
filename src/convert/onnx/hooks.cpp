#include "convert/onnx/hooks.h"

#include <array>

#include "convert/onnx/rules.h"

namespace pirkit::onnx {

Lowering* accept_hook(Lexer& lexer) {
  const std::array families = {
      activations_lowerings(),  arithmetic_lowerings(),     arrays_lowerings(),
      boxes_lowerings(),        complex_lowerings(),        control_flow_lowerings(),
      convolution_lowerings(),  counting_lowerings(),       creation_lowerings(),
      decoding_lowerings(),     deformable_lowerings(),     diagonals_lowerings(),
      fourier_lowerings(),      indexing_lowerings(),       interpolation_lowerings(),
      layers_lowerings(),       linear_algebra_lowerings(), losses_lowerings(),
      manipulation_lowerings(), normalization_lowerings(),  pooling_lowerings(),
      proposals_lowerings(),    quantization_lowerings(),   random_lowerings(),
      recurrent_lowerings(),    reductions_lowerings(),     regions_lowerings(),
      resampling_lowerings(),   reshaping_lowerings(),      scans_lowerings(),
      scatter_lowerings(),      sequences_lowerings(),      slicing_lowerings(),
      solvers_lowerings(),      sorting_lowerings(),        structure_lowerings(),
      suppression_lowerings(),
  };
  for (const HookTable<Lowering> family : families) {
    for (const Hook<Lowering>& hook : family) {
      if (lexer.accept(hook.name)) return hook.function;
    }
  }
  return nullptr;
}

}  // namespace pirkit::onnx
