#!/usr/bin/env bash
# nginx, Docker Compose and kubectl, which the tests of deploy/ use with no engine or cluster.
set -euo pipefail
root=()
[ "$(id -u)" = 0 ] || root=(sudo --preserve-env=DEBIAN_FRONTEND)

if ! command -v nginx >/dev/null; then
  export DEBIAN_FRONTEND=noninteractive
  "${root[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 update
  "${root[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends nginx
fi

# Debian's Compose is version 1, which cannot read our file.
from_conda_forge() {
  local program=$1 package=$2 folder
  folder=$(mktemp -d)
  micromamba create --yes --quiet --prefix "$folder/env" --channel conda-forge "$package"
  "${root[@]}" install "$folder/env/bin/$program" /usr/local/bin/
  rm -rf "$folder"
}
docker compose version >/dev/null 2>&1 || command -v docker-compose >/dev/null || from_conda_forge docker-compose docker-compose
command -v kubectl >/dev/null || from_conda_forge kubectl kubernetes-client
