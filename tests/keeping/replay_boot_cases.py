#!/usr/bin/env python3
"""Plays fixtures/composition/boot-cases.toml in a real DSH, inside bubblewrap and with no network.

Usage: replay_boot_cases.py PATH_TO_DSH [CASE...]
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

CASES = Path(__file__).parents[2] / "fixtures/composition/boot-cases.toml"
PLUGIN = "import fs from 'node:fs'; export function apply() { fs.appendFileSync(process.env.HOME + '/loaded', 'x') }"
OWN_BUNDLES = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-headless"]


def lay_out(profile: Path, case: dict) -> None:
    manifest = {"dsh": {"profile": {"bundles": OWN_BUNDLES + case.get("bundles", [])}}}
    files = {"package.json": json.dumps(manifest), "cordis.patch.yml": case.get("patch", "[]\n"), "plugin.mjs": PLUGIN}
    profile.mkdir(parents=True)
    for name, text in (files | case.get("files", {})).items():
        if text:
            (profile / name).parent.mkdir(parents=True, exist_ok=True)
            (profile / name).write_bytes(text.replace("{PROFILE}", str(profile)).encode().replace(b"{FF}", b"\xff"))


def outcome(dsh: str, scratch: Path, name: str, case: dict) -> str:
    home = scratch / name
    lay_out(home / ".dsh/profiles/headless", case)
    (home / "once.yml").write_text("[{id: llm-retry, disabled: true}, {id: session-title-llm, disabled: true}]")
    environment = {
        "PATH": "/usr/bin:/bin",
        "HOME": str(home),
        "TMPDIR": str(home),
        "DSH_HOME": str(home / ".dsh"),
        "PKG_NATIVE_CACHE_PATH": str(scratch / "cache"),
        "DSH_TELEMETRY_DISABLED": "1",
        "DEEPSEEK_API_KEY": "unused",
        "DEEPSEEK_BASE_URL": "http://127.0.0.1:9",
    }
    sandbox = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-net", "--unshare-pid"]
    sandbox += ["--die-with-parent", "--bind", scratch, scratch, "--chdir", home]
    command = [*sandbox, dsh, "--profile", "headless", "--patch", "once.yml", "hello"]
    try:
        run = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=40)
    except subprocess.TimeoutExpired:
        return "fails"
    # Nothing listens in the sandbox, so an agent that started fails to reach its model.
    if b"TRANSPORT" not in run.stdout + run.stderr:
        return "fails"
    loaded = (home / "loaded").stat().st_size if (home / "loaded").exists() else 0
    return "boots" if loaded == case.get("plugins", 0) else "drops"


def main() -> int:
    dsh, *chosen = sys.argv[1:]
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name, case in tomllib.loads(CASES.read_text()).items():
            if not chosen or name in chosen:
                seen = outcome(dsh, Path(scratch), name, case)
                wrong += seen != case["dsh"]
                print("ok   " if seen == case["dsh"] else "WRONG", name, seen, flush=True)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
