#include "c_api/placed_field.hpp"

#include <blockwise/detail/wavelet/transform.hpp>

namespace blockwise::c_api {
namespace {

using detail::Direction;

template <class Exec, class T>
void transform(const Exec& exec, Direction way, const detail::FieldRef<T>& field,
               const BlockShape& shape) {
  detail::Wavelet<Exec, T>::of_field(exec, way, field, shape);
  exec.fence();
}

blockwise_status transform(const char* function, Direction way, const blockwise_field* given,
                           const int* edges) {
  return guarded([&] {
    const PlacedField field(function, given, Access::write);
    BlockShape shape(required(function, edges, "edges"));
    shape.rank = field.cells.rank;
    std::copy_n(edges, shape.rank, shape.edges.begin());
    field.run([&](const auto& exec, const auto& cells) { transform(exec, way, cells, shape); });
  });
}

} // namespace
} // namespace blockwise::c_api

using namespace blockwise::c_api;

blockwise_status blockwise_forward_wavelet(const blockwise_field* field, const int* edges) {
  return transform("forward_wavelet", Direction::forward, field, edges);
}

blockwise_status blockwise_inverse_wavelet(const blockwise_field* field, const int* edges) {
  return transform("inverse_wavelet", Direction::inverse, field, edges);
}
