"""The secret scanner needs no network, tries no key online, and has no cache that could be forged."""

import re
import subprocess
from pathlib import Path

import pytest

import covenant

NPM = "npm" + "_Zr8Kq2Vt7Nw4Hx9Lb3Mc6Pd1Sf5Gj0Tya7Qe"


def test_the_library_works_offline_and_without_a_cache(project, tmp_path):
    if subprocess.run("unshare -rn true", shell=True, capture_output=True).returncode:
        pytest.skip("this system gives no network namespace")
    project.adopt({"use": ["secrets"]})
    offline = f"KF_RULE_CACHE_DIR={tmp_path}/theirs unshare -rn pdks check"
    project.write({"node_modules/a.js": f"{NPM}\n"})
    assert project.run(f"git add -A; {offline}").exit == 2
    assert not (tmp_path / "theirs").exists()


def test_no_code_can_try_a_key_online():
    folder = Path(covenant.__file__).parent
    imports = [
        line for path in folder.rglob("*.py") for line in path.read_text().splitlines() if "kingfisher_sdk" in line
    ]
    names = {name for line in imports for name in re.findall(r"\w+", line.partition(" import ")[2].partition("#")[0])}
    assert names == {"Rules", "ScanInput", "Scanner"}
