"""One run of a study: its options, its saved measurements and its report."""

import argparse
import hashlib
import json
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from driver.process import Machine, Usage

ROOT = Path(__file__).resolve().parents[2]

Task = TypeVar("Task")
TaskResult = TypeVar("TaskResult")


@dataclass(frozen=True)
class Measurement:
    usage: Usage
    output: Path  # what the command wrote to standard output
    log: Path  # and to standard error

    def read_json(self) -> Any:
        return json.loads(self.output.read_text())


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:  # streamed, since it adds to each run's peak RSS
        return hashlib.file_digest(file, "sha256").hexdigest()


class Session:
    def __init__(self, options: argparse.Namespace) -> None:
        self.program: Path = options.program.resolve()
        self.python: str = options.python
        self.baseline: Path | None = options.baseline and options.baseline.resolve()
        self.out: Path = options.out / options.study  # a study may keep its own files here
        self.seeds: list[int] = options.seeds
        self.machine = Machine()
        self._options = options
        self._builds = {str(self.program): _hash_file(self.program)}  # by program
        self._simulated_program: Path | None = None
        self._build_lock = threading.Lock()
        self._measurement_directory = self.out
        self._measured: set[Path] = set()  # by this run of the study
        self._report: list[str] = []
        self._errors: list[str] = []
        self._reused: set[Path] = set()
        self.out.mkdir(parents=True, exist_ok=True)

    @property
    def data(self) -> Path:
        if not self._options.data:
            sys.exit("This study needs --data.")
        return Path(self._options.data).resolve()

    @property
    def day_generator(self) -> Path:
        if not self._options.day_generator:
            sys.exit("This study needs --day-generator.")
        return Path(self._options.day_generator).resolve()

    def get_simulated_program(self) -> Path:
        """That of --simulated-program, or else one that is built on first use."""
        with self._build_lock:
            if not self._simulated_program:
                program = Path(self._options.simulated_program or self._build_simulator()).resolve()
                self._builds = {**self._builds, str(program): _hash_file(program)}
                self._simulated_program = program
            return self._simulated_program

    def _build_simulator(self) -> Path:
        directory = ROOT / "build" / "smpi"
        subprocess.run(["cmake", "-S", ROOT, "-B", directory, "-DPACKROUTE_SIMULATED=ON",
                        "-DBUILD_TESTING=OFF"], stdout=subprocess.DEVNULL, check=True)
        subprocess.run(["cmake", "--build", directory, "--target", "packroute", "--parallel",
                        str(len(self.machine.cores))], stdout=subprocess.DEVNULL, check=True)
        return directory / "packroute"

    def share_measurements(self, name: str) -> None:
        """Keeps later measurements with those of the other studies that give this name."""
        self._measurement_directory = self.out.with_name(name)
        self._measurement_directory.mkdir(exist_ok=True)

    def is_selected(self, name: str) -> bool:
        """Whether --only selects this instance."""
        return re.search(self._options.only, name) is not None

    def cap_limit(self, seconds: float) -> float:
        """A study's time limit, under --limit."""
        return min(seconds, float(self._options.limit))

    def measure_command(self, name: str, command: Sequence[str], seconds: float,
                        cores: int = 1) -> Measurement:
        """Runs a command that should end within `seconds`, unless its measurement is saved.

        A measurement of packroute is reused only for the same build, and a failure never is.
        """
        build = "".join(self._builds.get(word, "") for word in command)
        key = hashlib.sha256(repr((list(command), cores, build)).encode()).hexdigest()[:8]
        stem = re.sub(r"[^\w.-]+", "_", name) + "-" + key
        row, output, log = (self._measurement_directory / (stem + suffix)
                            for suffix in (".row", ".json", ".log"))
        if row.exists() and (row in self._measured or not self._options.fresh):
            self._reused |= {row} - self._measured
            return Measurement(Usage(**json.loads(row.read_text())["usage"]), output, log)
        row.unlink(missing_ok=True)
        with self.machine.reserve_cores(cores):
            usage = self.machine.run_command(command, output, log, timeout=1.5 * seconds + 30)
        if usage.exit_code == 0:
            temporary = row.with_suffix(".tmp")
            temporary.write_text(json.dumps({"command": list(command), "usage": asdict(usage)}))
            temporary.replace(row)
            self._measured.add(row)
        return Measurement(usage, output, log)

    def run_program(self, name: str, *arguments: object) -> Measurement:
        """Measures our program with these arguments, and ends the study if it fails."""
        measurement = self.measure_command(name, [str(self.program), *map(str, arguments)], 1800)
        if measurement.usage.exit_code:
            sys.exit(f"{name} failed; see {measurement.log}")
        return measurement

    def map_tasks(self, function: Callable[[Task], TaskResult],
                  tasks: Iterable[Task]) -> list[TaskResult]:
        """Runs the tasks, --jobs at a time, and returns their results in order."""
        with ThreadPoolExecutor(self._options.jobs) as pool:
            try:
                return list(pool.map(function, tasks))
            except BaseException:
                self.machine.stop_commands()
                raise

    def log_progress(self, line: str) -> None:
        sys.stderr.write(line + "\n")

    def add_error(self, text: str) -> None:
        """Records an incorrect result. It is repeated at the end, and fails the study."""
        self._errors.append(text)
        self.log_progress("ERROR " + text)

    def add_paragraph(self, paragraph: str) -> None:
        self._report.append(paragraph)
        print(paragraph + "\n", flush=True)

    def add_table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
        self.add_paragraph("\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines))

    def check_threshold(self, goal: str, measured: str, met: bool) -> None:
        partial = self._options.only or self._options.limit < float("inf")
        outcome = "reached" if met else "not reached"
        self.add_paragraph(f"Measured: {measured}. Threshold: {goal} ({outcome}"
                           f"{' under --only or --limit' if partial else ''}).")

    def write_report(self) -> int:
        """Saves the report, and returns the exit status."""
        if self._reused:
            self.add_paragraph(
                f"{len(self._reused)} measurements are from an earlier run.")
        if self._errors:
            self.add_paragraph("Errors:\n" + "\n".join(f"- {error}" for error in self._errors))
        self.out.with_suffix(".md").write_text("\n\n".join(self._report) + "\n")
        return 1 if self._errors else 0


Study = Callable[[Session], None]
