"""A run stays under its memory limit, or exits with 1, a message and its best plan."""

import json
import os
import random
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import EXAMPLES, Program, read_until_first_plan

MEBIBYTE = 1 << 20


def get_address_space(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * resource.getpagesize()


def measure_startup_address_space(packroute: Program) -> int:
    pipe = packroute.directory / "pipe"
    os.mkfifo(pipe)
    with subprocess.Popen(packroute.command("solve", pipe), stderr=subprocess.DEVNULL) as run:
        with pipe.open("wb"):
            return get_address_space(run.pid)


def run_with_headroom(packroute: Program, mebibytes: int,
                      *arguments: object) -> subprocess.CompletedProcess[str]:
    limit = measure_startup_address_space(packroute) + mebibytes * MEBIBYTE
    return subprocess.run(["prlimit", f"--as={limit}", *packroute.command(*arguments)],
                          cwd=packroute.directory, capture_output=True, text=True, timeout=120,
                          check=False)


def write_random_sheet(packroute: Program, customer_count: int) -> None:
    generator = random.Random(1)
    rows = [f"{k},{generator.uniform(0, 99)},{generator.uniform(0, 99)},{min(k, 1)}"
            for k in range(customer_count + 1)]
    (packroute.directory / "orders.csv").write_text("\n".join(["id,x,y,weight", *rows]))


def test_small_solve_fits_a_tight_limit(packroute: Program) -> None:
    run = run_with_headroom(packroute, 12, "solve", EXAMPLES / "small.json", "--json",
                            "--threads", 8, "--memory-limit", "8G")
    assert run.returncode == 0 and json.loads(run.stdout)["status"] == "optimal"


def test_out_of_memory_while_reading(packroute: Program) -> None:
    write_random_sheet(packroute, 3000)
    run = run_with_headroom(packroute, 20, "solve", "orders.csv")
    assert run.returncode == 1 and "packroute: out of memory" in run.stderr


@pytest.mark.parametrize("mebibytes, expected_status", [(60, 1), (160, 0)])
def test_openblas_workspace_is_checked_first(packroute: Program, mebibytes: int,
                                             expected_status: int) -> None:
    run = run_with_headroom(packroute, mebibytes, "solve", EXAMPLES / "small.json",
                            "--learned", "all")
    assert run.returncode == expected_status
    assert ("MiB for OpenBLAS" in run.stderr) == (expected_status == 1)


@pytest.mark.parametrize("mebibytes, expected_models", [(160, []), (1000, ["predictor"])])
def test_the_default_predictor_needs_spare_memory(packroute: Program, mebibytes: int,
                                                  expected_models: list[str]) -> None:
    run = run_with_headroom(packroute, mebibytes, "solve", EXAMPLES / "small.json", "--json")
    assert json.loads(run.stdout)["run"]["options"]["learned"] == expected_models


@pytest.mark.usefixtures("hard_instance")
def test_run_ends_before_the_job_limit_kills_it(packroute: Program,
                                                monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "12")
    run = packroute("solve", "big.json", "--json", "--checkpoint", "run.h5", status=1)
    result = json.loads(run.stdout)
    assert (result["status"], result["termination"]) == ("feasible", "memory_limit")
    assert "out of memory on rank 0" in run.stderr and (packroute.directory / "run.h5").exists()


@pytest.mark.usefixtures("hard_instance")
@pytest.mark.parametrize("ranks", [0, 2])
@pytest.mark.parametrize("deficit", [0, 2 * MEBIBYTE])
def test_failed_allocation_delivers_the_plan(packroute: Program, ranks: int, deficit: int) -> None:
    """Lowers the last rank's limit to below what it has mapped. The greater deficit takes all that
    the first reserve frees, so that the rank cannot continue."""
    command = packroute.command("solve", "big.json", "--out", "plan.json", ranks=ranks)
    with subprocess.Popen(command, cwd=packroute.directory, text=True, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        try:
            read_until_first_plan(run)
            children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
            pid = int(children[-1]) if children else run.pid
            os.kill(pid, signal.SIGSTOP)
            limit = get_address_space(pid) - deficit
            resource.prlimit(pid, resource.RLIMIT_AS, (limit, limit))
            os.kill(pid, signal.SIGCONT)
            _, errors = run.communicate(timeout=120)
        finally:
            run.terminate()
    assert run.returncode == 1 and "packroute: out of memory" in errors
    result = json.loads((packroute.directory / "plan.json").read_text())
    assert result["termination"] == "memory_limit"
    packroute("check", "big.json", "plan.json")
