#include "ingest/series_count.h"

#include "support/bounds.h"

namespace regress::ingest {
namespace {

thread_local SeriesCount* current_count = nullptr;

} // namespace

SeriesCount::SeriesCount() {
    current_count = this;
}

SeriesCount::~SeriesCount() {
    current_count = nullptr;
}

void SeriesCount::see(Key key) {
    if (current_count == nullptr) {
        return;
    }
    auto& seen = current_count->seen_;
    if (key->serial >= seen.size()) {
        seen.resize(2 * key->serial + 1);
    }
    if (!seen[key->serial]) {
        seen[key->serial] = true;
        require_at_most(++current_count->count_, limits::series_per_file, "series");
    }
}

} // namespace regress::ingest
