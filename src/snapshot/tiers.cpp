#include "snapshot/tiers.hpp"

#include <blockwise/detail/backend/memory_hints.hpp>
#include <blockwise/error.hpp>

namespace blockwise::detail {

void SnapshotTiers::Tier::add(int64_t step, const Snapshot& snapshot) {
  steps[snapshot.serial] = step;
  bytes += snapshot.bytes;
}

void SnapshotTiers::Tier::remove(const Snapshot& snapshot) {
  bytes -= steps.erase(snapshot.serial) * snapshot.bytes;
}

SnapshotTiers::SnapshotTiers(const SnapshotArena& arena, const SnapshotOptions& options,
                             const std::string& field, Copy copy)
    : m_arena(arena), m_host_budget(options.host_bytes), m_copy(std::move(copy)) {
  if (options.file.empty()) {
    if (options.mode != FileMode::create) {
      fail("SnapshotStore", "the options have a file mode, but no file");
    }
    return;
  }
  for (const auto& [step, record] : m_file.emplace(options.file, options.mode, field).records()) {
    m_snapshots[step] = {record.bytes, 0, true};
  }
}

SnapshotUsage SnapshotTiers::usage() const {
  SnapshotUsage usage;
  usage.device = {m_device.steps.size(), m_device.bytes};
  usage.host = {m_host.steps.size(), m_host.bytes};
  for (const auto& [step, snapshot] : m_snapshots) {
    usage.all = {usage.all.snapshots + 1, usage.all.bytes + snapshot.bytes};
    if (snapshot.in_file) {
      usage.file = {usage.file.snapshots + 1, usage.file.bytes + snapshot.bytes};
    }
  }
  return usage;
}

void SnapshotTiers::add(int64_t step, const uint8_t* stream, uint64_t bytes) {
  if (const auto earlier = m_snapshots.find(step); earlier != m_snapshots.end()) {
    leave_memory(earlier->second);
  }
  Snapshot snapshot{bytes, ++m_puts, false, make_room_on_device(bytes)};
  if (snapshot.device != nullptr) {
    m_copy(snapshot.device, stream, bytes);
    m_device.add(step, snapshot);
  } else {
    snapshot.host = copy_on_host(stream, bytes);
    m_host.add(step, snapshot);
  }
  m_snapshots[step] = std::move(snapshot);
  spill_quietly();
}

uint8_t* SnapshotTiers::make_room_on_device(uint64_t bytes) {
  uint8_t* room = m_arena.take(bytes);
  while (room == nullptr && bytes <= m_arena.capacity() && !host_is_overfull()) {
    move_to_host(m_device.steps.begin()->second);
    spill_quietly();
    room = m_arena.take(bytes);
  }
  return room;
}

void SnapshotTiers::spill_quietly() {
  try {
    while (host_is_overfull() && m_file) {
      move_to_file(m_host.steps.begin()->second);
    }
  } catch (const Error&) {
    return; // require_room tries again, on a thread that can tell the caller
  }
}

void SnapshotTiers::require_room() {
  while (host_is_overfull()) {
    if (return_to_device(m_host.steps.rbegin()->second)) {
      continue;
    }
    if (!m_file) {
      fail("SnapshotStore::put", "the store is full, with ", m_device.bytes,
           " bytes of snapshots on the device and ", m_host.bytes,
           " on the host; raise a budget, name a file, or erase steps");
    }
    move_to_file(m_host.steps.begin()->second);
  }
}

bool SnapshotTiers::return_to_device(int64_t step) {
  Snapshot& snapshot = m_snapshots.at(step);
  uint8_t* room = m_arena.take(snapshot.bytes);
  if (room != nullptr) {
    m_copy(room, snapshot.host.get(), snapshot.bytes);
    leave_memory(snapshot);
    snapshot.device = room;
    m_device.add(step, snapshot);
  }
  return room != nullptr;
}

std::unique_ptr<uint8_t[]> SnapshotTiers::copy_on_host(const uint8_t* stream, uint64_t bytes) {
  std::unique_ptr<uint8_t[]> copy;
  while (!copy) {
    try {
      copy.reset(new uint8_t[bytes]);
    } catch (const std::bad_alloc&) {
      if (!m_file || m_host.steps.empty()) {
        throw;
      }
      move_to_file(m_host.steps.begin()->second);
    }
  }
  prefer_huge_pages(reinterpret_cast<char*>(copy.get()), bytes);
  m_copy(copy.get(), stream, bytes);
  return copy;
}

uint8_t* SnapshotTiers::passage(uint64_t bytes) {
  m_passage.resize(max<uint64_t>(m_passage.size(), bytes));
  return m_passage.data();
}

void SnapshotTiers::move_to_host(int64_t step) {
  Snapshot& snapshot = m_snapshots.at(step);
  auto copy = copy_on_host(snapshot.device, snapshot.bytes);
  leave_memory(snapshot);
  snapshot.host = std::move(copy);
  m_host.add(step, snapshot);
}

void SnapshotTiers::move_to_file(int64_t step) {
  write(step);
  leave_memory(m_snapshots.at(step));
}

void SnapshotTiers::write(int64_t step) {
  Snapshot& snapshot = m_snapshots.at(step);
  if (snapshot.in_file) {
    return;
  }
  if (!snapshot.host) {
    m_copy(passage(snapshot.bytes), snapshot.device, snapshot.bytes);
  }
  m_file->append(step, snapshot.host ? snapshot.host.get() : m_passage.data(), snapshot.bytes);
  snapshot.in_file = true;
}

void SnapshotTiers::leave_memory(Snapshot& snapshot) {
  if (snapshot.device != nullptr) {
    m_arena.give_back(snapshot.device, snapshot.bytes);
  }
  m_device.remove(snapshot);
  m_host.remove(snapshot);
  snapshot.device = nullptr;
  snapshot.host.reset();
}

std::function<void()> SnapshotTiers::loader(int64_t step, uint8_t* target) {
  const Snapshot& snapshot = m_snapshots.at(step);
  if (snapshot.host) {
    return [this, target, &snapshot] { m_copy(target, snapshot.host.get(), snapshot.bytes); };
  }
  return [this, target, record = m_file->records().at(step)] {
    m_file->file().read(record.stream_offset(), record.bytes, passage(record.bytes));
    m_copy(target, m_passage.data(), record.bytes);
  };
}

bool SnapshotTiers::erase(int64_t step) {
  const auto found = m_snapshots.find(step);
  if (found == m_snapshots.end()) {
    return false;
  }
  if (m_file) {
    m_file->erase(step);
  }
  leave_memory(found->second);
  m_snapshots.erase(found);
  return true;
}

void SnapshotTiers::flush() {
  if (!m_file) {
    fail("SnapshotStore::flush", "the store has no file");
  }
  for (const Tier* tier : {&m_host, &m_device}) {
    for (const auto& [serial, step] : tier->steps) {
      write(step);
    }
  }
  m_file->sync();
}

} // namespace blockwise::detail
