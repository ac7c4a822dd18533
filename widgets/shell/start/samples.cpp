#include "widgets/shell/start/samples.h"

#include "widgets/kit/qt_text.h"

#include <QCoreApplication>
#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace headroom {

std::filesystem::path samplesFolder() {
    return toPath(QCoreApplication::applicationDirPath()).parent_path() / "share/headroom/samples";
}

std::vector<SampleStudy> readSamples(const std::filesystem::path& folder) {
    QFile list(fromPath(folder / "samples.json"));
    if (!list.open(QIODevice::ReadOnly))
        return {};
    std::vector<SampleStudy> samples;
    for (const QJsonValue entry : QJsonDocument::fromJson(list.readAll()).array())
        samples.push_back({entry["title"].toString(), entry["description"].toString(),
                           folder / toPath(entry["path"].toString()),
                           entry["machine"].isString() ? folder / toPath(entry["machine"].toString()) : "",
                           entry["view"].toString(), entry["question"].toString()});
    return samples;
}

} // namespace headroom
