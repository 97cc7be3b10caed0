#pragma once

#include "wavelet/pass.hpp"

#include <blockwise/detail/backend/spaces.hpp>

namespace blockwise::detail::device {

template <class T>
void transform(const DeviceSpace& exec, Direction way, T* data, const Pass& pass);

} // namespace blockwise::detail::device
