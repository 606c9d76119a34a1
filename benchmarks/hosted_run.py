"""Runs against a loopback server: do faults change the results, and what do episodes in flight buy?

    python benchmarks/hosted_run.py [--episodes 100] [--only faults|latency]

Fine-EQA puts every question to the server (`--perception vlm`), with the standard camera, at most three steps
and no call cache. The server's replies are a function of the request.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

from run_tools import REPOSITORY, eqa, question_set, start_eqa

sys.path.append(str(REPOSITORY))
from tests.support.fake_server import FakeServer, error

TIMEOUT = 10
OUTAGE = 120
MOST_COMMANDS = 5
EPISODES_ONE_AT_A_TIME = 12


def arguments(dataset, out, server, in_flight, limit):
    return (
        *("run", dataset, "--out", out, "--limit", limit, "--no-score", "--json", "--in-flight", in_flight),
        *("--model", "openai:fake", "--base-url", server.url, "--perception", "vlm", "--max-steps", 3),
        *(
            "--set",
            "models.cache=false",
            "--set",
            f"models.timeout={TIMEOUT}",
            "--set",
            "models.backoff=0.05",
        ),
    )


def run(*given):
    """The run's calls, and its seconds."""
    output, seconds = eqa(*arguments(*given))
    return sum(usage["calls"] for usage in json.loads(output)["usage"].values()), seconds


def faults(dataset, folder, episodes):
    with FakeServer() as server:
        run(dataset, folder / "clean", server, 16, episodes)
        outage = [len(server.requests) // 2, None]

    def reply(request):
        """Halfway through, the server is down for longer than any call goes on trying."""
        if len(server.requests) < outage[0]:
            return None
        outage[1] = outage[1] or time.monotonic() + OUTAGE
        return error(503, "The server is restarting.") if time.monotonic() < outage[1] else None

    with FakeServer(reply, fault_rate=0.2, hang=2 * TIMEOUT) as server:
        commands = 1
        while (code := start_eqa(*arguments(dataset, folder / "faulty", server, 16, episodes)).wait()) != 0:
            print(
                f"Exit {code}, with {len(eqa('export', folder / 'faulty')[0].splitlines())} episodes stored."
            )
            if (commands := commands + 1) > MOST_COMMANDS:
                sys.exit("The run does not finish.")
            time.sleep(max(0, (outage[1] or 0) - time.monotonic()))
    print(f"{commands} commands, {len(server.requests)} requests. Faults: {dict(server.faults_sent)}")
    clean, faulty = (eqa("export", folder / name)[0] for name in ("clean", "faulty"))
    if clean != faulty:
        sys.exit("The exports differ.")
    print(f"The {len(clean.splitlines())} exported lines are identical.")


def latency(dataset, folder, episodes):
    rates = []
    for in_flight, limit in ((1, min(episodes, EPISODES_ONE_AT_A_TIME)), (16, episodes)):
        with FakeServer(latency=1.0) as server:
            calls, seconds = run(dataset, folder / f"in-flight-{in_flight}", server, in_flight, limit)
        rates.append(calls / seconds)
        print(f"{in_flight} in flight: {limit} episodes, {calls} calls in {seconds:.0f} s, {rates[-1]:.2f}/s")
    print(f"Throughput: {rates[1] / rates[0]:.1f} times, start-up included.")


def main():
    measures = {"faults": faults, "latency": latency}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--only", choices=measures)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        dataset = question_set(Path(folder) / "scenes", 2, 2, options.episodes)
        for name in [options.only] if options.only else measures:
            measures[name](dataset, Path(folder), options.episodes)


if __name__ == "__main__":
    main()
