"""The manual's examples, run one after the other on a fake board."""

import re

from harness import SOURCE

ON_THE_FAKE_BOARD = """
from functools import partial
edgepipe.process = partial(edgepipe.process, **BOARD)
edgepipe.score = partial(edgepipe.score, **BOARD)
edgepipe.Filter = partial(edgepipe.Filter, **BOARD)
"""


def test_the_examples(script, board):
    examples = re.findall(r"```python\n(.*?)```", (SOURCE / "docs/python.md").read_text(), re.S)
    output = script(ON_THE_FAKE_BOARD + "".join(examples) + "print(edges.any(), soft.shape)",
                    EDGEPIPE_OPENCL_LIBRARY="/nonexistent").finish()
    assert re.fullmatch(r"native CPU .*\nno_device .*\nTrue \(1080, 1920, 3\)\n", output)
    assert board.clocks() == board.untouched()
