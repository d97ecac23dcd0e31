"""A STAND-IN for the planner's model. It chooses every item, and first the one with the largest shortfall."""

import json
import sys

items = json.load(sys.stdin)["context"]["inputs"]["context"]
print(json.dumps([it["item"] for it in sorted(items, key=lambda it: -it["shortfall"])]))
