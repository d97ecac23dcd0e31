"""A STAND-IN for the proposer's model. It reads no failure, and knows one edit, written to suit the cases."""

import json
import sys

source = json.load(sys.stdin)["context"]["inputs"]["context"]["source"]
print(json.dumps(source.replace('[option.id != "warehouse"]', '[option.attempts, option.id != "warehouse"]')))
