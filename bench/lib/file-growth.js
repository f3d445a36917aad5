/** How the time and the memory of a lookup grow from a file of 3 MB to one of 30 MB. */
import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { filesOf } from './debian-files.js'
import { loadSupport, median } from './support.js'

const SIZES = [3e6, 30e6]
const RUNS = 3
/** Runs in a new process, so that its peak memory is that of one read. */
const MEASURE = `
  import { readFileSync } from 'node:fs'
  import { Uplink } from ${JSON.stringify(new URL('../../lib/core.js', import.meta.url).href)}
  const peak = () => Number(/VmHWM:\\s+(\\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1])
  const uplink = new Uplink()
  await uplink.convert('Start the threads')
  const [before, started] = [peak(), performance.now()]
  await uplink.read(JSON.parse(process.argv[1]))
  console.log(JSON.stringify([performance.now() - started, (peak() - before) / 1000]))
  await uplink.close()`

const { tempFolder } = await loadSupport('index')
const textsOf = (/** @type {string} */ name, /** @type {string} */ extension) =>
  filesOf(name, extension, 200)
    .map((path) => readFileSync(path, 'utf8'))
    .filter((text) => text.length < 1e5)

/** Repeats the parts until they have this size. */
function repeated(/** @type {string[]} */ parts, /** @type {number} */ size) {
  const all = []
  for (let bytes = 0; bytes < size; bytes += Buffer.byteLength(all[all.length - 1]))
    all.push(parts[all.length % parts.length])
  return all
}

const source = textsOf('libpython3.11-stdlib', 'py')
const json = textsOf('python3-botocore', 'json').map((text) => JSON.stringify(JSON.parse(text)))
const yaml = textsOf('ruby-faker', 'yml').map((text) => `---\n${text.replace(/^---\n/, '')}\n`)
const [summary] = filesOf('gcc-12-test-results', 'sum.xz', 100).filter((path) =>
  path.endsWith('/gcc.sum.xz'),
)
const log = execFileSync('xz', ['-dc', summary], { encoding: 'utf8', maxBuffer: 1 << 30 }).split(
  /(?<=\n)/,
)
const coloured = log.map((line) => line.replace(/^\w+/, '\x1b[32m$&\x1b[0m'))
const rows = log.map((line, place) => `${place},"${line.trim().replaceAll('"', '""')}",gcc\n`)

/** @type {Record<string, [string, (size: number) => string | Buffer]>} */
const FILES = {
  source: ['a.py', (size) => repeated(source, size).join('')],
  JSON: ['a.json', (size) => `[${repeated(json, size).join(',')}]`],
  YAML: ['a.yml', (size) => repeated(yaml, size).join('')],
  CSV: ['a.csv', (size) => `id,result,suite\n${repeated(rows, size).join('')}`],
  'coloured log': ['a.log', (size) => repeated(coloured, size).join('')],
  'log.gz': ['a.log.gz', (size) => gzipSync(repeated(log, size).join(''))],
}
/** @type {[string, string, object][]} */
const LOOKUPS = [
  ['source', '#L50000-L50020', {}],
  ['source', '', { find: 'close' }],
  ['source', '', { mode: 'outline' }],
  ['JSON', '#/40', {}],
  ['JSON', '', { find: 'endpoint' }],
  ['JSON', '', { mode: 'outline' }],
  ['YAML', '', { find: 'street' }],
  ['CSV', '', { find: 'FAIL' }],
  ['coloured log', '', { find: 'FAIL' }],
  ['coloured log', '', { find: 'PASS' }],
  ['log.gz', '', { offset: -2000 }],
]

const folders = SIZES.map((size) => {
  const folder = tempFolder()
  for (const [name, make] of Object.values(FILES)) writeFileSync(join(folder, name), make(size))
  return folder
})
const table = LOOKUPS.map(([kind, fragment, request]) => {
  const [[smallMs, smallMB], [ms, MB]] = folders.map((folder) => {
    const given = JSON.stringify({ path: join(folder, FILES[kind][0]) + fragment, ...request })
    const measure = () =>
      JSON.parse(
        execFileSync(process.execPath, ['--input-type=module', '-e', MEASURE, given], {
          encoding: 'utf8',
        }),
      )
    const runs = Array.from({ length: RUNS }, measure)
    return [0, 1].map((column) => median(runs.map((run) => run[column])))
  })
  const growth = {
    'time, 30 MB to 3': (ms / smallMs).toFixed(1),
    'memory, 30 MB to 3': (MB / smallMB).toFixed(1),
  }
  return [
    `${kind} ${fragment || JSON.stringify(request)}`,
    { ...growth, 'ms at 30 MB': Math.round(ms), 'MB at 30 MB': Math.round(MB) },
  ]
})
console.log('Growth')
console.table(Object.fromEntries(table))
