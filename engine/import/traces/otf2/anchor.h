#pragma once

#include <filesystem>

namespace headroom::otf2 {

/// Throws an InputError for an anchor file that libotf2 would give up on halfway. It would leave the file open, and
/// take memory for as many properties as the file announces.
void requireSoundAnchor(const std::filesystem::path& anchor);

} // namespace headroom::otf2
