"""Tests of the driver, as spark-submit runs it. Run them through test.sh."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import Submit

ROOT = Path(__file__).resolve().parents[2]
REPLAY = ROOT / "bin" / "replay"
SAMPLE = ROOT / "traces" / "sample"


def replay(folder: Path, *args: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [REPLAY, *args], cwd=folder, capture_output=True, text=True, check=False
    )


def assert_same(folder: Path, got: str, want: str) -> None:
    assert json.loads((folder / got).read_text()) == json.loads(
        (folder / want).read_text()
    )


def test_run_with_shipped_files_equals_a_single_run(
    submit: Submit, tmp_path: Path
) -> None:
    (tmp_path / "conf").mkdir()
    policy = replay(tmp_path, "policies", "v1.0").stdout
    (tmp_path / "conf" / "mine.yaml").write_text(policy)
    shutil.copy(ROOT / "testdata" / "docs" / "contract.csv", tmp_path)
    shutil.copy(ROOT / "testdata" / "formats" / "calibration-v1.json", tmp_path)
    assert replay(tmp_path, "import", "-o", "traces", SAMPLE).returncode == 0
    flags = shlex.split(
        "--policy conf/mine.yaml --policy v1.1 --prices contract.csv"
        " --set remaining_turns=5 --hindsight --seed 7 --by week --tz Asia/Tokyo"
        " --calibration calibration-v1.json --require no-dearer --tolerance 1"
    )

    single = replay(tmp_path, *flags, "-o", "single.json", tmp_path / "traces")
    spark = submit("--binary", REPLAY, "traces", "--parts", "3", *flags, "-o", "s.json")

    # The check cannot pass on synthetic traces, so there is a status to pass on.
    assert single.returncode in (1, 3), single.stderr
    assert spark.returncode == single.returncode, spark.stdout + spark.stderr
    assert_same(tmp_path, "s.json", "single.json")
    assert single.stdout in spark.stdout


def test_sweep_equals_a_single_sweep(submit: Submit, tmp_path: Path) -> None:
    (tmp_path / "mine.yaml").write_text(replay(tmp_path, "policies", "v1.1").stdout)
    flags = ["--policy", str(tmp_path / "mine.yaml"), str(SAMPLE)]
    # This start never leaves the strong model, so that the sweep has a saving to save.
    flags += shlex.split("--set start_tier=strong --set downgrade=context")
    flags += shlex.split("--set downgrade_max_context=0 --max-underserved 100")
    flags += shlex.split("--vary remaining_turns=1:5:1 --vary downgrade=context,always")

    single = replay(tmp_path, "sweep", *flags, "-o", "1.json", "--save-policy=1.yaml")
    flags += shlex.split("-o s.json --save-policy s.yaml --keep-parts kept")
    spark = submit("--binary", REPLAY, *flags)

    assert single.returncode == 0, single.stderr
    assert spark.returncode == 0, spark.stdout + spark.stderr
    assert_same(tmp_path, "s.json", "1.json")
    assert (tmp_path / "s.yaml").read_text() == (tmp_path / "1.yaml").read_text()
    merge = shlex.split("merge --max-underserved 100 -o again.json")
    again = replay(tmp_path, *merge, *tmp_path.glob("kept/*"))
    assert again.returncode == 0, again.stderr
    assert_same(tmp_path, "again.json", "1.json")


def test_task_that_fails_once_changes_nothing(submit: Submit, tmp_path: Path) -> None:
    log, wrapper = tmp_path / "attempts", tmp_path / "flaky-replay"
    wrapper.write_text(f"""#!/bin/sh
echo "$0 $*" >> '{log}'
case "$*" in *'--part 2/3'*)
    if mkdir '{tmp_path}/failed' 2>/dev/null; then
        echo 'half a part' > replay.part
        kill -KILL $$
    fi
esac
exec '{REPLAY}' "$@"
""")
    wrapper.chmod(0o755)

    assert replay(tmp_path, "-o", "single.json", SAMPLE).returncode == 0
    spark = submit("--binary", wrapper, "--parts", "3", "-o", "s.json", SAMPLE)

    assert spark.returncode == 0, spark.stdout + spark.stderr
    assert_same(tmp_path, "s.json", "single.json")
    attempts = re.findall(r"(\S+) shard .*--part (\d)/3", log.read_text())
    assert sorted(part for _, part in attempts) == ["1", "2", "2", "3"]
    # The executors ran the copies that Spark shipped.
    assert str(wrapper) not in {program for program, _ in attempts}


def test_task_that_keeps_failing_ends_the_job(submit: Submit, tmp_path: Path) -> None:
    spark = submit("--binary", REPLAY, "--policy", "v1.7", "-o", "s.json", SAMPLE)

    assert spark.returncode == 2
    assert re.search(
        r'replay-spark: part \d: exit status 2: .*unknown policy "v1.7"',
        spark.stdout + spark.stderr,
    )
    assert not (tmp_path / "s.json").exists()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--binary", "missing", SAMPLE], "cannot run missing"),
        (["--binary", REPLAY, "hdfs:///traces"], "replay reads only files"),
    ],
)
def test_bad_usage(submit: Submit, args: list[str | Path], message: str) -> None:
    spark = submit(*args)
    assert spark.returncode == 2
    assert message in spark.stdout + spark.stderr


def test_driver_takes_every_flag_of_shard_and_merge(
    submit: Submit, tmp_path: Path
) -> None:
    def flags(text: str) -> set[str]:
        return set(re.findall(r"^ +(--[a-z-]+)", text, re.MULTILINE)) - {"--help"}

    shard, merge = (replay(tmp_path, c, "--help").stdout for c in ("shard", "merge"))
    driver = flags(submit("--help").stdout) - {"--binary", "--parts", "--keep-parts"}
    assert driver == flags(shard + merge) - {"--part"}
