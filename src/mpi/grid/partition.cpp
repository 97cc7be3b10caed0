#include <blockwise/detail/mpi/partition.hpp>

#include <blockwise/error.hpp>

#include <algorithm>
#include <optional>

namespace blockwise::detail::sparse {
namespace {

constexpr const char* function = "DistributedGrid";

bool has_cells(const Region& region) { return overlap(region, region); }

std::string text_of(Reach reach) {
  return (reach.has_corners ? "Reach::box(" : "Reach::star(") + std::to_string(reach.radius) + ")";
}

Region moved(Region region, const Point& shift) {
  for (int axis = 0; axis < 3; ++axis) {
    region.lower.at[axis] += shift.at[axis];
    region.upper.at[axis] += shift.at[axis];
  }
  return region;
}

/// The cells between two regions along an axis; negative if they overlap along it.
int64_t gap_between(const Region& a, const Region& b, int axis) {
  return max(a.lower.at[axis], b.lower.at[axis]) - min(a.upper.at[axis], b.upper.at[axis]);
}

/// The cells of `box` in the halo of `other`, if there are any.
std::optional<Region> within_reach(Region box, const Region& other, Reach reach) {
  int axes_apart = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_apart = gap_between(box, other, axis) >= 0;
    const int radius = is_apart || reach.has_corners ? reach.radius : 0;
    box.lower.at[axis] = max(box.lower.at[axis], other.lower.at[axis] - radius);
    box.upper.at[axis] = min(box.upper.at[axis], other.upper.at[axis] + radius);
    axes_apart += int(is_apart);
  }
  const bool is_seen = axes_apart == 1 || (axes_apart > 1 && reach.has_corners);
  return is_seen && has_cells(box) ? std::optional(box) : std::nullopt;
}

void check_box(Lattice lattice, const Region& box) {
  const auto refuse = [&](const auto&... why) {
    fail(function, "the box from ", sparse::text_of(box, lattice.dim), why...);
  };
  for (int axis = 0; axis < lattice.dim; ++axis) {
    const int64_t lower = box.lower.at[axis];
    const int64_t upper = box.upper.at[axis];
    if (upper < lower) {
      refuse(" ends before it starts");
    }
    if (has_cells(box) && (lower % lattice.edge() != 0 || upper % lattice.edge() != 0)) {
      refuse(" cuts through blocks; its corners must be multiples of ", lattice.edge());
    }
    if (has_cells(box) && max(-lower, upper) > lattice.limit()) {
      refuse(" passes the limit of ", lattice.limit());
    }
  }
}

void check_periods(Lattice lattice, const Domain& domain, Reach reach) {
  for (int axis = 0; axis < lattice.dim; ++axis) {
    const int64_t lower = domain.region.lower.at[axis];
    const int64_t upper = domain.region.upper.at[axis];
    if (domain.periodic[axis] && reach.radius > upper - lower) {
      fail(function, "the halo of ", reach.radius, " cells is wider than the period of ",
           upper - lower, " along axis ", axis);
    }
    if (domain.periodic[axis] && max(-lower, upper) + reach.radius > lattice.limit()) {
      fail(function, "the halo passes the limit of ", lattice.limit(), " along axis ", axis);
    }
  }
}

/// The steps from the domain to itself and to its periodic images.
std::vector<Point> shifts_of(const Domain& domain) {
  std::vector<Point> shifts{Point{}};
  for (int axis = 0; axis < 3; ++axis) {
    const int64_t period = domain.region.upper.at[axis] - domain.region.lower.at[axis];
    const std::size_t known = domain.periodic[axis] ? shifts.size() : 0;
    for (std::size_t i = 0; i < 2 * known; ++i) {
      Point shift = shifts[i / 2];
      shift.at[axis] = i % 2 == 0 ? -period : period;
      shifts.push_back(shift);
    }
  }
  return shifts;
}

std::vector<OwnedBox> boxes_with_cells(const std::vector<Region>& regions) {
  std::vector<OwnedBox> boxes;
  for (std::size_t rank = 0; rank < regions.size(); ++rank) {
    if (has_cells(regions[rank])) {
      boxes.push_back({regions[rank], int(rank)});
    }
  }
  return boxes;
}

Region region_around(const std::vector<OwnedBox>& boxes) {
  Region around = boxes.front().region;
  for (const OwnedBox& box : boxes) {
    for (int axis = 0; axis < 3; ++axis) {
      around.lower.at[axis] = min(around.lower.at[axis], box.region.lower.at[axis]);
      around.upper.at[axis] = max(around.upper.at[axis], box.region.upper.at[axis]);
    }
  }
  return around;
}

void link_neighbours(Partition& partition, const std::vector<Point>& shifts) {
  for (const OwnedBox& other : partition.boxes) {
    const auto first = int(partition.links.size());
    for (const Point& back : shifts) {
      if (const auto seen =
              within_reach(partition.own, moved(other.region, back), partition.reach)) {
        partition.links.push_back({*seen, {-back.at[0], -back.at[1], -back.at[2]}});
      }
    }
    if (const auto end = int(partition.links.size()); end > first) {
      partition.neighbours.push_back({other.rank, first, end});
    }
  }
}

/// Most edits that leave a box go to one close by, where the search for their owner then starts.
void put_nearest_first(Partition& partition, const std::vector<Point>& shifts) {
  std::vector<std::pair<int64_t, OwnedBox>> ranked;
  for (const OwnedBox& box : partition.boxes) {
    int64_t least = INT64_MAX;
    for (const Point& shift : shifts) {
      int64_t distance = 0;
      for (int axis = 0; axis < 3; ++axis) {
        distance += max<int64_t>(gap_between(partition.own, moved(box.region, shift), axis) + 1, 0);
      }
      least = min(least, distance);
    }
    ranked.emplace_back(least, box);
  }
  std::ranges::sort(ranked, [](auto& a, auto& b) { return a.first < b.first; });
  std::transform(ranked.begin(), ranked.end(), partition.boxes.begin(),
                 [](const auto& entry) { return entry.second; });
}

Region in_three_dimensions(Region region, int dim) {
  for (int axis = dim; axis < 3; ++axis) {
    region.lower.at[axis] = 0;
    region.upper.at[axis] = 1;
  }
  return region;
}

} // namespace

Partition::Partition(const Communicator& communicator, Lattice blocks, const Region& box,
                     Reach halo, const bool* periodic)
    : lattice(blocks), reach(halo), own(in_three_dimensions(box, blocks.dim)) {
  std::string description = "a halo of " + text_of(reach) + " and the periodic axes {";
  for (int axis = 0; axis < lattice.dim; ++axis) {
    domain.periodic[axis] = periodic[axis];
    description += std::string(axis > 0 ? ", " : "") + (periodic[axis] ? "true" : "false");
  }
  communicator.require_same(description + "}");

  std::vector<Region> regions(communicator.size());
  communicator.check(MPI_Allgather(&own, sizeof(own), MPI_BYTE, regions.data(), sizeof(own),
                                   MPI_BYTE, communicator.get()));
  communicator.together([&] {
    if (reach.radius < 0) {
      fail(function, "the halo's radius is ", reach.radius, ", but must be at least 0");
    }
    check_box(lattice, own);
    boxes = boxes_with_cells(regions);
    if (boxes.empty()) {
      fail(function, "the boxes of all ranks are empty");
    }
    for (const OwnedBox& other : boxes) {
      if (other.rank != communicator.rank() && overlap(own, other.region)) {
        fail(function, "the box from ", sparse::text_of(own, lattice.dim),
             " overlaps that of rank ", other.rank, ", from ",
             sparse::text_of(other.region, lattice.dim));
      }
    }
    domain.region = region_around(boxes);
    check_periods(lattice, domain, reach);
    if (has_cells(own)) {
      const std::vector<Point> shifts = shifts_of(domain);
      link_neighbours(*this, shifts);
      put_nearest_first(*this, shifts);
    }
  });
}

void Partition::check_covers(const char* caller, Reach wanted) const {
  const bool needs_corners = wanted.has_corners && wanted.radius > 0 && lattice.dim > 1;
  if (wanted.radius > reach.radius || (needs_corners && !reach.has_corners)) {
    fail(caller, text_of(wanted), " reaches beyond the grid's halo of ", text_of(reach));
  }
}

Region even_part(Lattice lattice, const Region& whole, int index, int count) {
  if (index < 0 || index >= count) {
    fail("even_box", "there is no rank ", index, " among ", count);
  }
  if (!has_cells(in_three_dimensions(whole, lattice.dim))) {
    return {};
  }
  int64_t first[3] = {};
  int64_t blocks[3] = {};
  for (int axis = 0; axis < lattice.dim; ++axis) {
    first[axis] = whole.lower.at[axis] >> lattice.edge_bits;
    blocks[axis] = ((whole.upper.at[axis] - 1) >> lattice.edge_bits) + 1 - first[axis];
  }
  std::vector<int> primes;
  for (int left = count, factor = 2; left > 1; ++factor) {
    for (; left % factor == 0; left /= factor) {
      primes.insert(primes.begin(), factor);
    }
  }
  // Each factor, the largest first, cuts the longest side. Of equals that is the last, whose faces
  // are contiguous in a block.
  int64_t parts[3] = {1, 1, 1};
  for (const int prime : primes) {
    int longest = 0;
    for (int axis = 1; axis < lattice.dim; ++axis) {
      longest = blocks[axis] * parts[longest] >= blocks[longest] * parts[axis] ? axis : longest;
    }
    parts[longest] *= prime;
  }
  Region part{};
  for (int axis = 0; axis < lattice.dim; ++axis) {
    const int64_t place = index % parts[axis];
    index /= int(parts[axis]);
    part.lower.at[axis] = (first[axis] + blocks[axis] * place / parts[axis]) * lattice.edge();
    part.upper.at[axis] = (first[axis] + blocks[axis] * (place + 1) / parts[axis]) * lattice.edge();
  }
  return part;
}

std::string text_of(const Point& cell, int dim) {
  std::string text = "(";
  for (int axis = 0; axis < dim; ++axis) {
    text += (axis > 0 ? ", " : "") + std::to_string(cell.at[axis]);
  }
  return text + ")";
}

std::string text_of(const Region& region, int dim) {
  return text_of(region.lower, dim) + " to " + text_of(region.upper, dim);
}

} // namespace blockwise::detail::sparse
