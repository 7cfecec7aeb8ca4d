#include "ir/edit_checks.h"

#include "pirkit/ir/walk.h"
#include "pirkit/support/limits.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {

void check_index(std::size_t index, std::size_t size, std::string_view noun) {
  if (index >= size) fail_invalid("there is no {} {} among {}", noun, index, count_of(size, noun));
}

void check_attribute_count(std::size_t count) {
  if (count > limits::kAttributes) {
    fail_format("an op's attributes are past the limit of {}", limits::kAttributes);
  }
}

void check_usable(const Value* value, const Program& program) {
  if (!value) return;
  if (value->is_erased()) fail_invalid("an erased value cannot be used");
  if (&value->program() != &program) fail_invalid("a value of another program cannot be used");
}

void check_no_use_remains(Operation& op, FunctionRef<bool(const Operation&)> goes_too) {
  const auto check = [&](ValueRange values) {
    for (const Value* value : values) {
      for (const Use& use : value->uses()) {
        if (goes_too(use.user())) continue;
        fail_invalid("cannot erase {}: it is still used by {}", describe(op), describe(use.user()));
      }
    }
  };
  walk(op, [&](const Operation& inner) {
    check(inner.results());
    for (const Region* region : inner.regions()) {
      for (const Block* block : region->blocks()) {
        check(block->arguments());
        check(block->keyword_arguments());
      }
    }
  });
}

}  // namespace pirkit
