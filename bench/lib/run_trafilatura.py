"""Runs trafilatura on the pages of standard input, a JSON line each."""

import json
import sys

import trafilatura

for line in sys.stdin.buffer:
    page = json.loads(line)
    markdown = trafilatura.extract(page["html"], url=page["url"], output_format="markdown", include_links=True)
    print(json.dumps({"id": page["id"], "markdown": markdown or ""}))
