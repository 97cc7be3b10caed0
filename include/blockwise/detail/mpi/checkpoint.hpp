// The compiled entries behind mpi/checkpoint.hpp.
#pragma once

#include <blockwise/detail/field_ref.hpp>
#include <blockwise/global_box.hpp>
#include <blockwise/stream.hpp>

#include <mpi.h>

#include <string>

namespace blockwise::detail {

template <class Exec, class T> struct Checkpoint {
  static StreamInfo write(const Exec& exec, MPI_Comm comm, const std::string& path,
                          const FieldRef<const T>& part, const GlobalBox& box,
                          const Accuracy& accuracy, const std::optional<FillValue>& fill);
  static void read(const Exec& exec, MPI_Comm comm, const std::string& path,
                   const FieldRef<T>& part, const GlobalBox& box);
};

} // namespace blockwise::detail
