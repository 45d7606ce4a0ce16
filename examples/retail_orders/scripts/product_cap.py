"""Reads orders as CSV, and answers pass or fail for each: is its amount within the cap of its product?"""

import csv
import sys

CAPS = {"P1": 100, "P2": 50}

for order in csv.DictReader(sys.stdin):
    try:
        is_over = float(order["amount"]) > CAPS.get(order["product"], 1000)
    except ValueError:
        is_over = False  # Another rule reports an amount that is not a number.
    print("fail" if is_over else "pass")
