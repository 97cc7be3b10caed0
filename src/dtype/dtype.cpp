#include "dtype/dtype.hpp"

namespace blockwise {

const char* name_of(DType type) { return detail::facts_of(type).name; }
int bytes_of(DType type) { return detail::facts_of(type).bytes; }

} // namespace blockwise
