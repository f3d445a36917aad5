/** Every figure is taken on the build that people get. */
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { buildRelease } from '../../scripts/lib/release-build.js'
import { root, rustTarget } from '../../scripts/lib/run.js'

/**
 * Puts the published binaries into the checkout, where `lib/core.js` loads them. With `--built`,
 * the binaries that are already there are measured.
 */
export function usePublishedBuild() {
  if (process.argv.includes('--built')) return
  cpSync(buildRelease(rustTarget()), join(root, 'lib/native'), { recursive: true })
}
