#include "c_api/plan.hpp"
#include "c_api/staged_bytes.hpp"
#include "compress/errors.hpp"

namespace blockwise::c_api {
namespace {

static_assert(BLOCKWISE_LATTICE == int(Mode::lattice) && BLOCKWISE_PSNR == int(Mode::psnr) &&
              BLOCKWISE_RELATIVE == int(Mode::relative));

/// Calls `visit(exec, codec, field)`, with the codec of the plan or else a new one.
template <class Visit>
void with_codec(const char* function, blockwise_plan* plan, const PlacedField& field,
                const Visit& visit) {
  std::optional<blockwise_plan> own;
  blockwise_plan& used = plan != nullptr ? *plan : own.emplace(field);
  field.run([&](const auto& exec, const auto& cells) {
    visit(exec, used.codec_for(function, exec, cells), cells);
  });
}

void compress(blockwise_plan* plan, const PlacedField& field, const blockwise_accuracy& asked,
              void* buffer, std::uint64_t capacity, std::int64_t& bytes) {
  const Accuracy accuracy = accuracy_of(asked);
  const auto fill = asked.has_fill != 0 ? std::optional(FillValue{asked.fill}) : std::nullopt;
  with_codec("compress", plan, field, [&](const auto& exec, auto& codec, const auto& cells) {
    const std::uint64_t room = std::min(capacity, detail::max_stream_bytes(cells.as_const()));
    const StagedBytes staged(exec, static_cast<std::uint8_t*>(buffer), room);
    try {
      bytes = std::int64_t(codec.compress(cells.as_const(), accuracy, fill, {staged.data(), room}));
    } catch (const detail::ShortBuffer&) {
      bytes = std::int64_t(codec.wait().bytes);
      throw;
    }
    staged.transfer(bytes);
  });
}

StreamInfo info_of(const void* stream, std::uint64_t bytes) {
  StreamInfo info;
  with_space(detail::is_on_device(stream), [&](const auto& exec) {
    info = detail::read_stream_info(exec, {static_cast<const std::uint8_t*>(stream), bytes});
  });
  return info;
}

void decompress(blockwise_plan* plan, const void* stream, std::uint64_t bytes,
                const PlacedField& field, const std::int64_t* first) {
  std::optional<Origin> origin;
  if (first != nullptr) {
    std::copy_n(first, field.cells.rank, origin.emplace(0).indices.begin());
  }
  if (detail::is_on_device(stream) != field.on_device) {
    bytes = info_of(stream, bytes).bytes; // the rest of the buffer need not travel
  }
  with_codec("decompress", plan, field, [&](const auto& exec, auto& codec, const auto& cells) {
    const StagedBytes staged(exec, static_cast<const std::uint8_t*>(stream), bytes);
    staged.transfer(bytes);
    codec.decompress({staged.data(), bytes}, cells, origin);
  });
}

} // namespace
} // namespace blockwise::c_api

using namespace blockwise;
using namespace blockwise::c_api;

blockwise_status blockwise_plan_create(const blockwise_field* field, blockwise_plan** plan) {
  return guarded([&] {
    required("plan_create", plan, "plan") = nullptr;
    *plan = new blockwise_plan(PlacedField("plan_create", field, Access::read));
  });
}

blockwise_status blockwise_plan_destroy(blockwise_plan* plan) {
  return guarded([&] {
    if (plan != nullptr) {
      require_running("plan_destroy"); // Kokkos aborts if memory is freed after its end
      delete plan;
    }
  });
}

blockwise_status blockwise_max_compressed_size(const blockwise_field* field, int64_t* bytes) {
  const char* function = "max_compressed_size";
  return guarded([&] {
    required(function, bytes, "bytes") = 0;
    Field(function, field, Access::shape_only).typed([&](const auto& cells) {
      *bytes = int64_t(detail::max_stream_bytes(cells.as_const()));
    });
  });
}

blockwise_status blockwise_compress(blockwise_plan* plan, const blockwise_field* field,
                                    const blockwise_accuracy* accuracy, void* buffer,
                                    int64_t capacity, int64_t* bytes) {
  const char* function = "compress";
  return guarded([&] {
    required(function, bytes, "bytes") = 0;
    compress(plan, {function, field, Access::read}, required(function, accuracy, "accuracy"),
             buffer, checked_size(function, buffer, capacity), *bytes);
  });
}

blockwise_status blockwise_decompress(blockwise_plan* plan, const void* stream, int64_t bytes,
                                      const blockwise_field* field, const int64_t* origin) {
  const char* function = "decompress";
  return guarded([&] {
    decompress(plan, stream, checked_size(function, stream, bytes),
               {function, field, Access::write}, origin);
  });
}

blockwise_status blockwise_stream_info(const void* stream, int64_t bytes, blockwise_info* info) {
  const char* function = "stream_info";
  return guarded([&] {
    required(function, info, "info") = {};
    require_running(function);
    const StreamInfo found = info_of(stream, checked_size(function, stream, bytes));
    *info = {int(found.type),
             int(found.extents.size()),
             {},
             int(found.first_index_fastest),
             int(found.mode),
             found.setting,
             found.bound,
             int64_t(found.bytes)};
    std::ranges::copy(found.extents, info->extents);
  });
}

blockwise_status blockwise_value_range(blockwise_plan* plan, const blockwise_field* field,
                                       const double* fill, double* low, double* high) {
  const char* function = "value_range";
  return guarded([&] {
    const auto named = fill != nullptr ? std::optional(FillValue{*fill}) : std::nullopt;
    ValueRange range;
    with_codec(function, plan, {function, field, Access::read},
               [&](const auto& /*exec*/, auto& codec, const auto& cells) {
                 range = codec.value_range(cells.as_const(), named);
               });
    required(function, low, "low") = range.low();
    required(function, high, "high") = range.high();
  });
}
