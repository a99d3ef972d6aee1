"""The driver of the studies in runs/."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from conftest import EXAMPLES, ROOT, Program


def build_command(study: str, program: Path, directory: Path, *options: object) -> list[str]:
    return [sys.executable, "-B", *map(str, (ROOT / "runs/bench.py", study, "--program", program,
                                             "--out", directory / "out", *options))]


def test_an_interrupt_ends_the_study_and_its_run(tmp_path: Path) -> None:
    """The mock program holds a pipe open until it exits."""
    program, pipe = tmp_path / "program", tmp_path / "pipe"
    os.mkfifo(pipe)
    program.write_text(f"#!{sys.executable}\nimport time\ntime.sleep(0.5)\n"
                       f"writer = open('{pipe}', 'w')\ntime.sleep(20)\nwriter.write('done')\n"
                       "writer.close()\n")
    program.chmod(0o755)
    study = subprocess.Popen(build_command("training-time", program, tmp_path),
                             preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    try:
        with pipe.open() as writer:
            study.send_signal(signal.SIGINT)
            assert study.wait(10) == 130
            assert writer.read() == ""
    finally:
        study.kill()


def test_a_study_with_no_instance_selected_succeeds(packroute: Program) -> None:
    directory = packroute.directory
    (directory / "khebbache").mkdir()
    (directory / "khebbache/reference.csv").touch()
    subprocess.run(build_command("learned-loading", packroute.path, directory, "--data", directory,
                                 "--only", "nothing"), check=True)


def test_a_sweep_shows_the_spread_over_seeds(packroute: Program) -> None:
    """The speed-ups on 4 ranks are 2 and 8, and seed 3 has no result there."""
    result = packroute.json("solve", EXAMPLES / "small.json")
    directory = packroute.directory / "sweep/day.json"
    directory.mkdir(parents=True)
    for name, seed, seconds in (("1", 1, 8), ("4", 1, 4), ("1-seed2", 2, 32), ("4-seed2", 2, 4),
                                ("1-seed3", 3, 99)):
        (directory / f"{name}.json").write_text(
            json.dumps({**result, "seconds": seconds, "run": {"seed": seed}}))
    tables = subprocess.check_output(build_command(
        "sweep", packroute.path, packroute.directory, "--data", directory.parent), text=True)
    assert "| 16.00 (8.00 to 32.00) | 4.00 (4.00 to 4.00) | 4.00 (2.00 to 8.00) |" in tables
    assert "| 4 | 4.00 (2.00 to 8.00) | 100% |" in tables
    assert "a result is missing: day.json, seed 3" in tables
    assert "range between seeds" in (packroute.directory / "out/sweep.svg").read_text()
