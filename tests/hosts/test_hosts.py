"""Runs the program on two hosts, with MPI over TCP.

Each host is a set of namespaces with its own network, host name, IPC, monotonic clock and a small
/dev/shm. A veth pair joins the two and nothing else. The namespaces have no names, so they end with
their processes. Needs Open MPI, iproute2, util-linux and root:

    sudo /usr/bin/python3 -m pytest tests/hosts
"""

import json
import os
import random
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("PACKROUTE", ROOT / "build/packroute")).resolve()
TREE = (ROOT / "tests/fixtures/tree.json", "--round", "nearest-1")
TREE_OPTIMUM = 2153
# Without these the tree has some hundreds of nodes.
BRANCHING = ("--without", "subset-rows,capacity-cuts,strong-branching,ruin-recreate,diving")
ADDRESSES = {"first": "192.0.2.1", "second": "192.0.2.2"}  # reserved for documentation
TIMEOUT_SECONDS = 120


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"timed out after {TIMEOUT_SECONDS} s"
        time.sleep(0.1)


class Host:
    def __init__(self, stack: ExitStack, name: str, clock_offset: int) -> None:
        # cat holds the namespaces until its input closes, also if this process is killed.
        self._holder = stack.enter_context(subprocess.Popen(
            ["unshare", "--net", "--uts", "--ipc", "--mount", "--time",
             f"--monotonic={clock_offset}", "--fork", "sh", "-c", "echo $$; exec cat"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        assert self._holder.stdout
        self.pid = int(self._holder.stdout.readline())
        self._network = os.readlink(f"/proc/{self.pid}/ns/net")
        assert self._network != os.readlink("/proc/self/ns/net")
        self.prefix = ["nsenter", f"--target={self.pid}", "--net", "--uts", "--ipc", "--mount",
                       "--time"]
        stack.callback(self.kill_processes)
        self.run_command("hostname", name)
        self.run_command("mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", "/dev/shm")
        self.run_command("ip", "link", "set", "lo", "up")

    def run_command(self, *command: object) -> str:
        return subprocess.check_output([*self.prefix, *map(str, command)], text=True,
                                       timeout=TIMEOUT_SECONDS)

    def list_processes(self) -> dict[int, str]:
        """The names, by id, of the processes that the test started on this host."""
        names = {}
        for directory in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if os.readlink(directory / "ns/net") == self._network:
                    names[int(directory.name)] = (directory / "comm").read_text().strip()
        return {pid: name for pid, name in names.items() if pid not in (self.pid, self._holder.pid)}

    def list_ranks(self) -> list[int]:
        return [pid for pid, name in self.list_processes().items() if name == PROGRAM.name[:15]]

    def kill_processes(self) -> None:
        for pid in self.list_processes():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def get_received_bytes(self) -> int:
        (link,) = json.loads(self.run_command("ip", "-json", "-stats", "link", "show", "veth"))
        return int(link["stats64"]["rx"]["bytes"])

    def get_attach_counts(self) -> list[int]:
        """The number of processes that use each System V segment."""
        _, *rows = self.run_command("cat", "/proc/sysvipc/shm").splitlines()
        return [int(row.split()[6]) for row in rows]


class Cluster:
    """Only the first host, which has rank 0, sees the files in `directory`."""

    def __init__(self, stack: ExitStack, base_directory: Path) -> None:
        self.directory = base_directory / "files"
        self.directory.mkdir()
        self.first, self.second = Host(stack, "first", 0), Host(stack, "second", 5000)
        self.first.run_command("ip", "link", "add", "veth", "type", "veth", "peer", "name", "veth",
                               "netns", self.second.pid)
        host_table = base_directory / "hosts"
        host_table.write_text("127.0.0.1 localhost\n" + "".join(
            f"{address} {name}\n" for name, address in ADDRESSES.items()))
        for host, address in zip((self.first, self.second), ADDRESSES.values()):
            host.run_command("mount", "--bind", host_table, "/etc/hosts")
            host.run_command("ip", "address", "add", f"{address}/24", "dev", "veth")
            host.run_command("ip", "link", "set", "veth", "up")
        self.second.run_command("mount", "-t", "tmpfs", "tmpfs", self.directory)
        self._agent = base_directory / "agent"  # in place of ssh: agent HOST COMMAND...
        self._agent.write_text(
            f'#!/bin/sh\nshift\nexec {shlex.join(self.second.prefix)} sh -c "$*"\n')
        self._agent.chmod(0o755)

    @contextmanager
    def start_solve(self, rank_counts: tuple[int, int],
                    *arguments: object) -> Iterator[subprocess.Popen[bytes]]:
        """Yields mpirun. The result goes to result.json, and the messages to log."""
        slots = ",".join(f"{name}:{count}" for name, count in zip(ADDRESSES, rank_counts) if count)
        parameters = {"plm_rsh_agent": self._agent, "pml": "ob1", "btl": "self,vader,tcp",
                      "btl_tcp_if_include": "veth", "oob_tcp_if_include": "veth",
                      "orte_tmpdir_base": "/dev/shm"}
        # nsenter forks for a time namespace, so the shell reports mpirun's id.
        command = [*self.first.prefix, "sh", "-c", 'cd "$0" && echo $$ >pid && exec "$@"',
                   self.directory, "mpirun", "--allow-run-as-root", "--bind-to", "none",
                   *(word for pair in parameters.items() for word in ("--mca", *pair)),
                   "--host", slots, "-n", sum(rank_counts), PROGRAM, "solve", *arguments,
                   "--threads", 1, "--out", "result.json"]
        (self.directory / "result.json").unlink(missing_ok=True)
        with (self.directory / "log").open("w") as log, subprocess.Popen(
                list(map(str, command)), stdin=subprocess.DEVNULL, stdout=log, stderr=log) as run:
            try:
                yield run
                wait_until(lambda: not self.first.list_ranks() + self.second.list_ranks())
            finally:
                self.first.kill_processes()
                self.second.kill_processes()

    def wait_for_result(self, run: subprocess.Popen[bytes]) -> Any:
        assert run.wait(TIMEOUT_SECONDS) == 0, (self.directory / "log").read_text()
        return self.read_json("result.json")

    def solve_instance(self, rank_counts: tuple[int, int], *arguments: object) -> Any:
        with self.start_solve(rank_counts, *arguments) as run:
            return self.wait_for_result(run)

    def read_json(self, name: str) -> Any:
        return json.loads((self.directory / name).read_text())

    def check_plan(self, instance: object) -> None:
        subprocess.run([PROGRAM, "check", str(instance), "result.json"], cwd=self.directory,
                       check=True)


@pytest.fixture
def cluster(tmp_path: Path) -> Iterator[Cluster]:
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path)


def write_hard_instance(cluster: Cluster) -> tuple[object, ...]:
    """It gets a plan at once and no proof, and its matrix is large enough to be shared. Returns the
    arguments of a solve."""
    draw = random.Random(1).uniform
    (cluster.directory / "hard.json").write_text(json.dumps({
        "fleet": [{"capacity": 45}], "depot": {"x": 0, "y": 0},
        "customers": [{"id": k, "x": draw(-99, 99), "y": draw(-99, 99), "weight": 1}
                      for k in range(400)]}))
    return "hard.json", "--checkpoint", "run.h5", "--checkpoint-interval", 1, "--resume"


def test_a_solve_uses_both_hosts(cluster: Cluster) -> None:
    result = cluster.solve_instance((2, 2), *TREE, *BRANCHING, "--trace", "trace.json")
    assert (result["status"], result["cost"]) == ("optimal", TREE_OPTIMUM)
    cluster.check_plan(TREE[0])
    assert sum(rank["nodes"] for rank in result["ranks"][2:]) > 0
    assert cluster.second.get_received_bytes() > 10_000
    # The clocks of the hosts are 5,000 s apart.
    assert cluster.read_json("trace.json")["otherData"]["seconds"] < TIMEOUT_SECONDS
    assert all(sum(rank["seconds"].values()) < TIMEOUT_SECONDS for rank in result["ranks"])


def test_a_checkpoint_resumes_to_the_optimum(cluster: Cluster) -> None:
    arguments = (*TREE, *BRANCHING, "--checkpoint", "run.h5", "--resume")
    assert cluster.solve_instance((1, 2), *arguments, "--root-only")["termination"] == "root_only"
    result = cluster.solve_instance((2, 1), *arguments)
    assert (result["status"], result["cost"]) == ("optimal", TREE_OPTIMUM)


@pytest.mark.parametrize("receiver", ["mpirun", "remote rank"])
def test_a_stopped_run_resumes(cluster: Cluster, receiver: str) -> None:
    arguments = write_hard_instance(cluster)
    with cluster.start_solve((2, 2), *arguments) as run:
        wait_until((cluster.directory / "run.h5").exists)
        assert cluster.first.get_attach_counts() == cluster.second.get_attach_counts() == [2]
        os.kill(int((cluster.directory / "pid").read_text()) if receiver == "mpirun"
                else cluster.second.list_ranks()[0], signal.SIGUSR1)
        stopped = cluster.wait_for_result(run)
    assert (stopped["status"], stopped["termination"]) == ("feasible", "interrupted")
    # With no time to search, the plan and the bound can come from the checkpoint alone.
    resumed = cluster.solve_instance((1, 2), *arguments, "--time-limit", 0)
    assert resumed["cost"] <= stopped["cost"] and resumed["bound"] >= stopped["bound"]
    cluster.check_plan("hard.json")


def test_a_lost_host_ends_the_job_and_leaves_a_checkpoint(cluster: Cluster) -> None:
    arguments = write_hard_instance(cluster)
    with cluster.start_solve((2, 2), *arguments) as run:
        wait_until((cluster.directory / "run.h5").exists)
        cluster.second.kill_processes()
        assert run.wait(TIMEOUT_SECONDS) != 0
    wait_until(lambda: not cluster.first.get_attach_counts() + cluster.second.get_attach_counts())
    assert cluster.solve_instance((2, 0), *arguments, "--time-limit", 0)["status"] == "feasible"


def test_bad_input_stops_both_hosts(cluster: Cluster) -> None:
    with cluster.start_solve((1, 2), "missing.json") as run:
        assert run.wait(TIMEOUT_SECONDS) == 2
    assert (cluster.directory / "log").read_text().count("packroute: missing.json") == 1
