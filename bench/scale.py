"""Big inputs under the starter policy: `python bench/scale.py [WORKLOAD...]`. Exits 1 if a limit is missed.

Each figure is processor time, children included, and the peak memory of the largest process. No resident runs.
"""

import sys

from growth import GROWTH
from limits import LIMITS, Row


def rows_of(workload):
    try:
        yield from workload()
    except RuntimeError as wrong_verdict:
        yield Row(workload.__name__, f"{wrong_verdict}\n", "the right verdict", False)


def main(names):
    workloads = {workload.__name__: workload for workload in LIMITS + GROWTH}
    if not workloads.keys() >= set(names):
        return f"The workloads are: {' '.join(workloads)}"
    missed = 0
    print(f"{'':7}{'Work':62}{'Figure':48}Must be")
    for name in names or workloads:
        for row in rows_of(workloads[name]):
            print(f"{'met' if row.is_met else 'MISSED':7}{row.work:62}{row.figure:48}{row.must_be}", flush=True)
            missed += not row.is_met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
