// Reverse-mode differentiation of a program. docs/guides/gradients.md describes it.
#pragma once

#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// Adds ops at the end of the program that compute the gradient of the sum of all elements of `of`,
/// with respect to each of `with_respect_to`, and returns those gradients. If `weights` are given,
/// one for each of `of` and in its shape, each element counts by its weight.
///
/// All the values are float tensors of the top block. The program is made functional first, and
/// the loops on the way are built anew. Throws, with the path to it, if an op has no gradient; the
/// program then still computes what it did.
std::vector<Value*> grad(Program& program, ValueRange of, ValueRange with_respect_to,
                         ValueRange weights = {});

}  // namespace pirkit
