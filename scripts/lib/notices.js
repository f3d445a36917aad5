/** The licences of the crates in the binaries, which must travel with them. */
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { root } from './run.js'

/** @param {string} target */
export function notices(target) {
  const metadata = execFileSync(
    'cargo',
    ['metadata', '--locked', '--format-version=1', '--filter-platform', target],
    { cwd: root, encoding: 'utf8', maxBuffer: 1 << 28 },
  )
  /**
   * @type {{ name: string, version: string, license: string, source: string | null, manifest_path:
   *   string }[]}
   */
  const crates = JSON.parse(metadata).packages
  /**
   * Each text once, however its lines are wrapped, with the crates that have it.
   * @type {Map<string, { text: string, names: string[] }>}
   */
  const texts = new Map()
  for (const { name, version, license, manifest_path: manifest } of crates.filter(
    ({ source }) => source,
  )) {
    const files = readdirSync(dirname(manifest), { withFileTypes: true }).filter(
      (file) => file.isFile() && /^(licen[cs]e|copying|notice)/i.test(file.name),
    )
    const own = files.map((file) => readFileSync(join(dirname(manifest), file.name), 'utf8').trim())
    // The MPL asks that those who get a binary are told where the source is.
    const source = license === 'MPL-2.0' ? ` (source: https://crates.io/crates/${name})` : ''
    for (const text of own.length > 0 ? own : [license]) {
      const words = text.replace(/\s+/g, ' ')
      const entry = texts.get(words) ?? { text, names: [] }
      entry.names.push(`${name} ${version}${source}`)
      texts.set(words, entry)
    }
  }
  return [...texts.values()]
    .map(({ text, names }) => `== ${names.join(', ')}\n\n${text}\n`)
    .join('\n')
}
