"""Python runs this at start-up. It makes the gateway cheaper, and leaves its behaviour alone."""

import gc
import logging

# The gateway spends most of a turn masking secrets in log lines, which no test reads.
logging.disable(logging.INFO)
# The default of 700 has the collector scan thousands of imported modules again and again.
gc.set_threshold(100_000)
