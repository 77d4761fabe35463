"""Cuts shell commands from the manual, so that the tests run what a reader would."""

import re

from harness import SOURCE


def recipes(page):
    """The commands in a page's `sh` blocks, by the heading that they stand under."""
    found = {}
    for section in re.split(r"^#+ ", (SOURCE / "docs" / page).read_text(), flags=re.M)[1:]:
        for block in re.findall(r"^```sh\n(.*?)^```", section, re.M | re.S):
            found.setdefault(section.partition("\n")[0], []).extend(
                re.split(r"\n(?! )", block.strip()))
    return found


def with_stand_ins(recipe, stand_ins):
    """Replaces the words for what this machine lacks. Each must be there."""
    for words, stand_in in stand_ins.items():
        assert words in recipe, f"{words} is not in {recipe}"
        recipe = recipe.replace(words, stand_in)
    return recipe
