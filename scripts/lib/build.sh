# shellcheck shell=bash

# shellcheck source=scripts/lib/install.sh
source "$(dirname "${BASH_SOURCE[0]}")/install.sh"

# Installs the compiler and libraries, and sets `toolchain` to the CMake options that select them.
install_toolchain() {
  toolchain=()
  toolchain_path=$PATH
  apt_install "$project/scripts/packages/build.apt" && return
  [[ ${ROCMCHECK_INSTALLER:-} != apt ]] || die "apt cannot install the build's packages here"
  provide conda_create "$cache/toolchain" "$project/scripts/packages/build.conda"
  toolchain_path=$cache/toolchain/bin:$PATH
  toolchain=(-DCMAKE_PREFIX_PATH="$cache/toolchain" -DCMAKE_CXX_COMPILER="$cache/toolchain/bin/g++"
    -DCMAKE_EXE_LINKER_FLAGS="-Wl,--disable-new-dtags" -DCMAKE_BUILD_RPATH="$cache/toolchain/lib")
}

# Runs a build tool. Compiles are cached by content, so another checkout of the same code reuses them.
in_toolchain() {
  PATH=$toolchain_path CCACHE_DIR=${CCACHE_DIR:-$cache/ccache} CCACHE_BASEDIR=$project CCACHE_NOHASHDIR=1 \
    CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime "$@"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$1 options
  shift
  options=(-G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "${toolchain[@]}" "$@")
  [[ $(cat "$folder/.configured" 2>/dev/null) == "$project ${options[*]}" ]] && return
  rm -f "$folder/CMakeCache.txt"
  quietly in_toolchain cmake -S "$project" -B "$folder" "${options[@]}" || die "CMake failed"
  echo "$project ${options[*]}" >"$folder/.configured"
}

# build FOLDER [TARGET...]
build() {
  local folder=$1 cores
  shift
  cores=$(nproc)
  # A login node has many cores, and as many users.
  local ninja=(in_toolchain ninja -C "$folder" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < 8 ? cores : 8))}" "$@")
  if [[ -x $folder/rocmcheck ]]; then
    quietly "${ninja[@]}" || die "the build failed"
    return
  fi
  say "building in $folder; the first build takes some minutes"
  if [[ -t 2 ]]; then
    "${ninja[@]}" >&2 </dev/null
  else
    quietly "${ninja[@]}"
  fi || die "the build failed"
}

# The optimised build that scripts/run, scripts/test and scripts/bench share.
build_release() {
  local werror=OFF
  [[ -z ${CI:-} ]] || werror=ON
  install_toolchain
  configure "$project/build" -DCMAKE_BUILD_TYPE=Release -DROCMCHECK_TESTS=ON -DROCMCHECK_WERROR=$werror
  build "$project/build" "$@"
}
