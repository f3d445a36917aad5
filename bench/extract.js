/**
 * `npm run bench:extract -- CORPUS [--cost] [--against=FOLDER]`: quality and speed beside the peers.
 * `--cost` leaves the quality out. `--against` also times another version, built in that checkout.
 */
import { execFileSync } from 'node:child_process'
import { resolve } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { announce, root } from '../scripts/lib/run.js'
import { nodePackages, pythonPackages } from '../scripts/lib/setup.js'
import {
  corpusFolder,
  fromLines,
  readPages,
  readParts,
  score,
  summarize,
  toLines,
} from './lib/corpus.js'
import { usePublishedBuild } from './lib/published.js'

/** @typedef {import('./lib/corpus.js').Page} Page */
/** @typedef {(page: Page) => Promise<string> | string} Convert */
/** @typedef {{ id: string, markdown: string }} Prediction */

const BATCH_PAGES = 200

const folder = corpusFolder()
/** The cost is taken on these alone, as a few huge manuals would decide any mean. */
const webPages = readPages(folder)
usePublishedBuild()
const uplink = new (await import('../lib/core.js')).Uplink()
const peer = nodePackages('extractors', [
  'turndown@7',
  '@joplin/turndown-plugin-gfm@1',
  'defuddle@0.19',
  'linkedom@0.18',
])

const turndown = new (await peer('turndown')).default({
  headingStyle: 'atx',
  codeBlockStyle: 'fenced',
  bulletListMarker: '-',
})
turndown
  .use((await peer('@joplin/turndown-plugin-gfm')).gfm)
  .remove(['script', 'style', 'noscript', 'template', 'iframe', 'object', 'embed'])
const { Defuddle } = await peer('defuddle/node')
const { parseHTML } = await peer('linkedom')

/** @type {Record<string, Convert>} */
const CONVERTERS = {
  'dsh-uplink': async ({ html, url }) => (await uplink.convert(html, { url })).markdown,
  'dsh-uplink, full': async ({ html, url }) =>
    (await uplink.convert(html, { url, mode: 'full' })).markdown,
  Turndown: ({ html }) => turndown.turndown(html),
  defuddle: async ({ html, url }) =>
    (await Defuddle(parseHTML(html).document, url, { markdown: true, useAsync: false })).content,
}

/**
 * @param {Page[]} pages
 * @param {Convert} convert
 */
async function predict(pages, convert) {
  /** @type {Prediction[]} */
  const predictions = []
  for (const page of pages)
    predictions.push({ id: page.id, markdown: await attempt(convert, page) })
  return predictions
}

/**
 * A page on which a converter throws scores nothing.
 * @param {Convert} convert
 * @param {Page} page
 */
function attempt(convert, page) {
  return Promise.resolve(page)
    .then(convert)
    .catch((error) => (console.error(`${page.id}: ${error.message}`), ''))
}

/**
 * @param {string} command
 * @param {string[]} args
 * @param {Page[]} pages Its standard input.
 */
const outputOf = (command, args, pages) =>
  execFileSync(command, args, {
    cwd: root,
    input: toLines(pages),
    encoding: 'utf8',
    maxBuffer: 1 << 30,
  })

async function reportQuality() {
  const parts = readParts(folder)
  const pages = Object.values(parts).flat()
  /** @type {Record<string, Prediction[]>} */
  const runs = {}
  for (const [name, convert] of Object.entries(CONVERTERS)) {
    announce(name)
    runs[name] = await predict(pages, convert)
  }
  const python = pythonPackages('trafilatura', ['trafilatura==2.4.0'])('python')
  runs.trafilatura = fromLines(outputOf(python, ['bench/lib/run_trafilatura.py'], pages))
  for (const [name, part] of Object.entries(parts)) {
    console.log(
      `${name}: ${part.length}. Our model was trained on them; \`npm run train\` gives its figures for unseen ones.`,
    )
    const scores = Object.entries(runs).map(([own, run]) => [
      own,
      summarize(score(folder, part, run)),
    ])
    console.table(Object.fromEntries(scores))
  }
}

/**
 * The converters take turns on batches of pages, so that a change in the machine's speed meets all
 * of them. A batch is long enough for most of a converter's garbage to be collected in its own time.
 * @param {Record<string, Convert>} converters
 * @returns {Promise<Record<string, number>>} The CPU time of all threads for a page, in milliseconds.
 */
async function cpuTimes(converters) {
  const times = Object.fromEntries(Object.keys(converters).map((name) => [name, 0]))
  for (let start = 0; start < webPages.length; start += BATCH_PAGES)
    for (const [name, convert] of Object.entries(converters)) {
      const before = process.cpuUsage()
      await predict(webPages.slice(start, start + BATCH_PAGES), convert)
      const { user, system } = process.cpuUsage(before)
      times[name] += (user + system) / 1000 / webPages.length
    }
  return times
}

/** @param {Convert} convert */
async function loopDelay(convert) {
  const delay = monitorEventLoopDelay({ resolution: 1 })
  const waiting = webPages.values()
  const work = async () => {
    for (const page of waiting) await nextTurn(await attempt(convert, page))
  }
  delay.enable()
  await Promise.all(Array.from({ length: 8 }, work))
  delay.disable()
  return {
    'p99 ms': (delay.percentile(99) / 1e6).toFixed(1),
    'max ms': (delay.max / 1e6).toFixed(1),
  }
}

async function reportCost() {
  const { defuddle: _slow, ...converters } = CONVERTERS
  const against = process.argv.find((word) => word.startsWith('--against='))?.split('=')[1]
  if (against) {
    const core = resolve(process.env.INIT_CWD ?? '.', against, 'lib/core.js')
    const other = new (await import(pathToFileURL(core).href)).Uplink()
    converters[against] = async ({ html, url }) => (await other.convert(html, { url })).markdown
  }
  const example = ['--quiet', '--release', '--package=dsh-uplink-document', '--example=parse']
  const parseMs = Number(outputOf('cargo', ['run', ...example], webPages))
  const times = await cpuTimes(converters)
  const rows = []
  for (const [name, ms] of Object.entries({ ...times, 'A bare parse': parseMs }))
    rows.push([
      name,
      {
        'CPU ms a page': ms.toFixed(2),
        'times as fast as Turndown': (times.Turndown / ms).toFixed(1),
        ...(converters[name] && (await loopDelay(converters[name]))),
      },
    ])
  console.log("The cost of a web page, and the event loop's delay with eight conversions at once")
  console.table(Object.fromEntries(rows))
}

await reportCost()
if (!process.argv.includes('--cost')) await reportQuality()
await uplink.close()
