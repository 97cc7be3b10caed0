#include "io/files.hpp"

#include <sys/resource.h>

#include <csignal>

namespace test {

using blockwise::DType;
using blockwise::open_npy;
using Floats = Kokkos::View<float*, Exec>;

TEST_CASE("headers are read as any writer spells them", "[io]") {
  const Folder folder;
  const std::string usual = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }";
  for (const std::string& start :
       {npy_start(usual), npy_start(usual + std::string(1 << 19, ' ') + '\n', 2),
        npy_start(usual, 3), npy_start(R"({"shape":(2L,),"fortran_order":True,"descr":"=f4"})"),
        npy_start("{ u'shape' : ( 2 , ) ,\r\n\tu'descr' : u'f4' , u'fortran_order' : False }")}) {
    const auto file = open_npy(folder.write("a.npy", start + bytes_in<float>({3, 4})));
    CHECK(to_vector(blockwise::load_array<Floats>(Exec(), file)) == std::vector<float>{3, 4});
  }
}

TEST_CASE("a dimension above 2^31 is read, and a box at its end", "[io]") {
  const Folder folder;
  const std::int64_t length = (std::int64_t(1) << 32) + 5;
  const std::string start = npy_start("'|u1'", "(" + std::to_string(length) + ",)");
  const std::string path = folder.write("a.npy", start);
  std::filesystem::resize_file(path, start.size() + length - 2); // a hole, which takes no space
  std::ofstream(path, std::ios::app) << "\7\11";
  const auto file = open_npy(path);
  CHECK(file.info().size() == length);
  const Floats end("end", 3);
  blockwise::read_array(Exec(), file, end, {length - 3});
  CHECK(to_vector(end) == std::vector<float>{0, 7, 9});
}

TEST_CASE("a file that is not what it should be is refused, with the cause", "[io]") {
  const Folder folder;
  const std::string values(8, '\0');
  const std::pair<std::string, const char*> cases[] = {
      {"", "is not a .npy file"},
      {"PK\3\4 and so on", "a .npz archive"},
      {npy_start("'<f4'", "(3,)") + values, "has 8 bytes of values, but 3 of float32 takes 12"},
      {npy_start("'<f4'", "(1,)") + values, "one array to a file"},
      {npy_start("'<f4'", "(1099511627776,)"), "cut short"},
      {npy_start("'<f8'", "(4294967296, 4294967296)"), "over 2^63"},
      {npy_start("'<f4'", "(-2,)"), "malformed"},
      {npy_start("'<f4'", "(99999999999999999999,)"), "malformed"},
      {npy_start("{'descr': '<f4', 'shape': (2,)}") + values, "malformed"},
      {npy_start("{}", 4), "version 4"},
      {std::string("\x93NUMPY\2\0\xFF\xFF\xFF\xFF{", 13), "cut short"},
      {npy_start("'|O'", "(1,)") + values, "Python objects"},
      {npy_start("[('x', '<f4')]", "(2,)") + values, "structured"},
      {npy_start("'<U2'", "(1,)") + values, "'<U2'"}};
  for (const auto& bad : cases) {
    CHECK_THROWS_WITH(open_npy(folder.write("bad", bad.first)), ContainsSubstring(bad.second));
  }
  CHECK_THROWS_WITH(open_npy(folder / "none"), ContainsSubstring("No such file"));

  const std::string raw = folder.write("raw", values);
  CHECK_THROWS_WITH(blockwise::open_raw(raw, {DType::float64, {2, 3}}),
                    ContainsSubstring("has 8 bytes of values, but 2x3 of float64 takes 48"));
  CHECK_THROWS_WITH(blockwise::open_raw(raw, {DType::int8, {7}}), ContainsSubstring("too long"));
  CHECK_THROWS_WITH(blockwise::open_raw(raw, {DType::int8, {-2, -4}}),
                    ContainsSubstring("negative"));
  CHECK_THROWS_WITH(blockwise::open_volume(raw), ContainsSubstring("not a volume"));
  const auto huge = folder.write("huge", bytes_in(std::vector<std::int32_t>(6, INT32_MAX)));
  CHECK_THROWS_WITH(blockwise::open_volume(huge), ContainsSubstring("cut short"));
}

TEST_CASE("a View that does not fit is refused, and left as it was", "[io]") {
  const Folder folder;
  const auto doubles =
      open_npy(folder.write("d.npy", npy_start("'<f8'", "(2,)") + bytes_in<double>({1, 2})));
  const auto floats =
      open_npy(folder.write("f.npy", npy_start("'<f4'", "(3,)") + bytes_in<float>({1, 2, 3})));
  const Floats view("view", 2);
  CHECK_THROWS_WITH(read_array(Exec(), doubles, view),
                    ContainsSubstring("holds float64, which a View of float32 cannot"));
  CHECK_THROWS_WITH(read_array(Exec(), floats, view), ContainsSubstring("3, but the View is 2"));
  CHECK_THROWS_WITH(read_array(Exec(), floats, view, {2}), ContainsSubstring("outside"));
  CHECK_THROWS_WITH(read_array(Exec(), floats, view, {-1}), ContainsSubstring("outside"));
  CHECK_THROWS_WITH(read_array(Exec(), floats, view, {0, 0}), ContainsSubstring("2 indices"));
  using Matrix = Kokkos::View<float**, Exec>;
  CHECK_THROWS_WITH(blockwise::load_array<Matrix>(Exec(), floats), ContainsSubstring("rank 2"));
  CHECK(to_vector(view) == std::vector<float>{0, 0});

  std::filesystem::resize_file(floats.path(), 20);
  CHECK_THROWS_WITH(read_array(Exec(), floats, view, {0}), ContainsSubstring("ends too soon"));
}

TEST_CASE("a write that fails leaves the old file and no other", "[io]") {
  const Folder folder;
  const std::string path = folder.write("a", "old");
  const Kokkos::View<float***, Exec> view("view", 64, 64, 60);
  CHECK_THROWS_WITH(write_volume(Exec(), path, view, blockwise::BlockShape{8, 8, 8}),
                    ContainsSubstring("60 cells in blocks of 8"));

  // A limit on the size of files stands in for a full disk.
  rlimit old{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &old) == 0);
  const rlimit small{500000, old.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string message;
  try {
    blockwise::write_npy(Exec(), path, view);
  } catch (const blockwise::Error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &old);
  std::signal(SIGXFSZ, handler);
  CHECK_THAT(message, ContainsSubstring("cannot write " + path));
  CHECK((folder.read("a") == "old" && folder.files() == 1));
}

TEST_CASE("a write follows links, also to a file that is not there yet", "[io]") {
  const Folder folder;
  std::filesystem::create_symlink("target", folder / "near");
  std::filesystem::create_symlink(folder / "near", folder / "far");
  std::filesystem::create_symlink("loop", folder / "loop");
  for (const int size : {1, 2}) {
    write_raw(Exec(), folder / "far", Floats("view", size), blockwise::Order::c);
    CHECK(folder.read("target").size() == size * sizeof(float));
  }
  CHECK_THROWS_WITH(blockwise::write_npy(Exec(), folder / "loop", Floats("view", 1)),
                    ContainsSubstring("symbolic links"));
}

TEST_CASE("A header past the limits is refused before it is read", "[io]") {
  const Folder folder;
  const std::string path = folder.write("long.npy", std::string("\x93NUMPY\2\0\0\0\0\xF0", 12));
  std::filesystem::resize_file(path, std::uint64_t(1) << 32); // a hole, which takes no room
  CHECK_THROWS_WITH(blockwise::open_npy(path), ContainsSubstring("the limit is 1 MiB"));

  std::string ones;
  for (int axis = 0; axis < 64; ++axis) {
    ones += "1,";
  }
  const auto with_shape = [&](const std::string& shape) {
    return blockwise::open_npy(
        folder.write("deep.npy", npy_start("'|u1'", "(" + shape + ")") + "x"));
  };
  CHECK(with_shape(ones).info().size() == 1);
  CHECK_THROWS_WITH(with_shape(ones + "1"), ContainsSubstring("65 dimensions"));
}

} // namespace test
