#include "analysis/nightly/monitor.h"
#include "stats/detect/serialization.h"

namespace regress::analysis {

void Monitor::save(std::ostream& stream, const std::function<std::uint32_t(Key)>& id_of) const {
    std::vector<std::uint32_t> ids;
    std::ranges::transform(keys(), std::back_inserter(ids), id_of);
    cereal::BinaryOutputArchive archive(stream);
    archive(ids, machines_);
}

bool Monitor::load(std::istream& stream, const std::function<Key(std::uint32_t)>& key_of) {
    std::vector<std::uint32_t> ids;
    try {
        cereal::BinaryInputArchive archive(stream);
        archive(ids, machines_);
    } catch (const cereal::Exception&) {
        return false;
    }
    auto id = ids.begin();
    for (std::uint32_t m = 0; m < machines_.size(); ++m) {
        for (std::uint32_t b = 0; b < machines_[m].benchmarks.size(); ++b) {
            place_of(machines_[m].benchmarks[b].key = key_of(*id++)) = {m, b};
        }
    }
    return true;
}

} // namespace regress::analysis
