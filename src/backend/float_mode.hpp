#pragma once

#include <cfenv>

namespace blockwise::detail {

/// Within its scope, this thread rounds to nearest, keeps denormals and traps nothing.
class DefaultFloatMode {
public:
  DefaultFloatMode() {
    std::fegetenv(&m_callers);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatMode() { std::fesetenv(&m_callers); }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

private:
  std::fenv_t m_callers{};
};

} // namespace blockwise::detail
