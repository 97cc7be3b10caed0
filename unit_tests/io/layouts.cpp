#include "io/files.hpp"
#include "support/host_targets.hpp"

namespace test {

using blockwise::Order;

/// The values as a file of this order holds them.
template <class T> std::string bytes_in_order(const Array<T>& array, Order order) {
  std::vector<T> values = array.values;
  if (order == Order::fortran) {
    array.for_each_index([&](int i, int j, int k) {
      values[(std::size_t(k) * array.extent(1) + j) * array.extent(0) + i] = array(i, j, k);
    });
  }
  return bytes_in(values);
}

std::string bytes_in_blocks(const Array<float>& array, int bz, int by, int bx) {
  const int nx = array.extent(2) / bx;
  const int ny = array.extent(1) / by;
  std::vector<float> values(array.values.size());
  array.for_each_index([&](int z, int y, int x) {
    const int block = (z / bz * ny + y / by) * nx + x / bx;
    values[((block * bz + z % bz) * by + y % by) * bx + x % bx] = array(z, y, x);
  });
  return bytes_in(std::vector<std::int32_t>{bx, by, bz, nx, ny, array.extent(0) / bz}) +
         bytes_in(values);
}

template <class T>
void check_reads(const blockwise::ArrayFile& file, const Array<float>& array, Layout layout) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 4; ++trial) {
    std::vector<std::int64_t> at(3);
    Extents extents = array.extents;
    for (int axis = 0; axis < 3 && trial > 0; ++axis) {
      at[axis] = std::int64_t(random() % extents[axis]);
      extents[axis] = axis == trial ? 1 : 1 + int(random() % (extents[axis] - at[axis]));
    }
    CAPTURE(at, extents, sizeof(T));
    Array<T> expected(extents);
    const Placed<T> region(expected, layout);
    blockwise::read_array(Exec(), file, region.view(), at);
    expected.for_each_index(
        [&](int i, int j, int k) { expected(i, j, k) = array(i + at[0], j + at[1], k + at[2]); });
    CHECK(same_bits(region.fetch().values, expected.values));
  }
}

TEST_CASE("either order goes to and from every layout, whole and in boxes", "[io]") {
  const Folder folder;
  for (const Extents& extents : std::vector<Extents>{
           {1, 1, 1}, {3, 5, 7}, {70, 65, 130}, {3, 2, 200001}, {50001, 1, 3}, {300, 4, 1100}}) {
    const auto array = noise<float>(extents);
    for (const Order order : {Order::c, Order::fortran}) {
      const std::string bytes = bytes_in_order(array, order);
      const auto file =
          blockwise::open_raw(folder.write("in", bytes),
                              {blockwise::DType::float32, {extents.begin(), extents.end()}, order});
      for (const Layout layout : all_layouts) {
        CAPTURE(extents, order, layout);
        check_reads<float>(file, array, layout);
        blockwise::write_raw(Exec(), folder / "out", Placed(array, layout).view(), order);
        CHECK(bool(folder.read("out") == bytes));
      }
      check_reads<double>(file, array, Layout::left);
    }
  }
}

TEMPLATE_TEST_CASE("layouts are turned on every instruction set", "[io]", float, double) {
  const Folder folder;
  const auto array = noise<TestType>({37, 3, 50});
  const std::string bytes = bytes_in_order(array, Order::fortran);
  for_each_host_target([&] {
    blockwise::write_raw(Exec(), folder / "a", Placed(array).view(), Order::fortran);
    CHECK(bool(folder.read("a") == bytes));
    const Placed restored(Array<TestType>(array.extents), Layout::right_with_halo);
    const blockwise::ArrayInfo info{blockwise::dtype_of<TestType>, {37, 3, 50}, Order::fortran};
    blockwise::read_array(Exec(), blockwise::open_raw(folder / "a", info), restored.view());
    CHECK(same_bits(restored.fetch().values, array.values));
  });
}

TEST_CASE("volumes lie block after block", "[io]") {
  const Folder folder;
  const auto array = noise<float>({64, 48, 96});
  for (const blockwise::BlockShape block :
       {blockwise::BlockShape{8, 8, 8}, {32, 16, 32}, {1, 3, 96}, {64, 48, 96}}) {
    const std::string bytes =
        bytes_in_blocks(array, block.edges[0], block.edges[1], block.edges[2]);
    const auto file = blockwise::open_volume(folder.write("in", bytes));
    REQUIRE(file.info().extents == std::vector<std::int64_t>{64, 48, 96});
    for (const Layout layout : all_layouts) {
      CAPTURE(block.edges, layout);
      check_reads<float>(file, array, layout);
      blockwise::write_volume(Exec(), folder / "out", Placed(array, layout).view(), block);
      CHECK(bool(folder.read("out") == bytes));
    }
  }
}

TEMPLATE_TEST_CASE("a .npy file keeps the View's type and order", "[io]", std::int8_t,
                   std::uint16_t, double, Kokkos::complex<double>) {
  const Folder folder;
  Array<TestType> array({4, 5, 6});
  int count = 0;
  std::generate(array.values.begin(), array.values.end(), [&] { return TestType(++count); });
  for (const Layout layout : {Layout::right_with_halo, Layout::left}) {
    const Order order = layout == Layout::left ? Order::fortran : Order::c;
    blockwise::write_npy(Exec(), folder / "a.npy", Placed(array, layout).view());
    CHECK(folder.read("a.npy").substr(128) == bytes_in_order(array, order));
    const auto file = blockwise::open_npy(folder / "a.npy");
    CHECK((file.info().order == order && file.info().type == blockwise::dtype_of<TestType>));
    const Placed restored(Array<TestType>(array.extents), Layout::every_other);
    blockwise::read_array(WholeHost(), file, restored.view());
    CHECK(same_bits(restored.fetch().values, array.values));
  }
}

template <class T, class Stored>
void check_widening(const std::string& type, const std::vector<Stored>& stored,
                    const std::vector<T>& expected) {
  const Folder folder;
  const auto path = folder.write("a.npy", npy_start("'" + type + "'", "(2,)") + bytes_in(stored));
  const auto view =
      blockwise::load_array<Kokkos::View<T*, Exec>>(Exec(), blockwise::open_npy(path));
  INFO(type);
  CHECK(same_bits(to_vector(view), expected));
}

TEST_CASE("every kind of value widens in every memory space", "[io]") {
  using Complex = Kokkos::complex<double>;
  check_widening<std::int8_t, std::uint8_t>("|b1", {0, 7}, {0, 1});
  check_widening<std::int64_t, std::int8_t>("|i1", {-128, 127}, {-128, 127});
  check_widening<float, std::uint16_t>(">u2", {0xFEFF, 1}, {65534, 256});
  check_widening<double, std::uint32_t>("<u4", {UINT32_MAX, 1}, {UINT32_MAX, 1});
  check_widening<double, std::uint16_t>("<f2", {0xC100, 1}, {-2.5, 0x1p-24});
  check_widening<double, float>("<f4", {0x1p-149F, -0.0F}, {0x1p-149, -0.0});
  check_widening<Complex, float>("<f4", {1, 2}, {{1, 0}, {2, 0}});
  check_widening<Complex, float>("<c8", {1, 2, 3, 4}, {{1, 2}, {3, 4}});
}

TEST_CASE("new Views of any rank are loaded", "[io]") {
  const Folder folder;
  const auto load = [&](auto view, const std::string& shape, const std::vector<float>& values) {
    const auto path = folder.write("a.npy", npy_start("'<f4'", shape) + bytes_in(values));
    view = blockwise::load_array<decltype(view)>(Exec(), blockwise::open_npy(path));
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  };
  CHECK(load(Kokkos::View<double, Exec>(), "()", {2.5})() == 2.5);
  CHECK(load(Kokkos::View<float**, Exec>(), "(7, 0)", {}).extent(0) == 7);
  CHECK(load(Kokkos::View<float*, Kokkos::HostSpace>(), "(2,)", {4, 5})(1) == 5);
  using Pairs = Kokkos::View<float* [2], Kokkos::LayoutLeft, Exec>;
  CHECK(load(Pairs(), "(3, 2)", {0, 1, 2, 3, 4, 5})(1, 1) == 3);
  CHECK_THROWS_WITH(load(Pairs(), "(1, 3)", {0, 1, 2}),
                    ContainsSubstring("is 1x3, but the View is 1x2"));

  const auto values = noise<float>({256}).values;
  const Kokkos::View<float********, Kokkos::LayoutLeft, Exec> deep("deep", 2, 2, 2, 2, 2, 2, 2, 2);
  const auto path =
      folder.write("a.npy", npy_start("'<f4'", "(2, 2, 2, 2, 2, 2, 2, 2)") + bytes_in(values));
  blockwise::read_array(Exec(), blockwise::open_npy(path), deep);
  CHECK(to_vector(Kokkos::View<float*, Exec>(deep.data(), 256))[0b00001011] == values[0b11010000]);
}

} // namespace test
