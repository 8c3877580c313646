import argparse
import logging
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.simulator.run import Results, simulate

# Before anything imports boto3, so that nothing can reach a real account.
os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_ENDPOINT_URL="http://127.0.0.1:9")
os.environ.update(AWS_ACCESS_KEY_ID="testing", AWS_SECRET_ACCESS_KEY="testing", AWS_DEFAULT_REGION="us-east-1")

parser = argparse.ArgumentParser(description="Run the real jobs on a simulated market, and judge them by its truth.")
for name, default in {"seed": 1, "nights": 365, "shops": 14, "first-shop": 0, "pages": 60}.items():
    parser.add_argument(f"--{name}", type=int, default=default)
parser.add_argument("--aws", action="store_true", help="run the stack's handlers under their roles, on moto")
parser.add_argument("--openings", action="store_true", help="print the opening of each morning's email")
options = vars(parser.parse_args())
print_openings = options.pop("openings")
logging.disable(logging.WARNING)  # every trouble warns
printed_faults: set[str] = set()


def print_morning(night: int, results: Results) -> None:
    """Print each fault on its own morning, since a long run takes minutes."""
    if print_openings:
        print(f"night {night}: {results.openings[-1]}", flush=True)
    for fault in results.faults:
        if fault not in printed_faults:
            printed_faults.add(fault)
            print(fault, flush=True)


with tempfile.TemporaryDirectory() as folder:
    results = simulate(Path(folder), each_morning=print_morning, **options)

audit = results.audit
for fault in audit.lost_price_points[:10]:
    print(fault)
judge = results.judge
for outcome, count in judge.verdicts.most_common():
    print(f"verdicts {outcome}: {count:,}")
print(f"the longest wrong verdict behind a lie: {judge.longest_lie} nights")
print(f"recoveries: {len(judge.nights_to_recover)}, the slowest in {max(judge.nights_to_recover, default=0)} nights")
print(f"sites not back in time: {len(judge.slow_recoveries)}; notices of healthy shops: {len(judge.false_notices)}")
requests = sum(results.nightly_requests)
print(f"requests: {requests:,}, {requests / results.pages:.1%} of every page every night")
print(f"broken manners: {len(results.broken_manners)}")
print(f"lost price points: {len(audit.lost_price_points)}; duplicate offers: {audit.duplicate_offers}")
step = max(options["nights"] // 6, 1)
for start in range(0, options["nights"], step):
    span = slice(start, start + step)
    line = f"from night {start + 1}: median {median(results.nightly_cpu_seconds[span]):.2f} CPU-seconds"
    line += f" for {median(results.nightly_requests[span]):.0f} requests"
    if results.nightly_store_bytes:
        line += f"; store {results.nightly_store_bytes[span][-1] / 2**20:.1f} MiB"
    print(line)
sys.exit(bool(results.faults or audit.lost_price_points or audit.duplicate_offers))
