#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// Changes to what a program takes and gives. Names are those of `name_values`.
struct Surgery {
  struct InputShape {
    std::string input;
    std::vector<std::string> dims;  ///< Each a size, "-1", or a name for a dynamic size.
  };

  /// An input of shape [N, C, H, W] that is to take an image, and compute
  /// `(x * scale - mean) / std` from it.
  struct Image {
    std::string input;
    bool channels_last = true;
    DType dtype = DType::U8;
    bool swaps_red_and_blue = false;  ///< Before the arithmetic.
    double scale = 1;
    /// One for all channels, or one for each.
    std::vector<double> mean = {0};
    std::vector<double> std = {1};

    /// From the value of `--image`.
    static Image parse(std::string_view text);
  };

  std::vector<std::string> inputs;  ///< If any are given, these are all the inputs.
  std::vector<std::string> outputs;
  std::vector<InputShape> shapes;
  std::vector<std::pair<std::string, std::string>> renames;  ///< Old name, new name.
  std::vector<Image> images;

  /// Adds as outputs the gradients of the sum of these values.
  std::vector<std::string> grad;
  std::vector<std::string> with_respect_to;  ///< By default, every float input.
  /// Adds an input for each of `grad`, which says how much each of its elements counts.
  bool takes_grad_weights = false;

  bool empty() const {
    return inputs.empty() && outputs.empty() && shapes.empty() && renames.empty() &&
           images.empty() && grad.empty() && with_respect_to.empty() && !takes_grad_weights;
  }
};

/// Cuts, then sets shapes, then makes inputs take images, then adds gradients, then renames.
void apply_surgery(Program& program, const Surgery& surgery);

/// A non-maximum suppression, and the tensors that it reads: where most detectors are cut.
struct NmsInputs {
  Operation* op;
  std::vector<Value*> values;
};

std::vector<NmsInputs> nms_inputs(const Program& program);

/// The outputs of the largest part of the program that needs none of `ops`, as `Surgery::outputs`
/// takes them. Only a value with a name can be one. Nothing if no such part computes anything from
/// the inputs.
std::optional<std::vector<std::string>> cut_avoiding(const Program& program,
                                                     ListRef<const Operation*> ops);

}  // namespace pirkit
