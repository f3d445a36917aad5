/**
 * `npm run bench:growth`: time and memory at ten times the size. Each job runs in a fresh process.
 * Linux only.
 */
import { execFileSync, fork, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { readerName } from '../scripts/lib/packages.js'
import { root, rustTarget } from '../scripts/lib/run.js'
import { operands } from './lib/corpus.js'
import { statusOf } from './lib/process.js'
import { usePublishedBuild } from './lib/published.js'
import { loadSupport, median } from './lib/support.js'

const [asked, scale, gatewayURL] = operands
if (!asked) usePublishedBuild()
const support = await loadSupport('index', 'pages', 'pdf', 'packages')
const { pdf, textAt, prose, site, times, collect, zip } = support
const engine = new (await import('../lib/engine.js')).Engine()
engine.configure({ jiuwen: { gatewayURL } })

const message = (/** @type {string} */ role, /** @type {string} */ text) => ({
  id: randomUUID(),
  role,
  content: [{ type: 'text', text }],
})
const SCRIPT = JSON.stringify({ count: 200, word: 'word ' })

/** Measures the reader, which is a process of its own. */
async function inReader(/** @type {Buffer} */ file) {
  const reader = spawn(join(root, 'lib/native', readerName(rustTarget())), ['read'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  reader.stdin.end(file)
  let [peak, bytes] = [0, 0]
  const watch = setInterval(() => (peak = statusOf(reader.pid, 'VmHWM') || peak), 1)
  reader.stdout.on('data', (chunk) => (bytes += chunk.length))
  await once(reader, 'close')
  clearInterval(watch)
  if (bytes < 1000) throw new Error('The reader refused the file.')
  return { peak }
}

/** Writes a sheet with 25 numbers in each row. */
function workbook(/** @type {number} */ rows) {
  const cell = (/** @type {number} */ n) => `<c><v>${((n * 7919) % 1_000_003) / 100}</v></c>`
  const row = (/** @type {number} */ n) =>
    `<row>${times(25, (/** @type {number} */ column) => cell(25 * n + column))}</row>`
  return zip({
    'xl/workbook.xml': '<workbook><sheets><sheet name="Readings" r:id="a"/></sheets></workbook>',
    'xl/_rels/workbook.xml.rels':
      '<Relationships><Relationship Id="a" Target="a.xml"/></Relationships>',
    'xl/a.xml': `<worksheet><sheetData>${times(rows, row)}</sheetData></worksheet>`,
  })
}

/**
 * Each makes its input at a scale, and returns the work to measure.
 * @type {Record<string, (scale: number) => () => Promise<unknown>>}
 */
const JOBS = {
  'a page of 300 KB'(factor) {
    const section = (/** @type {number} */ n) =>
      `<h2>Part ${n}</h2><p>${prose(n, 6)} <a href="/${n}">More</a></p><pre>run(${n})</pre><table><tr><th>a<th>b${'<tr><td>1<td>2'.repeat(8)}</table>`
    const page = Buffer.from(site('Manual', `<article>${times(400 * factor, section)}</article>`))
    return () => engine.convert(page, {})
  },
  'a table of 5,000 rows'(factor) {
    const row = (/** @type {number} */ n) =>
      `<tr>${times(10, (/** @type {number} */ column) => `\n  <td>${n}.${column}</td>`)}\n</tr>`
    const page = Buffer.from(site('Readings', `<table>${times(5000 * factor, row)}</table>`))
    return () => engine.convert(page, {})
  },
  'a PDF of 30 pages'(factor) {
    const file = pdf(
      Array.from({ length: 30 * factor }, (_, page) =>
        times(45, (/** @type {number} */ line) =>
          textAt(72, 740 - 15 * line, prose(page + line, 1)),
        ),
      ),
    )
    return () => inReader(file)
  },
  'a sheet of 1,000,000 cells, in the reader'(factor) {
    const file = workbook(40_000 * factor)
    return () => inReader(file)
  },
  'a sheet of 100,000 cells, in the host'(factor) {
    const file = workbook(4000 * factor)
    return () => engine.convert(file, {})
  },
  'a history of 500 messages'(factor) {
    const messages = [
      ...Array.from({ length: 500 * factor }, (_, n) =>
        message(n % 2 ? 'assistant' : 'user', prose(n, 12)),
      ),
      message('user', SCRIPT),
    ]
    return () =>
      collect(
        engine.chatForDsh(
          { sessionId: randomUUID(), messages, isSideCall: false, facts: {} },
          { watchInbox: () => () => {}, serve: async () => null },
        ),
      )
  },
  '20 sessions at once': (factor) => () =>
    Promise.all(
      Array.from({ length: 20 * factor }, () =>
        collect(engine.chat({ sessionId: randomUUID(), text: SCRIPT })),
      ),
    ),
}

if (asked) {
  await JOBS[asked](0.1)()
  const work = JOBS[asked](Number(scale))
  // Resets the peak.
  writeFileSync('/proc/self/clear_refs', '5')
  const before = statusOf(process.pid, 'VmRSS')
  const started = performance.now()
  const { peak = statusOf(process.pid, 'VmHWM') - before } = /** @type {{ peak?: number }} */ (
    await work()
  )
  console.log(JSON.stringify({ ms: performance.now() - started, MiB: peak / 1024 }))
} else {
  const gateway = fork(new URL('lib/replaying-gateway.js', import.meta.url))
  const [url] = await once(gateway, 'message')
  /** @param {string} name @param {number} factor */
  const measure = (name, factor) => {
    const runs = Array.from({ length: 5 }, () =>
      JSON.parse(
        execFileSync(
          process.execPath,
          [fileURLToPath(import.meta.url), name, String(factor), url],
          { encoding: 'utf8' },
        ),
      ),
    )
    return [median(runs.map(({ ms }) => ms)), median(runs.map(({ MiB }) => MiB))]
  }
  const row = (/** @type {string} */ name) => {
    const usual = measure(name, 1)
    const tenfold = measure(name, 10)
    const [time, added] = [0, 1].map(
      (at) =>
        `${usual[at].toFixed(1)} → ${tenfold[at].toFixed(1)}: ${(tenfold[at] / usual[at]).toFixed(1)}×`,
    )
    return [name, { ms: time, 'peak MiB added': added }]
  }
  console.table(Object.fromEntries(Object.keys(JOBS).map(row)))
  gateway.kill()
}
await engine.close()
