#!/usr/bin/env bash
# A PostgreSQL server and its client programs, for the store and replica tests.
set -euo pipefail
if ! command -v initdb >/dev/null && ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
  apt=(apt-get -qq -o DPkg::Lock::Timeout=300)
  [ "$(id -u)" = 0 ] || apt=(sudo --preserve-env=DEBIAN_FRONTEND "${apt[@]}")
  export DEBIAN_FRONTEND=noninteractive
  "${apt[@]}" update
  "${apt[@]}" install --yes --no-install-recommends postgresql
fi
