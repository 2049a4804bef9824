# Sourced by the other scripts: installs Debian or Ubuntu packages that are missing.

build_packages=(
  cmake g++ ninja-build libcli11-dev libfftw3-dev libfmt-dev libhdf5-openmpi-dev libjs-chart.js
  libnifti2-dev libopenmpi-dev libtiff-dev libvtk9-dev libxxhash-dev libyaml-cpp-dev
  nlohmann-json3-dev doctest-dev openmpi-bin
)
test_packages=(
  dpkg-dev file locales procps python3-h5py python3-jsonschema python3-nibabel python3-numpy
  python3-pytest python3-tifffile python3-yaml
)

install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. These packages, or their like, must be there: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing packages with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
