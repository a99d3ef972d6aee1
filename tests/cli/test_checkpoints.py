"""Runs that are killed, stopped and resumed."""

import json
import os
import random
import resource
import shutil
import signal
import struct
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import ROOT, Program

FIXTURES = ROOT / "tests" / "fixtures"
INSTANCE = FIXTURES / "tree.json"
OPTIMUM = 2153
# Without these the tree has some hundreds of nodes.
BRANCHING = ("--without", "subset-rows,capacity-cuts,strong-branching,ruin-recreate,diving")
SOLVE = ("solve", INSTANCE, "--round", "nearest-1", "--threads", 1, "--quiet")
RESUME = (*SOLVE, "--checkpoint", "run.h5", "--resume")


def start_process(packroute: Program, *arguments: object, ranks: int) -> subprocess.Popen[str]:
    return subprocess.Popen(packroute.command(*arguments, ranks=ranks), cwd=packroute.directory,
                            text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.PIPE)


def start_until_checkpoint(packroute: Program, ranks: int) -> subprocess.Popen[str]:
    def get_write_time() -> int:
        return path.stat().st_mtime_ns if path.exists() else 0

    path = packroute.directory / "run.h5"
    before = get_write_time()
    # The gap leaves something to resume, however late the test gets to act.
    run = start_process(
        packroute, *RESUME, *BRANCHING, "--checkpoint-interval", 0.01, "--json",
        "--gap", 1.5 / OPTIMUM, ranks=ranks)
    while get_write_time() == before and run.poll() is None:
        time.sleep(0.002)
    return run


def get_rank_pids(run: subprocess.Popen[str]) -> list[int]:
    """Those of the ranks."""
    children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
    return list(map(int, children)) or [run.pid]


def signal_one_rank(run: subprocess.Popen[str], generator: random.Random,
                    signal_number: int) -> None:
    if run.poll() is None:
        with suppress(ProcessLookupError):  # it has just finished
            os.kill(generator.choice(get_rank_pids(run)), signal_number)


def test_killed_runs_resume_on_other_rank_counts(packroute: Program) -> None:
    generator = random.Random(1)
    bounds: list[float] = []
    for ranks in (0, 3, 8, 2, 4):
        run = start_until_checkpoint(packroute, ranks)
        time.sleep(generator.uniform(0, 0.05 + 0.05 * len(bounds)))
        signal_one_rank(run, generator, signal.SIGKILL)
        run.communicate(timeout=60)
        bounds.append(packroute.json(*RESUME, "--time-limit", 0)["bound"] or 0)
    assert bounds == sorted(bounds) and bounds[0] < OPTIMUM and bounds[-1] <= OPTIMUM
    result = packroute.json(*RESUME, ranks=3)
    assert (result["status"], result["cost"]) == ("optimal", OPTIMUM)
    again = packroute.json(*RESUME)
    assert (again["status"], again["routes"]) == ("optimal", result["routes"])
    assert again["stats"]["nodes"] == 0


def test_sigusr1_on_any_rank_saves_what_is_reported(packroute: Program) -> None:
    run = start_until_checkpoint(packroute, 3)
    signal_one_rank(run, random.Random(5), signal.SIGUSR1)
    stopped = json.loads(run.communicate(timeout=60)[0])
    assert run.returncode == 0
    saved = packroute.json(*RESUME, "--time-limit", 0)
    assert (saved["cost"], saved["bound"]) == (stopped["cost"], stopped["bound"])


@pytest.mark.parametrize("version", [1, 2, 3, 4])
@pytest.mark.parametrize("nodes", ["listed", "priced"])
def test_each_version_resumes(packroute: Program, version: int, nodes: str) -> None:
    """Each version wrote these under --gap, the priced one --without enumeration, and from
    version 4 with stored duals. They stand for users' files, so they are never written again."""
    shutil.copy(FIXTURES / f"checkpoint-v{version}-{nodes}.h5", packroute.directory / "run.h5")
    saved = packroute.json(*RESUME, "--time-limit", 0)
    assert saved["status"] == "feasible" and saved["bound"] < OPTIMUM
    result = packroute.json(*RESUME)
    assert (result["status"], result["cost"]) == ("optimal", OPTIMUM)


def truncate_half(content: bytes) -> bytes:
    return content[:len(content) // 2]


def corrupt_cutoff(content: bytes) -> bytes:
    return content.replace(struct.pack("d", 10), struct.pack("d", 11))


@pytest.mark.parametrize("options, damage, ranks, cause", [
    ((), bytes, 0, "add --resume"),
    (("--resume", "--cutoff", 10), truncate_half, 2, "damaged"),
    (("--resume", "--cutoff", 10), corrupt_cutoff, 0, "damaged"),
    (("--resume", "--cutoff", 10, "--rotate"), bytes, 0, "other problem options"),
    (("--resume", "--cutoff", 10, "--customers", 5), bytes, 0, "another instance"),
    (("--resume",), bytes, 0, "cheaper than 10"),
])
def test_a_refused_checkpoint_is_untouched(packroute: Program, options: tuple[object, ...],
                                           damage: Callable[[bytes], bytes], ranks: int,
                                           cause: str) -> None:
    packroute(*RESUME, "--cutoff", 10, "--time-limit", 0)
    path = packroute.directory / "run.h5"
    content = damage(path.read_bytes())
    path.write_bytes(content)
    message = packroute.refusal(*SOLVE, "--checkpoint", path, *options, ranks=ranks)
    assert cause in message and "run.h5" in message
    assert path.read_bytes() == content


@pytest.mark.parametrize("ranks", [0, 3])
def test_failed_checkpoints_keep_the_old_file_and_the_result(packroute: Program,
                                                             ranks: int) -> None:
    """MPI needs files to start, so the instance waits in a pipe until the ranks are limited."""
    packroute(*RESUME, "--time-limit", 0)
    path, pipe = packroute.directory / "run.h5", packroute.directory / "pipe"
    content = path.read_bytes()
    os.mkfifo(pipe)
    run = start_process(
        packroute, "solve", pipe, *RESUME[2:], "--checkpoint-interval", 0.001, "--json",
        ranks=ranks)
    with pipe.open("wb") as instance:
        for rank in get_rank_pids(run):
            resource.prlimit(rank, resource.RLIMIT_FSIZE, (100, 100))
        instance.write(INSTANCE.read_bytes())
    output, errors = run.communicate(timeout=120)
    result = json.loads(output)
    assert run.returncode == 1
    assert (result["termination"], result["cost"]) == ("completed", OPTIMUM)
    warning, message = [line for line in errors.splitlines() if line.startswith("packroute")]
    assert warning.endswith("the search continues") and "run.h5: cannot write it" in message
    assert set(packroute.directory.iterdir()) == {path, pipe} and path.read_bytes() == content


def test_result_is_written_before_the_final_checkpoint(packroute: Program) -> None:
    """Writing to a pipe blocks until it has a reader, so the order is observable."""
    pipes = [packroute.directory / name for name in ("first.json", "second.json")]
    for pipe in pipes:
        os.mkfifo(pipe)
    run = start_process(
        packroute, *RESUME, "--time-limit", 0, "--out", pipes[0], "--out", pipes[1],
        ranks=0)
    first_text = pipes[0].read_text()
    has_checkpoint = (packroute.directory / "run.h5").exists()
    assert pipes[1].read_text() == first_text
    run.communicate(timeout=60)
    assert not has_checkpoint and (packroute.directory / "run.h5").exists()


def test_second_run_on_one_checkpoint_is_refused(packroute: Program) -> None:
    packroute(*RESUME, "--time-limit", 0)
    (packroute.directory / "link.h5").symlink_to("run.h5")
    path = packroute.directory / "run.h5"
    inode = path.stat().st_ino
    first = start_process(
        packroute, *RESUME, "--heuristic", "--time-limit", 300,
        "--checkpoint-interval", 0.01, ranks=0)
    try:
        while path.stat().st_ino == inode and first.poll() is None:
            time.sleep(0.002)
        for name in ("run.h5", "link.h5"):
            message = packroute.refusal(*SOLVE, "--checkpoint", name, "--resume")
            assert f"{name}: in use by another run" in message
    finally:
        first.kill()
        first.communicate()
    packroute(*RESUME, "--time-limit", 0)
    assert not list(packroute.directory.glob("*.lock"))


def test_files_move_between_cpus(packroute: Program, monkeypatch: pytest.MonkeyPatch) -> None:
    """Without FMA, libm gives other last bits for some of these great-circle distances."""
    generator = random.Random(1)
    rows = [f"c{k},{generator.uniform(-60, 60)},{generator.uniform(-90, 90)}" for k in range(150)]
    (packroute.directory / "orders.csv").write_text("\n".join(["id,lat,lon", *rows]))
    solve = ("solve", "orders.csv", "--speed", 50, "--checkpoint", "run.h5", "--resume",
             "--time-limit", 0)
    expected_hash = packroute.json(*solve)["run"]["instance_hash"]
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX512F")
    assert packroute.json(*solve)["run"]["instance_hash"] == expected_hash
    assert "another instance" in packroute.refusal(*solve, "--speed", 51)


def test_packing_ranks_must_leave_a_worker(packroute: Program) -> None:
    assert "leaves no worker" in packroute.refusal(*SOLVE, "--packing-ranks", 1)
