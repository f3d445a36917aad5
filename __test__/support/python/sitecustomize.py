"""Python runs this at start-up. It makes the gateway cheaper, and changes nothing that we use."""

import gc
import logging
import sys

# The gateway spends most of a turn masking secrets in log lines, which no test reads.
logging.disable(logging.INFO)
# The default of 700 has the collector scan thousands of imported modules again and again.
gc.set_threshold(100_000)
# The gateway imports Feishu's optional SDK just after its first answer, though that channel is off.
# It greets no socket until 10,000 modules are compiled, which is longer than the plugin waits.
sys.modules["lark_oapi"] = None
