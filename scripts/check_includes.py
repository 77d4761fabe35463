"""Holds the includes under src/ to the "Folders" table in docs/code.md.

It also refuses two modules with one name, and a circle of includes. A module is a source and its
header.

Usage: check_includes.py [ROOT]
"""
import graphlib
import itertools
import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC_HEADER = "edgepipe.h"
SOURCE_SUFFIXES = {".c", ".h", ".cpp"}
# Their files have the same names, on purpose.
MIRRORS = {"cpu/avx2", "cpu/avx512", "cpu/neon"}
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


def read_modules(sources: Path) -> dict[str, set[str]]:
    """Maps each module, as "folder/name", to the others that it includes."""
    modules: dict[str, set[str]] = {}
    for source in sorted(sources.rglob("*")):
        if source.suffix in SOURCE_SUFFIXES:
            module = source.relative_to(sources).with_suffix("").as_posix()
            includes = filter(None, map(INCLUDE.match, source.read_text().splitlines()))
            used = {posixpath.splitext(posixpath.normpath(found[1]))[0] for found in includes}
            modules.setdefault(module, set()).update(used - {module})
    return modules


def check_names(modules: dict[str, set[str]]) -> Iterator[str]:
    for first, second in itertools.combinations(modules, 2):
        folder, name = posixpath.split(first)
        other_folder, other_name = posixpath.split(second)
        if name == other_name and not {folder, other_folder} <= MIRRORS:
            yield f"src/{second}: it has the same name as src/{first}"


def check_circles(modules: dict[str, set[str]]) -> Iterator[str]:
    """Cuts each circle that it has named, and looks for another."""
    uncut = {module: set(used) for module, used in modules.items()}
    while True:
        try:
            graphlib.TopologicalSorter(uncut).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            yield f"src/{circle[0]}: a circle of includes: {' -> '.join(circle)}"
            uncut[circle[0]].remove(circle[1])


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
    modules = read_modules(root / "src")
    yield from check_names(modules)
    yield from check_circles(modules)


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    complaints = list(check_tree(root))
    for complaint in complaints:
        print(complaint, file=sys.stderr)
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
