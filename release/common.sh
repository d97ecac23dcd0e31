# shellcheck shell=bash disable=SC2034
# What `build` and `try` both need. They source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
mkdir -p "${CARGO_TARGET_DIR:=$root/target}"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR ALGAL_PROFILE=${ALGAL_PROFILE:-dist} PIP_DISABLE_PIP_VERSION_CHECK=1

all_parts=(commands temporal platonik crate python node vscode)
version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$root/Cargo.toml")
platform=$(rustc --print host-tuple)
built=$CARGO_TARGET_DIR/$ALGAL_PROFILE
[ "$ALGAL_PROFILE" != dev ] || built=$CARGO_TARGET_DIR/debug
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

is_part() { [[ " ${all_parts[*]} " == *" $1 "* ]]; }

# macOS has only the second.
sha256() { if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }
