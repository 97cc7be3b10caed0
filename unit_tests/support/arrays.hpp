// Test data on the host, and copies of it in any layout in the memory of the space under test.
#pragma once

#include <blockwise/detail/backend/spaces.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

namespace test {

using Exec = BLOCKWISE_TEST_SPACE;
using Extents = std::vector<int>;
using Catch::Matchers::ContainsSubstring;

/// Values in C order. Missing axes have extent 1.
template <class T> struct Array {
  explicit Array(Extents shape, T value = 0)
      : extents(std::move(shape)), values(std::size_t(extent(0)) * extent(1) * extent(2), value) {}

  [[nodiscard]] int extent(std::size_t axis) const {
    return axis < extents.size() ? extents[axis] : 1;
  }
  [[nodiscard]] std::size_t index(int i, int j, int k) const {
    return (std::size_t(i) * extent(1) + j) * extent(2) + k;
  }
  T& operator()(int i, int j, int k) { return values[index(i, j, k)]; }
  const T& operator()(int i, int j, int k) const { return values[index(i, j, k)]; }

  template <class Visit> void for_each_index(Visit visit) const {
    for (int i = 0; i < extent(0); ++i) {
      for (int j = 0; j < extent(1); ++j) {
        for (int k = 0; k < extent(2); ++k) {
          visit(i, j, k);
        }
      }
    }
  }

  Extents extents;
  std::vector<T> values;
};

template <class T> bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

// The generators round nothing but their last conversion, so they give the same bits everywhere.

/// Uniform from -1 to 1.
template <class T> Array<T> noise(const Extents& extents, unsigned seed = 1) {
  Array<T> array(extents);
  std::mt19937_64 random(seed);
  for (T& value : array.values) {
    value = T(double(std::int64_t(random() >> 11) - (std::int64_t(1) << 52)) * 0x1p-52);
  }
  return array;
}

/// Parabolic waves from -1 to 1, with noise of `roughness` / 2^20 on top.
template <class T> Array<T> waves(const Extents& extents, int roughness = 0) {
  Array<T> array(extents);
  std::mt19937 random(2);
  const auto wave = [](int phase) {
    return (phase % 128 < 64 ? 1 : -1) * (phase % 64) * (64 - phase % 64);
  };
  array.for_each_index([&](int i, int j, int k) {
    const int smooth = wave(i + 2 * j + 9) * wave(2 * i + k + 20);
    array(i, j, k) = T(double(smooth + int(random() % (2 * roughness + 1)) - roughness) * 0x1p-20);
  });
  return array;
}

enum class Layout { right, left, right_with_halo, left_with_halo, every_other };
inline constexpr Layout all_layouts[] = {Layout::right, Layout::left, Layout::right_with_halo,
                                         Layout::left_with_halo, Layout::every_other};

template <class Space, class T> auto to_space(const std::vector<T>& values) {
  Kokkos::View<T*, typename Space::memory_space> view("values", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

template <class View> auto to_vector(const View& view) {
  std::vector<typename View::non_const_value_type> values(view.size());
  Kokkos::deep_copy(Kokkos::View<typename View::non_const_value_type*, Kokkos::HostSpace>(
                        values.data(), values.size()),
                    view);
  return values;
}

template <class T, class Space = Exec> class Placed {
public:
  explicit Placed(const Array<T>& array, Layout layout = Layout::right) : m_extents(array.extents) {
    const int rank = int(m_extents.size());
    const bool left = layout == Layout::left || layout == Layout::left_with_halo;
    const int halo = layout == Layout::right_with_halo || layout == Layout::left_with_halo ? 3 : 0;
    std::size_t size = layout == Layout::every_other ? 2 : 1;
    for (int i = 0; i < rank; ++i) {
      const int axis = left ? i : rank - 1 - i;
      m_shape.dimension[axis] = m_extents[axis];
      m_shape.stride[axis] = size;
      m_offset += halo * size;
      size *= m_extents[axis] + 2 * halo;
    }
    std::vector<T> memory(size, guard());
    array.for_each_index([&](int i, int j, int k) { memory[place(i, j, k)] = array(i, j, k); });
    m_memory = to_space<Space>(memory);
  }

  /// Calls `use` with a View of the array's rank.
  template <class Use> auto with_view(Use use) const {
    return m_extents.size() == 1   ? use(view<T*>())
           : m_extents.size() == 2 ? use(view<T**>())
                                   : use(view<T***>());
  }

  template <class Data = T***> [[nodiscard]] auto view() const {
    return Kokkos::View<Data, Kokkos::LayoutStride, typename Space::memory_space>(
        m_memory.data() + m_offset, m_shape);
  }

  /// Also checks that nothing around the array was written.
  [[nodiscard]] Array<T> fetch() const {
    std::vector<T> memory = to_vector(m_memory);
    Array<T> array(m_extents);
    array.for_each_index([&](int i, int j, int k) {
      array(i, j, k) = std::exchange(memory[place(i, j, k)], guard());
    });
    REQUIRE(std::size_t(std::count(memory.begin(), memory.end(), guard())) == memory.size());
    return array;
  }

private:
  static T guard() { return T(-7777); }

  [[nodiscard]] std::size_t place(int i, int j, int k) const {
    return m_offset + i * m_shape.stride[0] + j * m_shape.stride[1] + k * m_shape.stride[2];
  }

  Extents m_extents;
  Kokkos::LayoutStride m_shape;
  std::size_t m_offset = 0;
  Kokkos::View<T*, typename Space::memory_space> m_memory;
};

} // namespace test
