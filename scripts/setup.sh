# shellcheck shell=bash
# Shared by the scripts beside it: installs the libraries that are missing and configures
# build/release. GCC 16 and CMake 4.4 must be there already.
# Set Kokkos_ROOT (or Kokkos_DIR) to use your own Kokkos, and CXX if it needs a compiler wrapper.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps
build=$root/build/release
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

say() { printf '== %s\n' "$*" >&2; }

# Runs a command with its output held back, and shows the end of it on failure.
quietly() {
  mkdir -p "$deps"
  "$@" >"$deps/last.log" 2>&1 && return
  tail -n 40 "$deps/last.log" >&2
  say "failed: $*"
  exit 1
}

# Elsewhere than on Debian, CMake names whatever is missing.
install_packages() {
  command -v dpkg-query >/dev/null || return 0
  local missing=() package as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | head -n 1) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >/dev/null 2>&1 || true # an unrelated source may be down
  quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}"
}

debian_mirror() {
  # shellcheck disable=SC2016 # apt expands the field
  apt-get indextargets --no-release-info --format '$(REPO_URI)' | awk '/\/debian\/?$/ && !seen++' |
    grep . && return
  say "apt knows no Debian mirror; install Kokkos and Catch2 3, and set Kokkos_ROOT and Catch2_ROOT"
  return 1
}

# download_source SUITE PACKAGE: prints the path of the package's upstream archive. The sources
# list and state are private, so the system's apt set-up stays as it is.
download_source() {
  local suite=$1 package=$2 folder=$deps/apt/$2 mirror
  if ! compgen -G "$folder/${package}_*.orig.tar.*" >/dev/null; then
    say "downloading Debian's source of $package"
    mirror=$(debian_mirror) || exit 1
    mkdir -p "$folder/lists/partial" "$folder/parts"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
      >"$folder/sources.list"
    local apt=(apt-get -o "Dir::Etc::SourceList=$folder/sources.list"
      -o "Dir::Etc::SourceParts=$folder/parts" -o "Dir::State::Lists=$folder/lists"
      -o "Dir::Cache=$folder")
    quietly "${apt[@]}" update
    (cd "$folder" && quietly "${apt[@]}" source --download-only "$package") || exit 1
  fi
  compgen -G "$folder/${package}_*.orig.tar.*" | grep -v '\.asc$'
}

# build_dependency NAME SOURCE [CMAKE_OPTION...]: installs into .deps/NAME.
build_dependency() {
  local name=$1 source=$2
  shift 2
  say "building $name"
  quietly cmake -S "$source" -B "$deps/build/$name" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_STANDARD=20 -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DCMAKE_INSTALL_PREFIX="$deps/$name" "$@"
  quietly cmake --build "$deps/build/$name" -j "$jobs" --target install
  touch "$deps/$name/complete"
}

unpack_trilinos() {
  [[ -e $deps/src/trilinos/complete ]] && return
  local archive
  archive=$(download_source bookworm trilinos)
  mkdir -p "$deps/src/trilinos"
  tar -xf "$archive" -C "$deps/src/trilinos" --strip-components=2 --wildcards \
    '*/packages/kokkos/*' '*/packages/kokkos-kernels/*'
  touch "$deps/src/trilinos/complete"
}

provide_kokkos() {
  [[ -n ${Kokkos_ROOT:-}${Kokkos_DIR:-} ]] && return
  if [[ ! -e $deps/kokkos-kernels/complete ]]; then
    unpack_trilinos
    # This Kokkos counts on other headers to include <cstdint>.
    build_dependency kokkos "$deps/src/trilinos/kokkos" -DCMAKE_CXX_FLAGS="-include cstdint" \
      -DKokkos_ENABLE_SERIAL=ON -DKokkos_ENABLE_OPENMP=ON
    build_dependency kokkos-kernels "$deps/src/trilinos/kokkos-kernels" \
      -DKokkos_ROOT="$deps/kokkos" -DKokkosKernels_ADD_DEFAULT_ETI=OFF
  fi
  export Kokkos_ROOT=$deps/kokkos KokkosKernels_ROOT=$deps/kokkos-kernels
}

# provide_catch2 NAME [CMAKE_OPTION...]
provide_catch2() {
  [[ -n ${Catch2_ROOT:-} ]] && return
  local name=$1
  shift
  if [[ ! -e $deps/$name/complete ]]; then
    local archive
    archive=$(download_source trixie catch2)
    mkdir -p "$deps/src/catch2"
    tar -xf "$archive" -C "$deps/src/catch2" --strip-components=1
    build_dependency "$name" "$deps/src/catch2" -DCATCH_INSTALL_DOCS=OFF -DCMAKE_UNITY_BUILD=ON "$@"
  fi
  export Catch2_ROOT=$deps/$name
}

install_project_packages() {
  install_packages ninja-build xz-utils libhwy-dev libcli11-dev nlohmann-json3-dev \
    libbenchmark-dev libboost-dev libmpfr-dev libpng-dev python3-numpy python3-pil \
    gfortran libhdf5-dev hdf5-tools python3-h5py libnanovdb-dev python3-vtk9 libopenmpi-dev openmpi-bin
}

# configure [CMAKE_OPTION...]
configure() {
  install_project_packages
  provide_kokkos
  provide_catch2 catch2
  # A build folder remembers its Kokkos and compiler, so another choice starts it afresh.
  local choice="${Kokkos_ROOT:-} ${Kokkos_DIR:-} ${CXX:-}" fresh=()
  [[ $(cat "$build/choice" 2>/dev/null) == "$choice" ]] || fresh=(--fresh)
  quietly cmake -S "$root" --preset release -G Ninja "${fresh[@]}" \
    -DBLOCKWISE_WARNINGS_AS_ERRORS="${BLOCKWISE_WARNINGS_AS_ERRORS:-OFF}" "$@"
  echo "$choice" >"$build/choice"
}

# build_targets TARGET...
build_targets() {
  say "building Blockwise"
  quietly cmake --build "$build" -j "$jobs" --target "$@"
}
