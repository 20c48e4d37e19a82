#pragma once

#include <string>

namespace regress {

/// What a column of a table is for.
enum class Role {
    result,
    name,      ///< of the benchmark or the metric, or its unit or direction
    parameter, ///< another value is another series
    run,       ///< its time, commit, branch or number
    trial,     ///< it numbers separate processes
    iteration, ///< it numbers the repeats within one process
    status,
    fact, ///< about the machine
    remark
};

/// What reading decided for a column, for `show` to tell.
struct Field {
    std::string title;
    Role role = Role::remark;
    std::string why;
};

} // namespace regress
