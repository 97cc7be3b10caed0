#include "sparse/packed_format.hpp"

#include "compress/format/checksum.hpp"
#include "io/file.hpp"

#include <algorithm>

namespace blockwise::detail::sparse {
namespace {

constexpr char magic[8] = {'B', 'W', 'S', 'P', 'A', 'R', 'S', 'E'};
constexpr uint32_t version = 1;

struct Start {
  char magic[8];
  uint32_t version;
  uint8_t dim;
  uint8_t block_bits;
  std::uint16_t property_count;
  uint64_t block_count;
  uint64_t cell_count;
};

struct PropertyEntry {
  uint32_t type;
  uint32_t components;
};

static_assert(sizeof(Start) == 32 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

std::size_t padded(std::size_t bytes) { return ceil_div(bytes, 8) * 8; }

std::string kind_of(int dim) {
  return dim == 0 ? "a block map" : "a " + std::to_string(dim) + "-D grid";
}

std::string type_of(const PropertyEntry& entry) {
  const std::string name =
      entry.type <= uint32_t(DType::float64) ? name_of(DType(entry.type)) : "an unknown type";
  return entry.components == 1 ? name : name + "[" + std::to_string(entry.components) + "]";
}

PropertyEntry entry_of(const Property& property) {
  return {uint32_t(property.type), uint32_t(property.components)};
}

uint32_t checksum_of(const void* bytes, std::size_t size) {
  return checksum(static_cast<const uint32_t*>(bytes), size / sizeof(uint32_t));
}

bool is_possible_key(Lattice lattice, uint64_t key) {
  if (lattice.dim == 0) {
    return key >> (64 - lattice.block_bits) == 0;
  }
  const Address address = lattice.address_of(lattice.cell_at(key, 0));
  return address.valid && address.key == key;
}

bool has_sound_blocks(const PackedLayout& layout, const uint64_t* words) {
  const Lattice lattice = layout.schema.lattice;
  std::vector<uint64_t> keys(words + layout.keys_at / 8, words + layout.masks_at / 8);
  const uint64_t* mask = words + layout.masks_at / 8;
  int64_t cells = 0;
  for (const uint64_t key : keys) {
    const int64_t before = cells;
    for (int word = 0; word < lattice.block_size() / 64; ++word) {
      cells += count_ones(*mask++);
    }
    if (cells == before || !is_possible_key(lattice, key)) {
      return false;
    }
  }
  std::ranges::sort(keys);
  return cells == layout.cell_count && std::adjacent_find(keys.begin(), keys.end()) == keys.end();
}

} // namespace

PackedLayout::PackedLayout(Schema of, int64_t blocks, int64_t cells)
    : schema(std::move(of)), block_count(blocks), cell_count(cells),
      keys_at(sizeof(Start) + schema.properties.size() * sizeof(PropertyEntry)) {
  for (const Property& property : schema.properties) {
    keys_at += padded(property.bytes());
  }
  masks_at = keys_at + blocks * sizeof(uint64_t);
  values_at = {masks_at + blocks * schema.lattice.block_size() / 8};
  for (const Property& property : schema.properties) {
    values_at.push_back(values_at.back() + padded(cells * property.bytes()));
  }
}

std::vector<uint8_t> PackedLayout::header() const {
  std::vector<uint8_t> bytes(keys_at);
  uint8_t* next = bytes.data();
  const auto put = [&](const void* data, std::size_t size) {
    std::memcpy(next, data, size);
    next += padded(size);
  };
  Start start{{},
              version,
              uint8_t(schema.lattice.dim),
              uint8_t(schema.lattice.block_bits),
              std::uint16_t(schema.property_count()),
              uint64_t(block_count),
              uint64_t(cell_count)};
  std::memcpy(start.magic, magic, sizeof(magic));
  put(&start, sizeof(start));
  for (const Property& property : schema.properties) {
    const PropertyEntry entry = entry_of(property);
    put(&entry, sizeof(entry));
    put(property.background.data(), property.bytes());
  }
  return bytes;
}

PackedLayout PackedLayout::parse(const char* function, const std::string& subject,
                                 const uint8_t* start, std::size_t size, const Schema& expected) {
  if (size < sizeof(magic) || std::memcmp(start, magic, sizeof(magic)) != 0) {
    fail(function, subject, " does not hold a Blockwise map or grid");
  }
  std::size_t used = 0;
  const auto take = [&](void* data, std::size_t bytes) {
    if (used + bytes > size) {
      fail(function, subject, " ends within its header, after ", size, " bytes");
    }
    std::memcpy(data, start + used, bytes);
    used += padded(bytes);
  };
  Start found{};
  take(&found, sizeof(found));
  if (found.version != version) {
    fail(function, subject, " has format version ", found.version, ", but this library reads ",
         version);
  }
  if (found.dim != expected.lattice.dim) {
    fail(function, subject, " holds ", kind_of(found.dim), ", not ", kind_of(expected.lattice.dim));
  }
  if (found.property_count != expected.property_count()) {
    fail(function, subject, " has ", found.property_count, " properties, not ",
         expected.property_count());
  }
  Schema schema = expected;
  schema.lattice = {found.dim, found.block_bits};
  for (int property = 0; property < schema.property_count(); ++property) {
    Property& own = schema.properties[property];
    PropertyEntry entry{};
    take(&entry, sizeof(entry));
    if (entry.type != uint32_t(own.type) || entry.components != uint32_t(own.components)) {
      fail(function, "property ", property, " of ", subject, " is ", type_of(entry), ", not ",
           type_of(entry_of(own)));
    }
    take(own.background.data(), own.bytes());
  }
  if (found.block_bits < least_block_bits || found.block_bits > most_block_bits ||
      found.block_bits % max<int>(found.dim, 1) != 0 || found.block_count > uint64_t(most_blocks) ||
      found.cell_count > found.block_count << found.block_bits) {
    fail(function, subject, " has a damaged header");
  }
  PackedLayout layout(schema, int64_t(found.block_count), int64_t(found.cell_count));
  if (layout.size() > size) {
    fail(function, subject, " is cut short: it has ", size, " of ", layout.size(), " bytes");
  }
  return layout;
}

void write_packed_file(const std::string& path, const uint8_t* bytes, std::size_t size) {
  OutputFile file(path);
  const uint32_t sum = checksum_of(bytes, size);
  file.write(0, size, bytes);
  file.write(size, sizeof(sum), &sum);
  file.commit();
}

PackedFile read_packed_file(const std::string& path, const Schema& expected) {
  const InputFile file(path);
  std::vector<uint8_t> start(min<std::size_t>(file.size(), PackedLayout::header_size(expected)));
  file.read(0, start.size(), start.data());
  PackedFile packed{PackedLayout::parse("load", path, start.data(), file.size(), expected), {}};
  const PackedLayout& layout = packed.layout;
  uint32_t sum = 0;
  if (file.size() != layout.size() + sizeof(sum)) {
    fail("load", path, " has ", file.size(), " bytes, but its header asks for ",
         layout.size() + sizeof(sum));
  }
  if (layout.schema.lattice.block_bits != expected.lattice.block_bits) {
    fail("load", path, " has blocks of ", layout.schema.lattice.block_size(), " cells, not ",
         expected.lattice.block_size());
  }
  packed.words.resize(layout.size() / sizeof(uint64_t));
  file.read(0, layout.size(), packed.words.data());
  file.read(layout.size(), sizeof(sum), &sum);
  if (sum != checksum_of(packed.words.data(), layout.size())) {
    fail("load", path, " is damaged: its checksum is wrong");
  }
  if (!has_sound_blocks(layout, packed.words.data())) {
    fail("load", path, " is damaged: its blocks contradict each other or the header");
  }
  return packed;
}

} // namespace blockwise::detail::sparse
