"""The command that the package installs."""

import signal
import subprocess
import sys
from pathlib import Path

import depmeter

COMMAND = Path(sys.executable).with_name("depmeter")
PENGUINS = Path(__file__).parents[3] / "data" / "penguins.csv"


def run(*arguments):
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True)


def test_it_prints_what_the_function_returns():
    done = run("pairs", PENGUINS, "--top", "1", "--format", "csv")
    x, y, score = done.stdout.splitlines()[1].split(",")[:3]
    first = depmeter.pairs(PENGUINS)[0]
    assert (done.returncode, x, y, float(score)) == (0, first.x, first.y, first.score)


def test_failures_have_a_status_and_no_traceback():
    for arguments, status in [(["pairs", "absent.csv"], 1), (["pears"], 2)]:
        done = run(*arguments)
        assert done.returncode == status
        assert done.stderr.startswith("error:")


def test_ctrl_c_ends_a_command_that_waits_for_rows():
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with subprocess.Popen([COMMAND, "watch", "--window", "20"], **pipes) as watch:
        watch.stdin.write("a,b\n" + "".join(f"{row % 7},{row % 11}\n" for row in range(2000)))
        watch.stdin.flush()
        assert "score" in watch.stdout.readline()
        watch.send_signal(signal.SIGINT)
        assert watch.wait(timeout=30) == -signal.SIGINT
