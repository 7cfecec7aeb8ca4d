// The last steps, from a program of nodes to one that can be written.
#pragma once

#include "pirkit/rewrite/legalize.h"
#include "targets/onnx/graph.h"

namespace pirkit::onnx {

/// A region gives out only what its own nodes make, each once, and under its true rank.
void give_regions_own_results(Program& program, Graph& graph);

/// Turns the literals into weights, equal small ones into one, and moves all weights to the top
/// graph, where every region sees them.
void make_initializers(Program& program);

/// Removes unused nodes, and merges equal ones.
void sweep(Program& program);

/// Gives every value and node a name of its own, after the Paddle op that it came from.
void name_everything(Program& program, const Legalizer& legalizer);

}  // namespace pirkit::onnx
