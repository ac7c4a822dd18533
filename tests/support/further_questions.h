#pragma once

#include <filesystem>

namespace headroom::test {

/// Runs one of the commands that a user would try next on a trace, chosen by `choice`, and writes its answer in each
/// form. It may refuse. Whatever else it throws is a fault.
void askFurther(const std::filesystem::path& input, std::size_t choice);

} // namespace headroom::test
