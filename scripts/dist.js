/**
 * `npm run dist [-- target ...]`: the tarballs to publish, in dist/. The default is every Linux
 * target.
 */
import { join } from 'node:path'
import { packMain, packPlatform, TARGETS } from './lib/packages.js'
import { buildRelease } from './lib/release-build.js'
import { root } from './lib/run.js'

/** Apple's builds keep their symbols, and are larger. */
const MAX_STRIPPED_MB = 40

const asked = process.argv.slice(2)
if (asked.some((target) => !TARGETS.includes(target)))
  throw new Error(`The targets are: ${TARGETS.join(', ')}`)
const targets = asked.length > 0 ? asked : TARGETS.filter((target) => target.includes('linux'))
const dist = join(root, 'dist')

for (const target of targets) {
  const { filename, unpackedSize } = packPlatform(target, buildRelease(target), dist)
  const megabytes = unpackedSize / 1e6
  console.error(`${filename}: ${megabytes.toFixed(1)} MB when installed`)
  if (megabytes >= MAX_STRIPPED_MB && !target.includes('apple'))
    throw new Error(`A platform's package must stay under ${MAX_STRIPPED_MB} MB.`)
}
packMain(dist)
