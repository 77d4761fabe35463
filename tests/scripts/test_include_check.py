"""scripts/check_includes.py must fail on what the table in docs/code.md does not allow."""
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check_includes.py"
PAGE = """# A map

## Folders

| Under `src/` | Job | Uses |
|---|---|---|
| `board/` | clocks | |
| `inspect/` | plain data | `board/` |
| `cli/` | commands, which know nothing of `board/` | `inspect/` |

## Another table

| `extra/` | not a row of the folders' table | |
"""


def check(root, name, *headers):
    (root / "docs").mkdir()
    (root / "docs/code.md").write_text(PAGE)
    source = root / "src" / name
    source.parent.mkdir(parents=True)
    source.write_text("#include <stdio.h>\n" + "".join(f'#include "{h}"\n' for h in headers))
    result = subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)
    return result.returncode, result.stderr


@pytest.mark.parametrize("name, header", [
    ("cli/run/run.c", "inspect/board.h"),
    ("cli/run/run.c", "cli/options.h"),
    ("inspect/board.c", "board/lock.h"),
    ("inspect/board.h", "inspect/devices.h"),
])
def test_allowed_includes_pass(tmp_path, name, header):
    assert check(tmp_path, name, "edgepipe.h", "base/error.h", header) == (0, "")


@pytest.mark.parametrize("name, header, subject", [
    ("cli/run/run.c", "board/lock.h", "cli/"),
    ("cli/main.c", "../board/lock.h", "cli/"),
    ("cli/main.c", "base/../board/lock.h", "cli/"),
    ("board/lock.h", "cli/options.h", "board/"),
    ("inspect/board.h", "board/lock.h", "a header in inspect/"),
])
def test_a_forbidden_include_fails_with_its_line(tmp_path, name, header, subject):
    complaint = f'src/{name}:2: {subject} may not include "{header}"\n'
    assert check(tmp_path, name, header) == (1, complaint)


def test_a_folder_that_the_table_lacks_fails(tmp_path):
    status, complaint = check(tmp_path, "extra/extra.c")
    assert status == 1 and "lacks src/extra/" in complaint
