#pragma once

// Tar files, gzipped tar files and zip files. They are read in memory, and never unpacked to disk.

#include <filesystem>
#include <map>

#include "support/mapped_file.h"

namespace pirkit {

/// The regular files of an archive, by their paths inside it. A link stands for the member that it
/// leads to. Links and names that lead out of the archive are left out.
using Members = std::map<std::filesystem::path, std::shared_ptr<const InputBytes>>;

/// Whether `bytes` start as an archive that `read_archive` takes.
bool is_archive(std::string_view bytes);

/// A member that is not compressed points into `input`.
Members read_archive(std::shared_ptr<const InputBytes> input);

}  // namespace pirkit
