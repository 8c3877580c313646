import argparse
import logging
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.simulator.run import simulate

parser = argparse.ArgumentParser(description="Run the real jobs on a simulated market, and judge them by its truth.")
for name, default in {"seed": 1, "nights": 90, "shops": 8, "pages": 500}.items():
    parser.add_argument(f"--{name}", type=int, default=default)
logging.getLogger("pricedawn.jobs.matching.all_sites").setLevel(logging.ERROR)  # barcodes need no embedding model
options = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    results = simulate(Path(folder), **vars(options))

for fault in (*results.wrong[:20], *results.broken_manners[:20]):
    print(fault)
print(f"right verdicts: {results.right_share:.2%} of those given; {dict(results.verdicts)}")
print(f"requests: {results.requests:,}, {results.requests / results.pages:.1%} of every page every night")
print(f"broken manners: {len(results.broken_manners)}")
print(f"lost price points: {results.lost_price_points}; duplicate offers: {results.duplicate_offers}")
step = max(options.nights // 6, 1)
for start in range(0, options.nights, step):
    span = slice(start, start + step)
    seconds, requests = median(results.nightly_cpu_seconds[span]), median(results.nightly_requests[span])
    size = results.nightly_store_bytes[span][-1] / 2**20
    print(f"from night {start + 1}: median {seconds:.2f} CPU-seconds for {requests:.0f} requests; store {size:.1f} MiB")
