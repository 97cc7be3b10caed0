// A codec whose type and execution space are chosen at run time.
#pragma once

#include "c_api/placed_field.hpp"

#include <blockwise/detail/compress/codec.hpp>

#include <any>

struct blockwise_plan {
  explicit blockwise_plan(const blockwise::c_api::PlacedField& field) {
    field.run([&](const auto& exec, const auto& cells) { m_codec = make(exec, cells); });
  }

  template <class Exec, class T>
  auto& codec_for(const char* function, const Exec& /*exec*/,
                  const blockwise::detail::FieldRef<T>& /*field*/) {
    auto* codec = std::any_cast<Held<Exec, T>>(&m_codec);
    if (codec == nullptr) {
      blockwise::detail::fail(function, "the plan was made for a field of another type, or in "
                                        "another kind of memory");
    }
    return **codec;
  }

private:
  /// Shared only because std::any must be able to copy it.
  template <class Exec, class T> using Held = std::shared_ptr<blockwise::detail::Codec<Exec, T>>;

  template <class Exec, class T>
  static Held<Exec, T> make(const Exec& exec, const blockwise::detail::FieldRef<T>& field) {
    return std::make_shared<blockwise::detail::Codec<Exec, T>>(exec, field.as_const());
  }

  blockwise::c_api::KokkosUser m_user;
  std::any m_codec;
};
