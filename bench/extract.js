/**
 * `npm run bench:extract -- CORPUS [--quick]`: quality and speed beside the peers. `--quick` runs
 * only Turndown with us.
 */
import { execFileSync } from 'node:child_process'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { announce } from '../scripts/lib/run.js'
import { nodePackages, pythonPackages } from '../scripts/lib/setup.js'
import { corpusFolder, fromLines, readParts, score, summarize, toLines } from './lib/corpus.js'
import { usePublishedBuild } from './lib/published.js'

/** @typedef {import('./lib/corpus.js').Page} Page */
/** @typedef {(page: Page) => Promise<string> | string} Convert */
/** @typedef {{ id: string, markdown: string, ms: number }} Prediction */

const folder = corpusFolder()
const parts = readParts(folder)
const pages = Object.values(parts).flat()
/** The cost is taken on these alone, as a few huge manuals would decide any mean. */
const webPages = parts['Web pages']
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
const isQuick = process.argv.includes('--quick')
if (isQuick) delete CONVERTERS.defuddle

/**
 * A page on which a converter throws scores nothing.
 * @param {Convert} convert
 */
async function predict(convert) {
  /** @type {Prediction[]} */
  const predictions = []
  for (const page of pages) {
    const before = process.cpuUsage()
    const markdown = await Promise.resolve(page)
      .then(convert)
      .catch((error) => (console.error(`${page.id}: ${error.message}`), ''))
    const { user, system } = process.cpuUsage(before)
    predictions.push({ id: page.id, markdown, ms: (user + system) / 1000 })
  }
  return predictions
}

/** @returns {Prediction[]} */
function trafilatura() {
  const python = pythonPackages('trafilatura', ['trafilatura==2.4.0'])('python')
  return fromLines(
    execFileSync(python, ['bench/lib/run_trafilatura.py'], {
      input: toLines(pages),
      encoding: 'utf8',
      maxBuffer: 1 << 30,
    }),
  )
}

/** @param {Convert} convert */
async function loopDelay(convert) {
  const delay = monitorEventLoopDelay({ resolution: 1 })
  const waiting = webPages.values()
  const work = async () => {
    for (const page of waiting)
      await nextTurn(
        await Promise.resolve(page)
          .then(convert)
          .catch(() => ''),
      )
  }
  delay.enable()
  await Promise.all(Array.from({ length: 8 }, work))
  delay.disable()
  return {
    'p99 ms': (delay.percentile(99) / 1e6).toFixed(1),
    'max ms': (delay.max / 1e6).toFixed(1),
  }
}

/** @type {Record<string, Prediction[]>} */
const runs = {}
for (const [name, convert] of Object.entries(CONVERTERS)) {
  announce(name)
  runs[name] = await predict(convert)
}
if (!isQuick) runs.trafilatura = trafilatura()

const meanMs = (/** @type {Prediction[]} */ run) =>
  run.slice(0, webPages.length).reduce((sum, { ms }) => sum + ms, 0) / webPages.length
const table = (/** @type {(run: Prediction[]) => object} */ row) =>
  console.table(Object.fromEntries(Object.entries(runs).map(([name, run]) => [name, row(run)])))
for (const [name, part] of Object.entries(parts)) {
  console.log(
    `${name}: ${part.length}. Our model was trained on them; \`npm run train\` gives its figures for unseen ones.`,
  )
  table((run) => summarize(score(folder, part, run)))
}
console.log('CPU a web page')
table((run) => ({
  ms: meanMs(run).toFixed(1),
  'times as fast as Turndown': (meanMs(runs.Turndown) / meanMs(run)).toFixed(1),
}))
console.log('Event-loop delay, 8 conversions at once')
console.table({
  'dsh-uplink': await loopDelay(CONVERTERS['dsh-uplink']),
  Turndown: await loopDelay(CONVERTERS.Turndown),
})
await uplink.close()
