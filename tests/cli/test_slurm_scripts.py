"""The scripts of slurm/, against mock SLURM commands. tests/slurm runs them on a real SLURM."""

import os
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

# A mock solve: writes this status to its last argument when it gets SIGUSR1.
INTERRUPTIBLE_SOLVE = """trap 'echo {{\\"status\\": \\"{}\\"}} >"${{@: -1}}"; exit' USR1
for _ in {{1..300}}; do sleep 0.1; done; exit 9"""
SIGNAL_SCRIPT = "kill -USR1 $PPID"


def run_script(directory: Path, mocks: dict[str, str], script: str, *arguments: str,
               **environment: str) -> subprocess.CompletedProcess[str]:
    """`mocks` maps each command to its body. By default scontrol prints its arguments."""
    (directory / "bin").mkdir()
    for name, body in {"scontrol": 'echo scontrol "$@"', **mocks}.items():
        (directory / "bin" / name).write_text(f"#!/bin/bash\n{body}\n")
        (directory / "bin" / name).chmod(0o755)
    return subprocess.run(
        ["bash", ROOT / "slurm" / script, *arguments], cwd=directory, capture_output=True,
        text=True, timeout=120, check=False,
        env={"PATH": f"{directory}/bin:{os.environ['PATH']}", "SLURM_JOB_ID": "7",
             "SLURM_JOB_NUM_NODES": "1", **environment})


@pytest.mark.parametrize("mocks", [
    {"mkdir": f'{SIGNAL_SCRIPT}; exec /bin/mkdir "$@"',
     "srun": INTERRUPTIBLE_SOLVE.format("feasible")},
    {"srun": f"{SIGNAL_SCRIPT}; exec sleep 30"},
    {"srun": f"trap '' USR1; {SIGNAL_SCRIPT}; sleep 1.5; "
             + INTERRUPTIBLE_SOLVE.format("feasible")},
], ids=["before srun", "kills srun", "dropped by srun"])
def test_an_early_signal_requeues(tmp_path: Path, mocks: dict[str, str]) -> None:
    process = run_script(tmp_path, mocks, "solve.sbatch", "day.json", "out")
    assert (process.returncode, process.stdout) == (0, "scontrol requeue 7\n")
    if "trap ''" in mocks["srun"]:
        assert "feasible" in (tmp_path / "out/day.json/result.json").read_text()


@pytest.mark.parametrize(("srun", "restart_count", "exit_status"), [
    ("exit 2", "0", 2),
    (f"trap '' USR1; {SIGNAL_SCRIPT}; " + INTERRUPTIBLE_SOLVE.format("optimal"), "0", 0),
    (f"{SIGNAL_SCRIPT}; exec sleep 30", "100", 1),
], ids=["failed", "proved", "too many restarts"])
def test_a_finished_job_is_not_requeued(tmp_path: Path, srun: str, restart_count: str,
                                        exit_status: int) -> None:
    process = run_script(tmp_path, {"srun": srun}, "solve.sbatch", "day.json", "out",
                         SLURM_RESTART_COUNT=restart_count)
    assert (process.returncode, process.stdout) == (exit_status, "")


@pytest.mark.parametrize("script", ["solve.sbatch", "sweep.sbatch"])
@pytest.mark.parametrize("plugin", ["", "pmi2"])
def test_the_mpi_plugin_can_be_chosen(tmp_path: Path, script: str, plugin: str) -> None:
    srun = '[[ $* != *--mpi* ]] && echo "$SLURM_MPI_TYPE"; : >"${@: -1}"'
    process = run_script(tmp_path, {"srun": srun}, script, "a", "b", SLURM_MPI_TYPE=plugin)
    assert set(process.stdout.split()) == {plugin or "pmix"}


@pytest.mark.parametrize(("seeds", "options", "expected"), [
    ("", [], {"2": "1", "2-seed2": "2", "2-seed3": "3"}),
    ("7 1", ["--lifo"], {"2-seed7": "7", "2": "1"}),
    ("", ["--seed", "9"], {"2": "9"}),
    ("7", ["--seed=9"], {}),
])
def test_a_sweep_repeats_over_seeds(tmp_path: Path, seeds: str, options: list[str],
                                    expected: dict[str, str]) -> None:
    """The mock writes the last seed of its arguments."""
    srun = 'all="$*"; rest=${all##*--seed }; printf %s "${rest%% *}" >"${@: -1}"'
    process = run_script(tmp_path, {"srun": srun}, "sweep.sbatch", "out", "day.json", "--",
                         *options, PACKROUTE_RANKS="2", PACKROUTE_SEEDS=seeds)
    assert process.returncode == (0 if expected else 2)
    assert {path.stem: path.read_text() for path in tmp_path.glob("out/day.json/*")} == expected


@pytest.mark.parametrize(("parameters", "ranges"), [
    ("(null)", ["0-1000", "0-1"]), ("defer,max_array_tasks=600", ["0-599", "0-402"])])
def test_a_large_directory_is_split(tmp_path: Path, parameters: str, ranges: list[str]) -> None:
    instances = [tmp_path / f"{index:04}.json" for index in range(1003)]
    for instance in instances:
        instance.touch()
    config = f"MaxArraySize            = 1001\nSchedulerParameters     = {parameters}"
    mocks = {"scontrol": f"echo '{config}'", "sbatch": 'echo "${1#--array=}:${@: -2:1}"'}
    output = run_script(tmp_path, mocks, "array.sh", ".", "out").stdout
    submissions = [line.split(":", 1) for line in output.splitlines()]
    assert [indices for indices, _ in submissions] == ranges
    listed = "".join(Path(list_path).read_text() for _, list_path in submissions)
    assert listed.split("\0")[:-1] == list(map(str, instances))
