# shellcheck shell=bash
# Sourced by the other scripts. RocksDB needs libclang, and says so only after its C++ has compiled, so this looks first.

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null
}

# Installs those of some Debian packages that are missing, or says how to.
install_packages() {
  local package missing=() admin=(env)
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  local advice="as root, run: apt-get update && apt-get install ${missing[*]}"
  if ((EUID != 0)); then
    has sudo || fail "packages are missing; $advice"
    admin=(sudo)
    # Without a terminal, nobody can type a password.
    [[ -t 0 ]] || admin=(sudo -n)
  fi
  echo "Installing ${missing[*]}" >&2
  # One unreachable third-party repository fails the update, and need not stop the installation.
  "${admin[@]}" apt-get update -qq >&2 || true
  "${admin[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 ||
    fail "packages could not be installed; $advice"
}

has_libclang() {
  [[ -n ${LIBCLANG_PATH:-} ]] || compgen -G '/usr/lib*/libclang.so*' >/dev/null ||
    compgen -G '/usr/lib/llvm*/lib/libclang.so' >/dev/null
}

prepare_build() {
  has cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  has cargo || fail "Rust is missing; install it from https://rustup.rs"
  if [[ $(uname) == Darwin ]]; then
    xcode-select -p >/dev/null 2>&1 || fail "libclang and a C++ compiler are missing; run: xcode-select --install"
  elif ! { has "${CXX:-c++}" && has_libclang; }; then
    has apt-get || fail "install a C++ compiler and libclang with its headers, or set LIBCLANG_PATH"
    install_packages g++ libclang-dev
  fi
  local root
  root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
  # shellcheck source=scripts/rocksdb.sh
  source "$root/scripts/rocksdb.sh"
  prepare_rocksdb "$root"
}
