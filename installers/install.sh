#!/bin/sh
# Installs Segue for this user on macOS or Linux. It needs neither Python nor administrator rights.
# Run it in Segue's folder, or in a bundle from `segue bundle`, which needs no network.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
case $(uname) in
  Darwin) program="$HOME/Library/Application Support/Segue Program" ;;
  *) program="${XDG_DATA_HOME:-$HOME/.local/share}/Segue Program" ;;
esac
segue="$program/venv/bin/segue"
if [ -x "$segue" ]; then "$segue" stop || true; fi

if [ -d "$here/wheels" ]; then
  python="python$(cat "$here/python-version")"
  command -v "$python" >/dev/null || { echo "This bundle needs $python. Install it, and run this again." >&2; exit 1; }
  "$python" -m venv --clear "$program/venv"
  "$program/venv/bin/python" -m pip install --no-index --no-deps --disable-pip-version-check "$here"/wheels/*.whl
  "$segue" install --models "$here/models"
else
  uv=$(command -v uv || echo "$program/uv/uv")
  if [ ! -x "$uv" ]; then
    installer=$(curl --proto '=https' -fsSL https://astral.sh/uv/install.sh)
    printf '%s\n' "$installer" | UV_UNMANAGED_INSTALL="$program/uv" sh
  fi
  export UV_PYTHON_INSTALL_DIR="$program/python"
  "$uv" venv --clear --seed --python 3.11 "$program/venv"
  "$uv" pip install --python "$program/venv" --torch-backend "${UV_TORCH_BACKEND:-auto}" "$here/.."
  "$segue" install
fi

mkdir -p "$HOME/.local/bin"
[ -e "$HOME/.local/bin/segue" ] || ln -sf "$segue" "$HOME/.local/bin/segue"
echo "Segue is installed. Its command is $HOME/.local/bin/segue"
