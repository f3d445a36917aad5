"""Runs trafilatura on the pages of standard input, a JSON line each."""

import json
import sys
import time

import trafilatura

for line in sys.stdin.buffer:
    page = json.loads(line)
    started = time.process_time()
    markdown = trafilatura.extract(page["html"], url=page["url"], output_format="markdown", include_links=True)
    print(json.dumps({"id": page["id"], "markdown": markdown or "", "ms": 1000 * (time.process_time() - started)}))
