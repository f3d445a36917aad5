/**
 * `npm run bench:browser [-- CORPUS]`: our browser source beside Playwright, and needless
 * escalations on a corpus.
 */
import { once } from 'node:events'
import { createServer } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { installBrowser, nodePackages } from '../scripts/lib/setup.js'
import { corpusFolder, operands, readPages } from './lib/corpus.js'
import { usePublishedBuild } from './lib/published.js'
import { median } from './lib/support.js'

const ROUNDS = 15
/** Lets one contender's clean-up and preparation finish before the other is timed. */
const PAUSE_MS = 1000

usePublishedBuild()
const executablePath = installBrowser()
const uplink = new (await import('../lib/core.js')).Uplink({
  fetch: { allowHosts: ['127.0.0.1'], cdpExecutable: executablePath, cacheTtlMs: 0 },
})
const { chromium } = await nodePackages('playwright', ['playwright-core@1'])('playwright-core')
const browser = await chromium.launch({ executablePath })

const server = createServer(({ url = '' }, response) => {
  if (url.startsWith('/data'))
    return void setTimeout(() => response.end(`Content of ${url.slice(5)}.`), 300)
  response.setHeader('content-type', 'text/html')
  response.end(
    "<div id=app></div><script>fetch('/data' + location.pathname).then((reply) => reply.text()).then((text) => { app.textContent = text })</script>",
  )
})
await once(server.listen(0, '127.0.0.1'), 'listening')
const origin = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`

/** @type {Record<string, (url: string) => Promise<string>>} */
const READERS = {
  ours: async (url) => (await uplink.fetch({ url, source: 'cdp' })).markdown,
  async playwright(url) {
    const context = await browser.newContext()
    const page = await context.newPage()
    await page.goto(url, { waitUntil: 'networkidle', timeout: 120_000 })
    const html = await page.content()
    // Neither side waits for its tab to close.
    context.close().catch(() => {})
    return html
  },
}

let pages = 0
/** @param {(url: string) => Promise<string>} read */
async function readOne(read) {
  const path = `/${pages++}`
  if (!(await read(origin + path)).includes(`Content of ${path}.`))
    throw new Error(`Wrong content for ${path}`)
}

/**
 * Median times, taking turns. The first round warms up.
 * @param {number} rounds
 * @param {(read: (url: string) => Promise<string>) => Promise<unknown>} job
 */
async function compare(rounds, job) {
  /** @type {Record<string, number[]>} */
  const times = { ours: [], playwright: [] }
  for (let round = 0; round <= rounds; round++) {
    for (const [name, read] of Object.entries(READERS)) {
      const started = performance.now()
      await job(read)
      if (round > 0) times[name].push(performance.now() - started)
      await sleep(PAUSE_MS)
    }
  }
  const [ours, playwright] = Object.values(times).map((all) => Math.round(median(all)))
  return {
    'ours, ms': ours,
    'Playwright, ms': playwright,
    'times as fast': (playwright / ours).toFixed(2),
  }
}

console.table({
  'one page': await compare(ROUNDS, readOne),
  '5 in a row': await compare(3, async (read) => {
    for (let count = 0; count < 5; count++) await readOne(read)
  }),
  '20 at once': await compare(3, (read) =>
    Promise.all(Array.from({ length: 20 }, () => readOne(read))),
  ),
})
await browser.close()
server.close()

if (operands.length > 0) {
  const corpus = readPages(corpusFolder())
  const escalated = []
  for (const { id, url, html } of corpus) {
    const note = (await uplink.convert(html, { url })).notes?.find((text) =>
      /bot challenge|until its scripts run|behind the page's control|may lead to another page/.test(
        text,
      ),
    )
    if (note) escalated.push(`${id}: ${note}`)
  }
  console.log(
    [`Would escalate: ${escalated.length} of ${corpus.length} pages`, ...escalated].join('\n'),
  )
}
await uplink.close()
