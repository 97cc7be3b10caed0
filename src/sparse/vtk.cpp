// Writes a grid as a VTK XML unstructured grid, with its arrays appended as raw bytes.
#include "io/file.hpp"
#include "sparse/packed_format.hpp"

#include <blockwise/bit_flags.hpp>

#include <cmath>
#include <filesystem>
#include <locale>
#include <map>
#include <set>

namespace blockwise::detail::sparse {
namespace {

constexpr const char* function = "write_vtk";

/// All but letters and digits become character references, which no parser takes for markup.
std::string attribute_text(const std::string& name, int property) {
  std::u32string characters;
  try {
    characters = std::filesystem::path(name).u32string();
  } catch (const std::system_error&) {
    fail(function, "the name of property ", property, " is not UTF-8");
  }
  std::string text;
  for (const char32_t character : characters) {
    if ((character < ' ' && character != '\t' && character != '\n' && character != '\r') ||
        (character >= 0xD800 && character <= 0xDFFF) || character == 0xFFFE ||
        character == 0xFFFF) {
      fail(function, "the name of property ", property, " has character ", uint32_t(character),
           ", which XML cannot hold");
    }
    text += character < 128 && std::isalnum(char(character), std::locale::classic())
                ? std::string(1, char(character))
                : "&#" + std::to_string(uint32_t(character)) + ";";
  }
  return text;
}

std::vector<std::string> checked_names(const VtkOptions& options, int count) {
  if (!options.names.empty() && int(options.names.size()) != count) {
    fail(function, options.names.size(), " names were given for ", count, " properties");
  }
  std::vector<std::string> names;
  std::set<std::string> seen{""};
  for (int property = 0; property < count; ++property) {
    const std::string name =
        options.names.empty() ? "property" + std::to_string(property) : options.names[property];
    if (!seen.insert(name).second) {
      fail(function, "the name of property ", property, " is empty or that of another");
    }
    names.push_back(attribute_text(name, property));
  }
  return names;
}

std::string vtk_type(DType type) {
  const bool is_signed = type >= DType::int8 && type <= DType::int64;
  return (type >= DType::float32 ? "Float"
          : is_signed            ? "Int"
                                 : "UInt") +
         std::to_string(8 * bytes_of(type));
}

/// Cells share their corners, also between blocks, or contours would have gaps.
struct Mesh {
  std::vector<double> points;
  std::vector<int64_t> corners;
};

Mesh mesh_of(const PackedLayout& layout, const uint8_t* bytes, const VtkOptions& options) {
  const Lattice lattice = layout.schema.lattice;
  const auto* keys = reinterpret_cast<const uint64_t*>(bytes + layout.keys_at);
  const auto* masks = reinterpret_cast<const uint32_t*>(bytes + layout.masks_at);
  const int corner_count = 1 << lattice.dim;

  // A corner has the number of the cell above it, which may lie one block past the limit.
  std::map<std::array<int64_t, 3>, std::vector<int64_t>> numbers;
  Mesh mesh;
  mesh.corners.reserve(layout.cell_count * corner_count);
  for (int64_t block = 0; block < layout.block_count; ++block) {
    const Point origin = lattice.cell_at(keys[block], 0);
    int64_t* numbers_beyond[8] = {}; // by the axes along which a corner leaves this block
    for (int offset = 0; offset < lattice.block_size(); ++offset) {
      if (!get_bit(masks[block * lattice.mask_words() + offset / 32], offset % 32)) {
        continue;
      }
      for (int corner = 0; corner < corner_count; ++corner) {
        std::array<int64_t, 3> home{};
        int64_t point[3] = {};
        int beyond = 0;
        int place = 0;
        for (int axis = 0; axis < lattice.dim; ++axis) {
          const int along = lattice.along(axis, offset) + int(get_bit(corner, axis));
          point[axis] = origin.at[axis] + along;
          home[axis] = point[axis] >> lattice.edge_bits;
          beyond |= along >> lattice.edge_bits << axis;
          place |= (along & (lattice.edge() - 1)) << (axis * lattice.edge_bits);
        }
        if (numbers_beyond[beyond] == nullptr) {
          numbers_beyond[beyond] =
              numbers.try_emplace(home, lattice.block_size(), -1).first->second.data();
        }
        int64_t& number = numbers_beyond[beyond][place];
        if (number < 0) {
          number = int64_t(mesh.points.size() / 3);
          for (int axis = 0; axis < 3; ++axis) {
            mesh.points.push_back(options.origin[axis] +
                                  double(point[axis]) * options.spacing[axis]);
          }
        }
        mesh.corners.push_back(number);
      }
    }
  }
  return mesh;
}

/// The XML, and the arrays that follow it.
class Document {
public:
  std::string text;

  void add_array(const std::string& type, const std::string& name, int components, const void* data,
                 uint64_t size) {
    text += "<DataArray type=\"" + type + "\" Name=\"" + name + "\" NumberOfComponents=\"" +
            std::to_string(components) + "\" format=\"appended\" offset=\"" +
            std::to_string(m_appended) + "\"/>\n";
    m_arrays.emplace_back(data, size);
    m_appended += sizeof(size) + size;
  }

  void write(const std::string& path) const {
    OutputFile file(path);
    uint64_t end = 0;
    const auto put = [&](const void* data, uint64_t size) {
      file.write(end, size, data);
      end += size;
    };
    const std::string head = text + "<AppendedData encoding=\"raw\">\n_";
    put(head.data(), head.size());
    for (const auto& [data, size] : m_arrays) {
      put(&size, sizeof(size));
      put(data, size);
    }
    const std::string tail = "\n</AppendedData>\n</VTKFile>\n";
    put(tail.data(), tail.size());
    file.commit();
  }

private:
  std::vector<std::pair<const void*, uint64_t>> m_arrays;
  uint64_t m_appended = 0;
};

} // namespace

void write_vtk_file(const std::string& path, const PackedLayout& layout, const uint8_t* bytes,
                    const VtkOptions& options) {
  const Schema& schema = layout.schema;
  const std::vector<std::string> names = checked_names(options, schema.property_count());
  for (int axis = 0; axis < 3; ++axis) {
    const double spacing = options.spacing[axis];
    if (!std::isfinite(options.origin[axis]) || !std::isfinite(spacing) ||
        (axis < schema.lattice.dim && spacing <= 0)) {
      fail(function, "along axis ", axis, " the origin is ", options.origin[axis],
           " and the spacing ", spacing, "; both must be finite, and the spacing positive");
    }
  }
  const Mesh mesh = mesh_of(layout, bytes, options);
  std::vector<int64_t> ends(layout.cell_count);
  for (int64_t cell = 0; cell < layout.cell_count; ++cell) {
    ends[cell] = (cell + 1) << schema.lattice.dim;
  }
  constexpr uint8_t line_pixel_voxel[] = {3, 8, 11};
  const std::vector<uint8_t> types(layout.cell_count, line_pixel_voxel[schema.lattice.dim - 1]);

  Document document;
  document.text = "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" "
                  "byte_order=\"LittleEndian\" header_type=\"UInt64\">\n<UnstructuredGrid>\n"
                  "<Piece NumberOfPoints=\"" +
                  std::to_string(mesh.points.size() / 3) + "\" NumberOfCells=\"" +
                  std::to_string(layout.cell_count) + "\">\n<Points>\n";
  document.add_array("Float64", "Points", 3, mesh.points.data(), 8 * mesh.points.size());
  document.text += "</Points>\n<Cells>\n";
  document.add_array("Int64", "connectivity", 1, mesh.corners.data(), 8 * mesh.corners.size());
  document.add_array("Int64", "offsets", 1, ends.data(), 8 * ends.size());
  document.add_array("UInt8", "types", 1, types.data(), types.size());
  document.text += "</Cells>\n<CellData>\n";
  for (int index = 0; index < schema.property_count(); ++index) {
    const Property& property = schema.properties[index];
    document.add_array(vtk_type(property.type), names[index], property.components,
                       bytes + layout.values_at[index], layout.cell_count * property.bytes());
  }
  document.text += "</CellData>\n</Piece>\n</UnstructuredGrid>\n";
  document.write(path);
}

} // namespace blockwise::detail::sparse
