#!/bin/sh
# Installs the real programs that the tests run against. Tests skip loudly for any that is missing, and fail in CI.
set -u
cd "$(dirname "$0")/.."
PATH=$PWD/.venv/tools/bin:$PATH:/usr/sbin

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi; }
has() { command -v "$1" >/dev/null; }

packages=
has dovecot || packages="$packages dovecot-imapd"
has khal || packages="$packages khal"
has openssl || packages="$packages openssl"
has searx-run || packages="$packages searx"
has systemd-analyze || packages="$packages systemd"
if [ -n "$packages" ]; then
    echo "Installing$packages."
    as_root apt-get update -qq >/dev/null
    for package in $packages; do # one by one: a release that lacks one must not cost the others
        if ! as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "$package" >/dev/null; then
            echo "WARNING: could not install $package with apt; the tests that need it will not run." >&2
        elif [ "$package" = dovecot-imapd ]; then
            # The package starts a server on every interface. The tests start their own, on loopback.
            { as_root systemctl disable --now dovecot.service dovecot.socket || as_root service dovecot stop; } >/dev/null 2>&1
        fi
    done
fi

if ! has ntfy || ! has llama-server; then
    echo "Installing ntfy and llama-server from conda-forge."
    micromamba create --quiet --yes --prefix "$PWD/.venv/tools" --channel conda-forge ntfy 'llama.cpp=*=cpu*' >/dev/null ||
        echo "WARNING: that needs micromamba; the tests that use ntfy or llama-server will not run." >&2
fi

if ! has ollama; then
    echo "Installing Ollama from conda-forge."
    # In a prefix of its own: beside llama.cpp it loads the wrong libggml and crashes.
    micromamba create --quiet --yes --prefix "$PWD/.venv/ollama" --channel conda-forge 'ollama=*=cpu*' >/dev/null &&
        mkdir -p .venv/tools/bin && ln -sf "$PWD/.venv/ollama/bin/ollama" .venv/tools/bin/ ||
        echo "WARNING: that needs micromamba; the tests that use Ollama will not run." >&2
fi

if [ ! -d .venv/tools/templates ]; then
    echo "Taking the chat templates of other models from llama.cpp's source."
    source=$(mktemp -d)
    sh scripts/llama-source.sh "$source" && mkdir -p .venv/tools &&
        mv "$source/vendor/llama.cpp/models/templates" .venv/tools/ ||
        echo "WARNING: could not fetch it; the tests of those templates will not run." >&2
    rm -rf "$source"
fi

.venv/bin/python -c 'from kotonia.model.download import ENCODER, fetch; fetch("smollm2-135m"); fetch(ENCODER)' ||
    echo "WARNING: could not fetch the small test models; the tests that use them will not run." >&2
