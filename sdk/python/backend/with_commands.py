"""maturin's build backend, with the commands `algal` and `algalc` added to the wheel.

maturin builds either an extension or binaries, but it installs whatever is in `algal._native.data/scripts`.
The setting `profile` names Cargo's profile, which is `release` by default.
"""

import json
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

import maturin

DATA = Path("algal._native.data")

if not shutil.which("cargo"):
    raise SystemExit("algal is built from source, which needs Rust's `cargo` on the PATH, and a C compiler")

prepare_metadata_for_build_wheel = maturin.prepare_metadata_for_build_wheel


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    profile = (config_settings or {}).get("profile", "release")
    arguments = ["--profile", profile, *maturin.get_maturin_pep517_args(config_settings)]
    commands = build_commands(profile)
    (DATA / "scripts").mkdir(parents=True, exist_ok=True)
    try:
        for command in commands:
            shutil.copy(command, DATA / "scripts")
        settings = {"maturin.build-args": shlex.join(arguments)}
        return str(maturin.build_wheel(wheel_directory, settings, metadata_directory))
    finally:
        shutil.rmtree(DATA)


def build_commands(profile: str) -> list[str]:
    cargo = ["cargo", "build", "--locked", "--package", "algal-cli", "--bins", "--profile", profile]
    built = subprocess.run([*cargo, "--message-format", "json-render-diagnostics"], stdout=subprocess.PIPE)
    if built.returncode:
        raise SystemExit("cargo could not build the commands")
    messages = map(json.loads, built.stdout.splitlines())
    return [message["executable"] for message in messages if message.get("executable")]
