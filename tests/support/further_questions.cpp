#include "tests/support/further_questions.h"

#include "engine/analyses/registry.h"
#include "engine/analyses/runner.h"
#include "engine/output/writers.h"

#include <sstream>

namespace headroom::test {
namespace {

struct FurtherQuestion {
    std::string_view command;
    Settings given;
};

const std::vector<FurtherQuestion>& furtherQuestions() {
    static const std::vector<FurtherQuestion> kAll{
        {"info"},
        {"predict", {{{"by-rank", {"1"}}, {"set", {"network.topology=fat-tree", "node.ranks=2"}}}}},
        {"predict", {{{"ranks", {"12"}}}}},
        {"predict", {{{"ranks", {"8"}}, {"scaling", {"weak"}}, {"machine", {"infiniband-hdr"}}}}},
        {"predict", {{{"balance", {"*"}}}}},
        {"predict", {{{"overlap", {"*=50%"}}}}},
        {"predict", {{{"merge-messages", {"*"}}}}},
        {"predict", {{{"remove-barrier", {"*"}}}}},
        {"predict", {{{"graphs", {"*"}}}}},
        {"predict", {{{"fuse", {"*"}}, {"precision", {"*=fp8"}}}}},
        {"predict", {{{"base-machine", {"a100"}}, {"machine", {"h100"}}}}},
        {"profile"},
        {"devices"},
        {"roofline"},
        {"offload"},
        {"collectives"},
        {"tune"},
        {"network"},
        {"scale", {{{"ranks", {"4,16"}}}}},
        {"sweep", {{{"vary", {"network.latency=0.5x:2x:3"}}, {"fast", {"1"}}}}},
    };
    return kAll;
}

} // namespace

void askFurther(const std::filesystem::path& input, std::size_t choice) {
    auto [command, given] = furtherQuestions()[choice % furtherQuestions().size()];
    const Analysis& analysis = analysisNamed(command);
    given.set(analysis.input.name, input.string());
    try {
        Question question = ask(analysis, given);
        const Findings findings = answer(analysis, question);
        std::ostringstream written;
        written << textOf(findings) << jsonOf(findings);
        writeCsv(written, findings);
    } catch (const Error&) {
        return;
    }
}

} // namespace headroom::test
