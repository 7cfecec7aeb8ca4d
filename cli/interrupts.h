#pragma once

// While files are being written, Ctrl-C and its kin wait for a point where the temporary files
// can be removed. Before that they end the process at once.

namespace pirkit::cli {

/// Defers signals from the first call on. Throws if one has come since.
void stop_if_interrupted();

/// Ends the process as the deferred signal would have, if there was one.
void raise_deferred_signal();

}  // namespace pirkit::cli
