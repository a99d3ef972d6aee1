"""Runs the scripts of slurm/ on a real SLURM, started on loopback in a temporary directory.

Needs Debian's slurmctld, slurmd, slurm-client and munge, and root:

    sudo /usr/bin/python3 -m pytest tests/slurm
"""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
SCRIPTS = ROOT / "slurm"
PROGRAM = Path(os.environ.get("PACKROUTE", ROOT / "build/packroute")).resolve()
FINAL_STATES = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL"}


def wait_until(condition: Callable[[], object], timeout: float = 180) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)


def find_free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def format_configuration(directory: Path, host: str) -> str:
    return f"""\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={find_free_port()}
SlurmdPort={find_free_port()}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket={directory}/munge.sock,cred_expire=5
StateSaveLocation={directory}
SlurmdSpoolDir={directory}/spool
SlurmctldPidFile={directory}/slurmctld.pid
SlurmdPidFile={directory}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES
"""


class Cluster:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.environment = {
            **os.environ, "SLURM_CONF": str(directory / "slurm.conf"), "PACKROUTE": str(PROGRAM),
            "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader",
        }

    def try_command(self, *command: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run(list(map(str, command)), env=self.environment, cwd=self.directory,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              timeout=120, check=False)

    def run_command(self, *command: object) -> str:
        process = self.try_command(*command)
        assert process.returncode == 0, process.stderr
        return process.stdout

    def start_daemon(self, stack: ExitStack, *command: str) -> None:
        log = stack.enter_context((self.directory / f"{command[0]}.log").open("w"))
        daemon = stack.enter_context(
            subprocess.Popen(command, env=self.environment, stdout=log, stderr=log))
        stack.callback(daemon.terminate)

    def submit_job(self, *command: object) -> str:
        return self.run_command(*command).split()[-1]

    def get_states(self, job: str) -> set[str]:
        return set(self.run_command("squeue", "-h", "-t", "all", "-j", job, "-o", "%T").split())

    def wait_for_success(self, job: str) -> None:
        wait_until(lambda: self.get_states(job) <= FINAL_STATES)
        logs = "".join(log.read_text() for log in self.directory.glob(f"slurm-{job}*.out"))
        assert self.get_states(job) == {"COMPLETED"}, logs

    def cancel_all_jobs(self) -> None:
        self.run_command("scancel", "--partition=all")
        wait_until(lambda: not self.run_command("squeue", "-h"), 60)


@pytest.fixture(scope="module")
def cluster() -> Iterator[Cluster]:
    host = socket.gethostname().split(".")[0]
    assert socket.gethostbyname(host) == "127.0.0.1", "SLURM would listen elsewhere"
    # Not under tmp_path, which is too long for the names of sockets.
    with tempfile.TemporaryDirectory(prefix="slurm") as name, ExitStack() as stack:
        directory = Path(name)
        (directory / "spool").mkdir()
        (directory / "slurm.conf").write_text(format_configuration(directory, host))
        slurm = Cluster(directory)
        slurm.run_command("mungekey", "-c", "-k", directory / "munge.key")
        slurm.start_daemon(
            stack, "munged", "--foreground", "--force", f"--socket={directory}/munge.sock",
            *(f"--{kind}-file={directory}/munge.{kind}" for kind in ("key", "pid", "seed")))
        wait_until((directory / "munge.sock").exists)
        slurm.start_daemon(stack, "slurmctld", "-D")
        slurm.start_daemon(stack, "slurmd", "-D")
        wait_until(lambda: slurm.run_command("sinfo", "-h", "-o", "%t").strip() == "idle")
        stack.callback(slurm.cancel_all_jobs)
        yield slurm


def write_instance(path: Path, customers: int) -> Path:
    draw = random.Random(customers).randint
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({
        "fleet": [{"width": 20, "length": 40}], "depot": {"x": 50, "y": 50},
        "customers": [{"id": k, "x": draw(0, 100), "y": draw(0, 100),
                       "items": [{"width": draw(5, 14), "length": draw(8, 22)}]}
                      for k in range(1, customers + 1)]}))
    return path


def read_json(path: Path) -> Any:
    return json.loads(path.read_text())


def interrupt_and_restart(cluster: Cluster, job: str, directory: Path) -> None:
    """Sends the SIGUSR1 that SLURM sends before the wall-time limit."""
    wait_until((directory / "checkpoint.h5").exists)
    cluster.run_command("scancel", "--batch", "--signal=USR1", job)
    wait_until(lambda: cluster.get_states(job) == {"PENDING"})
    first = read_json(directory / "result.json")
    assert first["status"] == "feasible" and first["seconds"] < 7
    cluster.wait_for_success(job)
    assert "Restarts=1" in cluster.run_command("scontrol", "show", "job", job)
    second = read_json(directory / "result.json")
    assert second["seconds"] > 7 and second["cost"] <= first["cost"]
    assert (second["bound"] or 0) >= (first["bound"] or 0)


TIME_LIMITED = ("--time-limit", 8, "--checkpoint-interval", 1)


def test_a_solve_requeues_itself(cluster: Cluster, tmp_path: Path) -> None:
    instance = write_instance(tmp_path / "a long day.json", 300)
    job = cluster.submit_job("sbatch", "-n", 2, SCRIPTS / "solve.sbatch", instance,
                             tmp_path / "out", *TIME_LIMITED)
    interrupt_and_restart(cluster, job, tmp_path / "out" / instance.name)
    result = tmp_path / "out" / instance.name / "result.json"
    cluster.run_command(PROGRAM, "check", instance, result)


def test_a_failed_solve_fails_its_job(cluster: Cluster, tmp_path: Path) -> None:
    job = cluster.submit_job("sbatch", "-n", 2, SCRIPTS / "solve.sbatch", "missing.json", tmp_path)
    wait_until(lambda: cluster.get_states(job) <= FINAL_STATES)
    assert cluster.get_states(job) == {"FAILED"}


def test_an_array_solves_all_files_and_requeues_one_task(cluster: Cluster, tmp_path: Path) -> None:
    small = [write_instance(tmp_path / "in" / f"day $({size}).json", size) for size in (8, 10)]
    large = write_instance(tmp_path / "in" / "week.json", 300)
    out = tmp_path / "out"
    job = cluster.submit_job(SCRIPTS / "array.sh", large.parent, out, "-n", 2, "--", *TIME_LIMITED)
    interrupt_and_restart(cluster, f"{job}_2", out / large.name)
    cluster.wait_for_success(job)
    for task, instance in enumerate(small):
        assert "Restarts=0" in cluster.run_command("scontrol", "show", "job", f"{job}_{task}")
        reference = json.loads(cluster.run_command(PROGRAM, "solve", instance, "--json"))
        result = read_json(out / instance.name / "result.json")
        assert (result["status"], result["cost"]) == ("optimal", pytest.approx(reference["cost"]))


def test_a_sweep_becomes_a_table_and_a_plot(cluster: Cluster, tmp_path: Path) -> None:
    instance = write_instance(tmp_path / "day.json", 12)
    out = tmp_path / "out"
    job = cluster.submit_job("sbatch", "-n", 4, SCRIPTS / "sweep.sbatch", out, instance)
    cluster.wait_for_success(job)
    results = {path.stem: read_json(path) for path in (out / instance.name).iterdir()}
    assert {name: (result["status"], result["run"]["ranks"], result["run"]["seed"])
            for name, result in results.items()} == {
        f"{ranks}{suffix}": ("optimal", ranks, seed) for ranks in (1, 2, 4)
        for seed, suffix in enumerate(("", "-seed2", "-seed3"), 1)}
    table = cluster.run_command(sys.executable, ROOT / "runs/bench.py", "sweep", "--data", out,
                                "--program", PROGRAM, "--out", tmp_path)
    assert "| 4 |" in table and "seeds 1, 2, 3" in table
    assert "<polyline" in (tmp_path / "sweep.svg").read_text()


def write_script(path: Path, body: str) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/bash\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(("command", "action"), [
    ("mkdir", "kill -USR1 $PPID"),
    ("srun", "{ kill -USR1 $PPID; sleep 5; }"),
    ("srun", "{ trap '' USR1; kill -USR1 $PPID; sleep 3; }"),
], ids=["before srun", "kills srun", "dropped by srun"])
def test_an_early_signal_requeues(cluster: Cluster, tmp_path: Path, command: str,
                                  action: str) -> None:
    """A wrapper on PATH signals the batch script during its first run."""
    instance = write_instance(tmp_path / "day.json", 300)
    wrapper = write_script(tmp_path / "bin" / command,
                           f'((SLURM_RESTART_COUNT)) || {action}\nexec /usr/bin/{command} "$@"')
    job = cluster.submit_job("env", f"PATH={wrapper.parent}:{os.environ['PATH']}", "sbatch",
                             SCRIPTS / "solve.sbatch", instance, tmp_path / "out")
    wait_until(lambda: "Restarts=1" in cluster.run_command("scontrol", "show", "job", job))
    cluster.cancel_all_jobs()


@pytest.mark.parametrize("script", ["solve.sbatch", "sweep.sbatch"])
def test_the_mpi_plugin_can_be_chosen(cluster: Cluster, tmp_path: Path, script: str) -> None:
    """Each plugin sets its own variable for the rank."""
    program = write_script(tmp_path / "program", 'echo "ranks:$PMI_RANK:$PMIX_RANK"; : >"${@: -1}"')
    for settings, expected in ((), "ranks::0"), (("SLURM_MPI_TYPE=pmi2",), "ranks:0:"):
        operands = ["day.json", tempfile.mkdtemp(dir=tmp_path)]
        job = cluster.submit_job("env", f"PACKROUTE={program}", *settings, "sbatch",
                                 SCRIPTS / script, *operands[::1 if "solve" in script else -1])
        cluster.wait_for_success(job)
        assert expected in (cluster.directory / f"slurm-{job}.out").read_text().split()


def test_more_instances_than_an_array_holds(cluster: Cluster, tmp_path: Path) -> None:
    instances = [write_instance(tmp_path / "in" / f"{index:04}.json", 3) for index in range(1003)]
    out = tmp_path / "out"
    output = cluster.run_command(SCRIPTS / "array.sh", tmp_path / "in", out, "--hold")
    first_job, second_job = (line.split()[-1] for line in output.splitlines())
    tasks = cluster.run_command("squeue", "-h", "--array", "-j", f"{first_job},{second_job}")
    assert len(tasks.splitlines()) == len(instances)
    for task in f"{first_job}_1000", second_job:
        cluster.run_command("scontrol", "release", task)
    wait_until(lambda: len(list(out.glob("*/result.json"))) == 3)
    cluster.cancel_all_jobs()
    assert sorted(path.parent.name for path in out.glob("*/result.json")) == [
        instance.name for instance in instances[1000:]]


def test_srun_without_a_matching_plugin_is_refused(cluster: Cluster, tmp_path: Path) -> None:
    instance, checkpoint = write_instance(tmp_path / "day.json", 5), tmp_path / "day.h5"
    process = cluster.try_command("srun", "--mpi=none", "-n", 2, PROGRAM, "solve", instance,
                                  "--checkpoint", checkpoint)
    assert process.returncode != 0 and "--mpi=pmix" in process.stderr
    assert "packroute: " in process.stderr and not checkpoint.exists()


@pytest.mark.parametrize("plugin", ["pmix", "pmi2"])
def test_commands_run_in_an_interactive_step(cluster: Cluster, tmp_path: Path, plugin: str) -> None:
    """`script` provides the terminal without which srun ignores --pty."""
    write_instance(tmp_path / "day.json", 5)
    commands = write_script(tmp_path / "commands", f"""set -e; cd '{tmp_path}'
        [[ $SLURM_PTY_PORT ]]
        "$PACKROUTE" --version
        "$PACKROUTE" solve day.json --out first.json
        "$PACKROUTE" solve day.json --out second.json
        "$PACKROUTE" check day.json second.json >verdict""")
    output = cluster.run_command("script", "--quiet", "--return", "--command",
                                 f"srun --mpi={plugin} --pty '{commands}'", os.devnull)
    assert (tmp_path / "verdict").read_text().startswith("valid"), output


def test_ctrl_c_reaches_the_ranks_under_disable_status(cluster: Cluster, tmp_path: Path) -> None:
    instance = write_instance(tmp_path / "day.json", 300)
    checkpoint, result = tmp_path / "day.h5", tmp_path / "plan.json"
    command = ["srun", "--mpi=pmix", "--disable-status", "-n", 2, PROGRAM, "solve", instance,
               "--checkpoint", checkpoint, "--checkpoint-interval", 1, "--out", result]
    with subprocess.Popen(list(map(str, command)), env=cluster.environment) as srun:
        try:
            wait_until(checkpoint.exists)
            srun.send_signal(signal.SIGINT)
            srun.wait(60)
        finally:
            srun.terminate()
    assert read_json(result)["status"] == "feasible"
