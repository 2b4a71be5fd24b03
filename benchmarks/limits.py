"""How a hopeless problem ends."""

import signal
import subprocess
import sys
import time
from collections.abc import Iterator

from .cases import available
from .reach import attempt


def _time_to_stop(network: str, after: float) -> float:
    command = [sys.executable, "-m", "bayeslearn", "solve", network, "--order", "random", "--seed", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        time.sleep(after)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        if process.wait() != 130:
            raise AssertionError(f"{network} ended before it was interrupted")
    return time.perf_counter() - start


def measure() -> Iterator[tuple[str, str]]:
    for case in available(["email-random", "er:1000:10", "dense:200", "grid-rows:40"]):
        yield f"{case} under a 1 GiB budget", attempt(case, memory=2**30)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job's children would ignore it
    slowest = max(_time_to_stop("er:1000:10", after) for after in (3, 6, 9, 12))
    yield "Ctrl-C, slowest of 4", f"{slowest:.2f} s"
