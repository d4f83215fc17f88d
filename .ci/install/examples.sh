#!/usr/bin/env bash
# Fetches and compiles what the Go and TypeScript examples depend on, so that their tests only build the examples.
set -euo pipefail
cd "$(dirname "$0")/../.."
buf=$PWD/.venv/bin/buf
(cd examples/go && "$buf" generate && go build ./...)
(cd examples/typescript && npm ci --no-audit --no-fund)
