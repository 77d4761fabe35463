"""Holds the includes under src/ to the "Folders" table in docs/code.md.

Usage: check_includes.py [ROOT]
"""
import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC_HEADER = "edgepipe.h"
SOURCE_SUFFIXES = {".c", ".h", ".cpp"}
FOLDER_NAME = re.compile(r"`([\w-]+)/`")
INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]*)"')


def read_table(page: Path) -> dict[str, set[str]]:
    """Maps each folder in the table's first column to the folders in its third."""
    section = page.read_text().partition("\n## Folders\n")[2].partition("\n## ")[0]
    uses = {}
    for line in section.splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if len(cells) >= 3 and (folder := FOLDER_NAME.fullmatch(cells[0])):
            uses[folder[1]] = set(FOLDER_NAME.findall(cells[2]))
    return uses


def check_file(source: Path, folder: str, uses: set[str]) -> Iterator[tuple[int, str]]:
    """Gives the line number and the complaint for each include that is not allowed."""
    # The command includes these headers, and must not see the library's inside through them.
    is_inspect_header = folder == "inspect" and source.suffix == ".h"
    allowed = {folder, "base"} | (set() if is_inspect_header else uses)
    subject = "a header in inspect/" if is_inspect_header else f"{folder}/"
    for number, line in enumerate(source.read_text().splitlines(), 1):
        include = INCLUDE.match(line)
        if not include or include[1] == PUBLIC_HEADER:
            continue
        if posixpath.normpath(include[1]).partition("/")[0] not in allowed:
            yield number, f'{subject} may not include "{include[1]}"'


def check_tree(root: Path) -> Iterator[str]:
    table = read_table(root / "docs/code.md")
    for folder in sorted(path for path in (root / "src").iterdir() if path.is_dir()):
        if folder.name not in table:
            yield f'docs/code.md:1: the "Folders" table lacks src/{folder.name}/'
            continue
        for source in sorted(folder.rglob("*")):
            if source.suffix in SOURCE_SUFFIXES:
                for number, complaint in check_file(source, folder.name, table[folder.name]):
                    yield f"{source.relative_to(root)}:{number}: {complaint}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    complaints = list(check_tree(root))
    for complaint in complaints:
        print(complaint, file=sys.stderr)
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
