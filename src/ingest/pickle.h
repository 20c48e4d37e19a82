#pragma once

#include <string>
#include <string_view>

/// Python's pickles, read as data: nothing that a pickle names is looked up or called.
namespace regress::ingest {

/// Whether bytes start as a pickle of protocol 2 or later does.
[[nodiscard]] bool is_pickle(std::string_view bytes);

/// One JSON list of all that was pickled into a file, with the items of lists and not the lists themselves. An object
/// becomes its attributes, and what JSON has no form for becomes null. Throws for a damaged or unusual pickle.
[[nodiscard]] std::string pickle_as_json(std::string_view bytes);

} // namespace regress::ingest
