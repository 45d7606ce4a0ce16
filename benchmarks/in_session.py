"""Prints the time and counts of a check in a session that is already open. Run it in the project's folder."""

import json
import time

import dqrun

if __name__ == "__main__":
    with dqrun.Session() as session:
        dqrun.check("bench", "main.invoice", key="invoiceid", session=session)
        started, used = time.perf_counter(), time.process_time()
        outcome = dqrun.check("bench", "main.invoice", key="invoiceid", session=session)
        times = {"seconds": time.perf_counter() - started, "cpu_seconds": time.process_time() - used}
    print(json.dumps(times | {"counts": {rule.rule_name: rule.fail_count for rule in outcome.batches[0].rules}}))
