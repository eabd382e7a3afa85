"""Run a replay or a sweep on Spark.

Each Spark task runs "replay shard" over its share of the traces, and the driver
runs "replay merge" on the parts. Spark does all scheduling and retrying, and
replay all arithmetic, so the report is the one that a single machine gives.

Example:
  spark-submit replay_spark.py --binary bin/replay --parts 64 \\
      --policy v1.1 -o report.html /mnt/traces

The exit status is that of the merge, or 2 if the parts could not be made.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pyspark import SparkContext, SparkFiles, TaskContext

BAD_INPUT = 2

# replay's own flags, by the command that takes them. replay checks their values.
FILE_FLAGS = ("--policy", "--prices", "--calibration")
SHARD_FLAGS = (
    "--set",
    "--assume",
    "--vary",
    "--prices-at",
    "--signals",
    "--since",
    "--until",
    "--tz",
    "--where",
    "--keep-column",
    "--by",
    "--cluster",
    "--seed",
    "--hindsight",
)
MERGE_FLAGS = (
    "--format",
    "--output",
    "--echarts",
    "--details",
    "--require",
    "--baseline",
    "--tolerance",
    "--max-underserved",
    "--max-unknown",
    "--allow-estimates",
    "--save-policy",
)
SWITCHES = ("--hindsight", "--allow-estimates", "--details")


class ShardError(Exception):
    """A shard failed. Spark decides whether to try it again."""


@dataclass(frozen=True)
class Job:
    """All that a task needs but the binary, which Spark ships as a file."""

    binary: str  # its name among Spark's files
    args: list[str]
    files: dict[str, bytes]  # by their paths in args
    parts: int

    def shard(self, part: int) -> bytes:
        """Make one part, in a folder that no other attempt shares."""
        command = [SparkFiles.get(self.binary), "shard", "-o", "replay.part"]
        command += ["--part", f"{part}/{self.parts}", *self.args]
        # Other tasks share the machine, so keep to the cores that Spark granted.
        task = TaskContext.get()
        env = {**os.environ, "GOMAXPROCS": str(task.cpus() if task else 1)}
        with tempfile.TemporaryDirectory(prefix="replay-") as folder:
            for name, content in self.files.items():
                path = Path(folder, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            done = subprocess.run(
                command, cwd=folder, env=env, capture_output=True, check=False
            )
            if done.returncode != 0:
                said = " ".join(done.stderr.decode(errors="replace").split())
                raise ShardError(f"part {part}: exit status {done.returncode}: {said}")
            return Path(folder, "replay.part").read_bytes()


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Read the command line, and exit if it is wrong."""
    parser = argparse.ArgumentParser(
        prog="replay-spark",
        usage="spark-submit [spark flags] replay_spark.py [flags] PATH...",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="traces that every executor sees")
    add("--binary", default="replay", help="the program to ship (default: on PATH)")
    add("--parts", type=int, help="how many tasks (default: Spark's parallelism)")
    add("--keep-parts", type=Path, metavar="DIR", help="save the parts in this folder")
    for command, flags in ("shard", FILE_FLAGS + SHARD_FLAGS), ("merge", MERGE_FLAGS):
        add = parser.add_argument_group(f'see "replay {command} --help"').add_argument
        for flag in flags:
            names = [flag, "-o"] if flag == "--output" else [flag]
            if flag in SWITCHES:
                add(*names, dest=flag, default=[], action="append_const", const="true")
            else:
                add(*names, dest=flag, default=[], action="append", metavar="VALUE")

    options = parser.parse_intermixed_args(argv)
    if options.parts is not None and options.parts < 1:
        parser.error("--parts must be 1 or more")
    for path in options.paths:
        if "://" in path:
            parser.error(f"{path}: replay reads only files; mount it on every executor")
    binary = shutil.which(options.binary)
    if binary is None:
        parser.error(f"cannot run {options.binary}; name the program with --binary")
    options.binary = Path(binary).resolve()
    return options


def forward(options: argparse.Namespace, flags: Sequence[str]) -> list[str]:
    """Give these flags as replay takes them."""
    return [f"{flag}={value}" for flag in flags for value in vars(options)[flag]]


def pack(options: argparse.Namespace) -> tuple[list[str], dict[str, bytes]]:
    """Give a shard's arguments, and the files that they name."""
    args = forward(options, SHARD_FLAGS)
    files: dict[str, bytes] = {}
    for flag in FILE_FLAGS:
        for given in vars(options)[flag]:
            name, path = given, Path(given)
            if path.is_file():
                # Reports quote the path, so keep any that fits in a task's folder.
                if path.is_absolute() or ".." in path.parts:
                    name = f"shipped-{len(files)}/{path.name}"
                files[name] = path.read_bytes()
            args.append(f"{flag}={name}")
    return [*args, "--", *(str(Path(p).absolute()) for p in options.paths)], files


def scatter(options: argparse.Namespace) -> list[bytes]:
    """Make every part on the cluster."""
    args, files = pack(options)
    with SparkContext() as sc:
        sc.addFile(str(options.binary))
        parts = options.parts or sc.defaultParallelism
        job = Job(options.binary.name, args, files, parts)
        numbers = sc.parallelize(range(1, parts + 1), numSlices=parts)
        return numbers.map(job.shard).collect()


def merge(options: argparse.Namespace, parts: Sequence[bytes], folder: Path) -> int:
    """Save the parts, and give the exit status of merging them."""
    paths = [folder / f"{n}-of-{len(parts)}.part" for n in range(1, len(parts) + 1)]
    for path, content in zip(paths, parts, strict=True):
        path.write_bytes(content)
    command = [options.binary, "merge", *forward(options, MERGE_FLAGS), "--", *paths]
    status = subprocess.run(command, check=False).returncode
    return status if status >= 0 else 128 - status  # as a shell reports a signal


def main(argv: Sequence[str]) -> int:
    """Run the job, and give its exit status."""
    options = parse(argv)
    try:
        with tempfile.TemporaryDirectory(prefix="replay-") as scratch:
            folder = options.keep_parts or Path(scratch)
            folder.mkdir(parents=True, exist_ok=True)
            return merge(options, scatter(options), folder)
    # Left to itself Python would exit 1, which says that a check failed.
    except Exception as error:  # noqa: BLE001
        # Spark buries what a shard said in two stack traces.
        said = re.search(rf"{ShardError.__name__}: (.*)", str(error))
        print(f"replay-spark: {said[1] if said else error}", file=sys.stderr)
        return BAD_INPUT


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
