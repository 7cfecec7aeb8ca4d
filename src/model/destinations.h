#pragma once

// The three places that a model is written to: files, memory, and nowhere.

#include "model/routes.h"
#include "pirkit/model/model.h"
#include "support/output_set.h"

namespace pirkit {

using TensorList = std::vector<const Tensor*>;

void write_weights(const TensorList& tensors, Sink& sink);

class FileDestination final : public Destination {
 public:
  FileDestination(std::filesystem::path path, const SaveOptions& options)
      : files_(std::move(path), options.on_progress) {}

  Sink& program() override { return files_.file(files_.main_path()); }
  Sink& external_data() override;
  std::string external_data_name() const override;

  /// Puts `tensors` in STEM.pdiparams. If another program uses that file, it is left alone where it
  /// holds these tensors already, and otherwise `commit` refuses. They must live until then.
  void put_weights(const TensorList& tensors, const Origin& origin);
  bool has_weights_file() const;
  /// For a program that is written without the weights that it names. The save is refused unless it
  /// fits the STEM.pdiparams that is there, with which it would be loaded.
  void leave_weights(const Program& program, const std::vector<std::string>& names) const;

  std::vector<std::filesystem::path> commit() { return files_.commit(check_shared_weights_); }

 private:
  std::optional<std::filesystem::path> other_user_of_weights(const Origin& origin) const;

  OutputSet files_;
  std::function<void()> check_shared_weights_;
};

class MemoryDestination final : public Destination {
 public:
  explicit MemoryDestination(std::string& program) : program_(program) {}

  Sink& program() override { return program_; }
  Sink& external_data() override;
  std::string external_data_name() const override { return {}; }

 private:
  StringSink program_;
};

class NullDestination final : public Destination, private Sink {
 public:
  Sink& program() override { return *this; }
  Sink& external_data() override { return *this; }
  std::string external_data_name() const override { return "data"; }
  bool discards() const override { return true; }

 private:
  void write(Bytes /*bytes*/) override {}
};

}  // namespace pirkit
