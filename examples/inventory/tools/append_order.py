"""Appends an order to `orders.csv`, once for each idempotency key."""

import csv
import fcntl
import json
import os
import sys
from pathlib import Path

ORDERS = Path(__file__).parent.parent / "orders.csv"

call = json.load(sys.stdin)
key, inputs = call["idempotencyKey"], call["inputs"]
with ORDERS.open("a+", encoding="utf-8", newline="") as orders:
    fcntl.flock(orders, fcntl.LOCK_EX)
    orders.seek(0)
    saved = orders.read()
    if key not in saved:
        if not saved:
            orders.write("item,quantity,key\n")
        elif not saved.endswith("\n"):
            orders.write("\n")
        csv.writer(orders, lineterminator="\n").writerow([inputs["item"], inputs["quantity"], key])
        orders.flush()
        os.fsync(orders.fileno())
print(json.dumps({"item": inputs["item"], "quantity": inputs["quantity"]}))
