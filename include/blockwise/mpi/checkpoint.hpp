/// One compressed file for a field that is spread over ranks. It is an ordinary `.bwz` stream.
/// Every call is collective and fences its instance, and an error on one rank is thrown on all.
#pragma once

#include <blockwise/compress.hpp>
#include <blockwise/detail/mpi/checkpoint.hpp>

namespace blockwise {

/// Each rank gives its part without halos, which may be empty; together they cover the field once.
/// A relative bound or a PSNR refers to the range of the whole field. The file appears whole or not
/// at all, and is on the disk when this returns.
template <class Exec, class View>
StreamInfo write_checkpoint(const Exec& exec, MPI_Comm comm, const std::string& path,
                            const View& part, const GlobalBox& box, const Accuracy& accuracy,
                            std::optional<FillValue> fill = std::nullopt) {
  using T = typename View::non_const_value_type;
  return detail::Checkpoint<Exec, T>::write(exec, comm, path, detail::input_field<Exec, T>(part),
                                            box, accuracy, fill);
}

/// Each rank reads any box of the field, into any layout. Boxes may overlap, so halos can be read
/// too.
template <class Exec, class View>
void read_checkpoint(const Exec& exec, MPI_Comm comm, const std::string& path, const View& part,
                     const GlobalBox& box) {
  using T = typename View::non_const_value_type;
  detail::Checkpoint<Exec, T>::read(exec, comm, path, detail::output_field<Exec, T>(part), box);
}

/// The type, extents and bound, which one rank reads for all.
[[nodiscard]] StreamInfo checkpoint_info(MPI_Comm comm, const std::string& path);

} // namespace blockwise
