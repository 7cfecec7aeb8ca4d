#include <gtest/gtest.h>

#include "convert/onnx/rules.h"

namespace pirkit::onnx {
namespace {

TEST(OnnxRecords, EveryClauseParses) {
  Context context;
  EXPECT_NO_THROW(check_records(context));
}

}  // namespace
}  // namespace pirkit::onnx
