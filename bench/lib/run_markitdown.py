"""run_markitdown.py FILE...: prints a JSON line for each file, with its Markdown and the milliseconds that it took."""

import json
import os
import sys
import time
import warnings

# Its libraries print warnings, which must not land among the lines.
lines = sys.stdout
sys.stdout = open(os.devnull, "w")
warnings.simplefilter("ignore")

from markitdown import MarkItDown  # noqa: E402

converter = MarkItDown()
for file in sys.argv[1:]:
    started = time.perf_counter()
    try:
        result = {"markdown": converter.convert_local(file).markdown}
    except Exception as error:
        result = {"markdown": "", "error": str(error)}
    print(json.dumps({**result, "ms": 1000 * (time.perf_counter() - started)}), file=lines)
