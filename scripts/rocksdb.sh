# shellcheck shell=bash
# Sourced by prerequisites.sh. Finds or compiles RocksDB, which is most of a first build.

# More units need less memory each, and parse the headers more often.
rocksdb_units=12

# Sets `features` to the arguments with which Cargo links the system's RocksDB, or else one that is compiled here.
# PHOTOLORE_ROCKSDB=bundled passes over the system's, for a binary that is to run elsewhere.
# shellcheck disable=SC2034  # The caller reads `features`.
prepare_rocksdb() {
  local root=$1 source folder
  features=()
  [[ $(uname) == Linux ]] || return 0
  has pkg-config || install_packages pkgconf
  features=(--features system-rocksdb)
  if [[ ${PHOTOLORE_ROCKSDB:-} != bundled ]] && pkg-config --atleast-version=9.10.0 rocksdb; then
    # One outside the linker's own folders must be found at run time too.
    folder=$(pkg-config --variable=libdir rocksdb)
    export RUSTFLAGS="${RUSTFLAGS:-} -C link-arg=-Wl,-rpath,$folder"
    return 0
  fi
  source=$(cargo metadata --locked --format-version 1 --manifest-path "$root/Cargo.toml" |
    grep -o '"manifest_path":"[^"]*/oxrocksdb-sys-[^"/]*' | cut -d '"' -f 4)
  folder=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}/${source##*/}")
  [[ -f $folder/rocksdb.pc ]] || compile_rocksdb "$source" "$folder"
  export PKG_CONFIG_PATH=$folder
}

# Oxigraph's own sources, with its options. Each file parses the same headers, so many are compiled as one unit.
compile_rocksdb() (
  local source=$1 folder=$2 files unit version
  echo "Compiling RocksDB, once" >&2
  rm -rf "$folder" && mkdir -p "$folder" && cd "$folder" || exit
  mapfile -t files < <(sed -n '/^LIB_SOURCES =/,/^ifeq/p' "$source/rocksdb/src.mk" | grep -o '[^ ]*\.cc')
  for unit in "${!files[@]}"; do
    printf '#include "%s"\n' "${files[unit]/#util\/build_version/../api/build_version}" \
      >>"unit$((unit * rocksdb_units / ${#files[@]})).cc"
  done
  printf '%s\n' unit*.cc | xargs -P "$(nproc)" -n 1 "${CXX:-c++}" -c -std=c++20 -O2 -fPIC -w \
    -ffunction-sections -fdata-sections -I"$source/rocksdb" -I"$source/rocksdb/include" -I"$source/lz4/lib" \
    -DNDEBUG -DLZ4 -DOS_LINUX -DROCKSDB_PLATFORM_POSIX -DROCKSDB_LIB_IO_POSIX -DHAVE_UINT128_EXTENSION
  "${CC:-cc}" -c -O3 -fPIC "$source"/lz4/lib/lz4{,hc}.c
  ar rcs librocksdb.a ./*.o && rm ./*.o
  cp -R "$source/rocksdb/include" .
  version=$(awk '/#define ROCKSDB_(MAJOR|MINOR|PATCH) / { print $3 }' include/rocksdb/version.h | paste -sd .)
  printf '%s\n' 'Name: rocksdb' 'Description: RocksDB' "Version: $version" \
    "Cflags: -I\${pcfiledir}/include" "Libs: -L\${pcfiledir} -lrocksdb" >rocksdb.pc
)
