#!/usr/bin/env bash
# Installs what `npm run test:peers` needs, most of it from conda-forge into .tools/. Safe to run again.
set -euo pipefail

cd "$(dirname "$0")/.."
tools="$PWD/.tools"

# install NAME PACKAGE...: one environment a peer, made again only when its packages change.
install() {
  local prefix="$tools/$1"
  shift
  if [[ -f "$prefix/.installed" && "$(<"$prefix/.installed")" == "$*" ]]; then
    return
  fi
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed to install $*. Put it on the PATH and run this script again." >&2
    exit 1
  fi
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
  echo "$*" >"$prefix/.installed"
}

install opentofu opentofu=1.11 terraform-provider-azurerm=4.74 openssl
install bicep bicep=0.29
install node24 nodejs=24
install gitea gitea=1.25
install kustomize kustomize=5.8

npm ci --prefix test/peers
npm ci --prefix scripts/generator

# Chromium comes from the system, which keeps it patched.
if [[ -z "${CHROMIUM:-}" ]] && ! command -v chromium >/dev/null; then
  if [[ $EUID -ne 0 ]] || ! command -v apt-get >/dev/null; then
    echo "Chromium is needed. Install it (on Debian: sudo apt-get install chromium), or set CHROMIUM to its path." >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq --no-install-recommends chromium
fi
