#!/bin/sh
# Tests the driver on real Spark. It needs Linux, bin/replay, and spark-submit and
# pytest on PATH. Arguments go to pytest.
#
# Spark's daemons run code for whoever connects, so they get a network namespace with
# only loopback. The PID namespace ends any that outlive the tests.
set -eu
cd "$(dirname "$0")"

for tool in spark-submit pytest unshare ../../bin/replay; do
	command -v "$tool" >/dev/null || {
		echo "$0: cannot find $tool; see \"Tests\" in docs/architecture.md" >&2
		exit 2
	}
done

export PYTHONDONTWRITEBYTECODE=1
exec unshare --map-root-user --net --pid --mount-proc --kill-child pytest "$@"
