"""scripts/arm-cost.sh must count exactly, and fail above a limit."""
import sys
from collections import Counter
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts/arm"))
import cost  # noqa: E402
import cycles  # noqa: E402
import execution  # noqa: E402

CODE = """----------------
IN: main
0x5500001000:  d2800060  movz     x0, #0x3
0x5500001004:  94000003  bl       #0x5500001010

----------------
IN: blur
0x5500001010:  4e218400  add      v0.16b, v0.16b, v1.16b
0x5500001014:  f1000400  subs     x0, x0, #0x1
0x5500001018:  54ffffc1  b.ne     #0x5500001010

----------------
IN:
0x5503000000:  d65f03c0  ret

"""
MAIN, BLUR, LIBRARY = 0x5500001000, 0x5500001010, 0x5503000000


def path_of(*executions):
    log = CODE + "".join(f"Trace {thread}: 0x7f00 [00001001/{address:016x}/00000001/00080200] \n"
                         for thread, address in executions)
    return execution.parse_log(log.encode().splitlines())


def test_every_execution_on_every_thread_counts():
    path = path_of((0, MAIN), (1, BLUR), (0, LIBRARY), (1, BLUR), (2, BLUR))
    assert execution.instructions_by_function(path) == {"main": 2, "blur": 9, execution.UNNAMED: 1}
    assert [block.function for block in path] == ["main", execution.UNNAMED, "blur", "blur", "blur"]


def test_what_both_runs_do_cancels_out():
    less = path_of((0, MAIN), (0, BLUR), (0, LIBRARY))
    more = path_of((0, MAIN), *[(0, BLUR)] * 5)
    assert execution.extra_instructions(more, less).total() == 4 * 3 - 1


def test_the_model_gets_no_calls_and_no_addresses():
    region = cycles.as_region(cycles.slice_from(path_of((0, MAIN), (0, BLUR), (0, LIBRARY)), 0))
    assert [" ".join(line.split()) for line in region.splitlines()[1:-1]] == [
        "movz x0, #0x3", "add v0.16b, v0.16b, v1.16b", "subs x0, x0, #0x1", "b.ne somewhere"]


@pytest.mark.parametrize("excess, status", [(0, 0), (1, 1)])
def test_one_instruction_above_a_limit_fails(capsys, excess, status):
    frame = cost.Cost(Counter(blur=3 * cost.PIXELS, main=excess), {"A55": 1.0})
    results = [(cost.Row("tight", "", 3), frame), (cost.Row("loose", "", 4), frame)]
    assert cost.report(results, with_profile=False) == status
    assert capsys.readouterr().out.count("FAILS") == status
