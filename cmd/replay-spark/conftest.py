"""A Spark cluster of two executors, on a network that holds nothing else."""

import fcntl
import os
import socket
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.master.rest.enabled": "false",
    "spark.task.maxFailures": "2",
}

Submit = Callable[..., subprocess.CompletedProcess[str]]


@pytest.fixture(scope="session")
def loopback() -> None:
    """Bring up the namespace's one interface, and refuse to run beside any other."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("Spark must not be reachable; run the tests through test.sh", 2)
    with socket.socket() as s:
        fcntl.ioctl(s, SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", IFF_UP))


@pytest.fixture
def submit(loopback: None, tmp_path: Path) -> Submit:
    """Give a function that runs the driver in tmp_path."""
    env = {
        **os.environ,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(tmp_path / "spark"),
        "SPARK_SCALA_VERSION": "2.13",
    }
    command = ["spark-submit", "--master", "local-cluster[2,1,1024]"]
    for key, value in SETTINGS.items():
        command += ["--conf", f"{key}={value}"]
    command.append(str(Path(__file__).with_name("replay_spark.py")))

    def run(*args: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*command, *args],
            cwd=tmp_path,
            env=env,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )

    return run
