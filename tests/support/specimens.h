#pragma once

#include <filesystem>
#include <random>
#include <span>
#include <string>
#include <string_view>

namespace headroom::test {

/// A small, sound input of one kind, for a test or a fuzzer to damage.
struct Specimen {
    std::string_view kind;
    /// From the root of the source. The rest of `folder`, if there is one, stays whole.
    std::string_view file;
    /// Reads the input and answers from it. A std::logic_error names an answer that cannot be right.
    void (*use)(const std::filesystem::path& input);
    std::string_view folder;
    /// Repairs a checksum, which would otherwise keep all damage from the reader behind it.
    std::string (*mend)(std::string content) = nullptr;
};

std::span<const Specimen> specimens();

/// With one cut, gap, repeat, stretch of zeros, wrong byte or extreme number. `content` must not be empty.
std::string damaged(std::string content, std::mt19937& random);

/// A project file's bytes, whose last ones are made the checksum of the rest.
std::string withNewChecksum(std::string project);

/// A copy of a specimen, whose file gets other contents.
class SpecimenCopy {
public:
    /// `place` is an empty folder.
    SpecimenCopy(const Specimen& specimen, const std::filesystem::path& place);

    const std::string& soundContent() const { return sound_; }
    /// The message that refuses this content, or nothing if it is answered. Whatever this throws is a fault.
    std::string refusalOf(std::string_view content) const;

private:
    void (*use_)(const std::filesystem::path&);
    std::string (*mend_)(std::string);
    std::filesystem::path input_;
    std::filesystem::path file_;
    std::string sound_;
};

} // namespace headroom::test
