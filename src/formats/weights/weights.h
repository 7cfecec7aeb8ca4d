#pragma once

// Paddle's weights stream: tensor records back to back, with no names and no header.

#include <memory>
#include <span>

#include "pirkit/ir/tensor.h"
#include "pirkit/support/sink.h"
#include "support/mapped_file.h"

namespace pirkit {

/// Reads one record after another. The tensors point into the input and keep it alive.
class WeightsReader {
 public:
  explicit WeightsReader(std::shared_ptr<const InputBytes> input);

  bool at_end() const { return rest_.empty(); }
  std::size_t offset() const { return input_->bytes().size() - rest_.size(); }

  Tensor next();

 private:
  Bytes take(std::uint64_t count, std::string_view what);
  template <class Integer>
  Integer take_integer(std::string_view what);
  void take_version();
  std::vector<Ints> take_lod();
  void release_pages_read();

  std::shared_ptr<const InputBytes> input_;
  Bytes rest_;
  std::size_t released_ = 0;
};

void write_weight(const Tensor& tensor, Sink& sink);
void write_weights(std::span<const Tensor* const> tensors, Sink& sink);

}  // namespace pirkit
