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
| `cpu/` | rows | |
| `inspect/` | plain data | `board/` |
| `cli/` | commands, which know nothing of `board/` | `inspect/` |

## Another table

| `extra/` | not a row of the folders' table | |
"""


def check(root, name, *headers):
    return check_files(root, {name: headers})


def check_files(root, files):
    (root / "docs").mkdir()
    (root / "docs/code.md").write_text(PAGE)
    for name, headers in files.items():
        source = root / "src" / name
        source.parent.mkdir(parents=True, exist_ok=True)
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


@pytest.mark.parametrize("first, second", [
    ("board/limits.c", "cli/limits.h"),
    ("cli/run/input.c", "cli/stream/input.c"),
    ("cli/vectors.h", "cpu/neon/vectors.h"),
])
def test_two_modules_with_one_name_fail(tmp_path, first, second):
    complaint = f"src/{second[:-2]}: it has the same name as src/{first[:-2]}\n"
    assert check_files(tmp_path, {first: [], second: []}) == (1, complaint)


def test_a_source_with_its_header_and_the_mirrored_folders_pass(tmp_path):
    files = {"board/lock.c": ["board/lock.h"], "board/lock.h": [],
             "cpu/avx2/blur.c": [], "cpu/avx512/blur.c": [], "cpu/neon/blur.c": []}
    assert check_files(tmp_path, files) == (0, "")


def test_each_circle_fails_even_if_it_goes_through_sources(tmp_path):
    files = {"board/a.c": ["board/b.h"], "board/b.h": ["board/c.h"], "board/c.c": ["board/a.h"],
             "cli/x.h": ["cli/y.h"], "cli/y.c": ["cli/x.h"], "cli/outside.c": ["cli/x.h"]}
    status, complaints = check_files(tmp_path, files)
    circles = [line.partition("a circle of includes: ")[2] for line in complaints.splitlines()]
    assert status == 1
    assert sorted(sorted(circle.split(" -> ")[1:]) for circle in circles) == [
        ["board/a", "board/b", "board/c"], ["cli/x", "cli/y"]]
