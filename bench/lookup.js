/**
 * `npm run bench:lookup -- [CORPUS] [--misses]`: how often a lookup gives what it asks for, and what
 * that costs. It measures source, data and logs from Debian's packages, and with a corpus its manuals
 * too. `--misses` lists the lookups that failed.
 */
import { operands } from './lib/corpus.js'
import { usePublishedBuild } from './lib/published.js'

usePublishedBuild()
if (operands.length > 0) await import('./lib/manual-lookups.js')
await import('./lib/file-lookups.js')
await import('./lib/file-growth.js')
