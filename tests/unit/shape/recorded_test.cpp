// The rules against the shapes that real Paddle gave at run time; see tools/shapes.

#include <fstream>
#include <limits>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "ops/shape/clause.h"
#include "pirkit/ops/op_builder.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/text.h"
#include "unit/shape/evaluate.h"

namespace pirkit {
namespace {

std::vector<std::string> split(std::string text, std::string_view separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, text.find(separator)));
    text.erase(0, pieces.back().size() + separator.size());
  }
  return pieces;
}

/// A line of the fixture: "mode | input types | ops | results".
struct Recorded {
  Recorded(Context& context, const std::string& line) : program(context) {
    const std::vector<std::string> fields = split(line, " | ");
    mode = fields.at(0);
    results = split(fields.at(3), ", ");
    OpBuilder builder(program.body());
    for (const std::string& type : split(fields.at(1), " ")) {
      const std::string name = 'x' + std::to_string(inputs.size());
      inputs.push_back(builder.input(name, parse_type(context, type)));
      inputs.back()->set_name(context.identifier(name));
    }
    for (const std::string& op : split(fields.at(2), "; ")) {
      parse_op(builder, op);
    }
  }

  /// The tensors that the last op gives.
  std::vector<ValueShape> infer() const {
    const ShapeAnalysis analysis(program);
    for (const Fault& fault : analysis.faults()) {
      ADD_FAILURE() << fault.cause;
    }
    std::vector<ValueShape> tensors;
    for (const Value* result : program.body().last_op()->results()) {
      const ValueShape& shape = analysis.of(*result);
      if (shape.kind == ValueShape::Kind::Tensor) tensors.push_back(shape);
      tensors.insert(tensors.end(), shape.parts.begin(), shape.parts.end());
    }
    return tensors;
  }

  /// Makes every size of the inputs dynamic, and returns what they were, in the symbols' order.
  Ints free_sizes() {
    Ints sizes;
    for (Value* input : inputs) {
      sizes.insert(sizes.end(), input->dims().begin(), input->dims().end());
      input->set_type(program.context().tensor_type(input->dtype(), Ints(input->rank(), kDynamic)));
    }
    return sizes;
  }

  /// Compares each result that Paddle produced. Sizes that stay symbolic pass only if not `exact`.
  void check(const Ints& sizes, bool exact) const {
    const std::vector<ValueShape> inferred = infer();
    ASSERT_EQ(inferred.size(), results.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (results[i] == "-") continue;
      const Type actual = parse_type(program.context(), split(results[i], " ")[0]);
      bool agrees = inferred[i].dtype == actual.dtype() && inferred[i].rank() == actual.rank();
      for (std::size_t axis = 0; agrees && axis < actual.dims().size(); ++axis) {
        const Dim size = evaluate(inferred[i].dims[axis], sizes);
        agrees = size.is_known() ? size == actual.dims()[axis] : !exact;
      }
      EXPECT_TRUE(agrees) << "result " << i << " is inferred as " << to_string(inferred[i]);
      if (exact && mode == "values") check_elements(inferred[i], split(results[i], " "));
    }
  }

  static void check_elements(const ValueShape& inferred, const std::vector<std::string>& words) {
    std::vector<double> actual;
    for (const std::string& word : std::span(words).subspan(1)) {
      actual.push_back(std::stod(word));
    }
    ASSERT_TRUE(inferred.constant()) << to_string(inferred);
    EXPECT_EQ(inferred.constant()->to_doubles(), actual);
  }

  Program program;
  std::string mode;
  std::vector<Value*> inputs;
  std::vector<std::string> results;
};

void for_each_recorded(FunctionRef<void(Recorded&)> visit) {
  std::ifstream file(PIRKIT_SOURCE_DIR "/tests/unit/shape/recorded_shapes.txt");
  ASSERT_TRUE(file);
  Context context;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    SCOPED_TRACE(line);
    Recorded recorded(context, line);
    visit(recorded);
  }
}

TEST(RecordedShapes, FollowFromStaticInputs) {
  for_each_recorded([](Recorded& recorded) { recorded.check({}, recorded.mode != "loose"); });
}

TEST(RecordedShapes, FollowFromSymbolicInputs) {
  for_each_recorded([](Recorded& recorded) { recorded.check(recorded.free_sizes(), false); });
}

/// Changes the shapes of inputs and the integers in attributes at random.
class Garbler {
 public:
  void garble(Recorded& recorded) {
    Context& context = recorded.program.context();
    for (Value* input : recorded.inputs) {
      if (random_() % 4 != 0) continue;
      Ints dims = integers();
      std::ranges::replace_if(dims, [](std::int64_t size) { return size < 0; }, kDynamic);
      input->set_type(context.tensor_type(input->dtype(), dims));
    }
    for (Operation& op : recorded.program.body()) {
      for (const auto& [name, value] : op.attrs().to_vector()) {
        if (random_() % 5 != 0) continue;
        if (value.is_real()) op.set_attr(name, context.attribute(integer()));
        if (value.is<ArrayAttr>())
          op.set_attr(name, context.array_attribute<std::int64_t>(integers()));
      }
    }
  }

 private:
  std::int64_t integer() {
    using Limits = std::numeric_limits<std::int64_t>;
    if (random_() % 8 == 0) return random_() % 2 == 0 ? Limits::min() : Limits::max();
    return static_cast<std::int64_t>(random_() % 8) - 3;
  }

  Ints integers() {
    Ints values(random_() % 6);
    std::ranges::generate(values, [&] { return integer(); });
    return values;
  }

  std::mt19937 random_;
};

TEST(RecordedShapes, WhenGarbledGiveFaultsOrPossibleShapes) {
  Garbler garbler;
  for (int round = 0; round < 5; ++round) {
    for_each_recorded([&](Recorded& recorded) {
      garbler.garble(recorded);
      const ShapeAnalysis analysis(recorded.program);
      for (const Value* result : recorded.program.body().last_op()->results()) {
        for (const Dim& dim : analysis.of(*result).dims) {
          EXPECT_GE(dim.constant().value_or(0), 0);
        }
      }
    });
  }
}

TEST(RecordedShapes, CoverEveryOpWithARule) {
  // These have nothing to compute, or no kernel for the CPU.
  std::set<std::string> covered = {"builtin.parameter",
                                   "pd_op.feed",
                                   "pd_op.fetch",
                                   "pd_op.ones_like",
                                   "pd_op.zeros_like",
                                   "pd_op.memcpy_h2d",
                                   "pd_op.memory_efficient_attention",
                                   "pd_op.sync_batch_norm_",
                                   "pd_op.rms_norm",
                                   "pd_op.max_with_index",
                                   "pd_op.min_with_index",
                                   "pd_op.depthwise_conv2d_bias",
                                   "pd_op.depthwise_conv3d_bias"};
  for_each_recorded([&](Recorded& recorded) {
    for (const Operation& op : recorded.program.body()) {
      covered.emplace(op.name().str());
    }
  });
  Context context;
  for (const OpDef* def : OpRegistry::of(context).all()) {
    const std::string name(def->name.str());
    // Paddle has no ops of other dialects to record. The fixtures meet them.
    const bool is_paddles = name.starts_with("pd_op.") || name.starts_with("builtin.");
    EXPECT_TRUE(!def->find_clause("shape") || !is_paddles || covered.contains(name))
        << name << " has no case";
  }
}

}  // namespace
}  // namespace pirkit
