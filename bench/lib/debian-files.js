/** Real files of one kind, from a Debian package. */
import { execFileSync } from 'node:child_process'
import { existsSync, lstatSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { debianFile } from '../../scripts/lib/setup.js'

/** A smaller file costs little however it is read. */
const LEAST_BYTES = 6000

/**
 * Returns the same sample in each run, spread over the package's folders.
 * @param {string} name
 * @param {string} extension
 * @param {number} count
 */
export function filesOf(name, extension, count) {
  const folder = debianFile(name, 'usr')
  const list = () =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
  // The JDK keeps its source in one archive.
  for (const zip of list().filter((path) => path.endsWith('/src.zip') && !existsSync(`${path}.d`)))
    execFileSync('python3', ['-m', 'zipfile', '-e', zip, `${zip}.d`])
  const isWanted = (/** @type {string} */ path) =>
    path.endsWith(`.${extension}`) && lstatSync(path).size >= LEAST_BYTES
  return spread(list().filter(isWanted).toSorted(), count)
}

/**
 * @template T
 * @param {T[]} items
 * @param {number} count The most items to return.
 */
export function spread(items, count) {
  const step = Math.ceil(items.length / count)
  return items.filter((_, place) => place % step === step >> 1)
}
