/**
 * What a crawl costs beside converting the same pages, and what a question costs on a kept index.
 * Each measurement is made by a process of its own, which runs this file, so that the server's work
 * and the other measurements are in neither its time nor its memory.
 */
import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { Uplink } from '../../lib/core.js'
import { statusOf } from './process.js'
import { loadSupport, median, scoped } from './support.js'

/** @typedef {{ ms: number, cpuMs: number, peakMB: number, pages?: number }} Cost */

const THIS_FILE = fileURLToPath(import.meta.url)
const COPIES = 10
const RUNS = 3
const QUESTION = 'How do I switch a standby to become the primary?'

/** @type {(work: () => Promise<unknown>) => Promise<Cost>} */
async function costOf(work) {
  const [started, before] = [performance.now(), process.cpuUsage()]
  await work()
  const { user, system } = process.cpuUsage(before)
  const peakMB = (statusOf(process.pid, 'VmHWM') * 1.024) / 1000
  return { ms: performance.now() - started, cpuMs: (user + system) / 1000, peakMB }
}

/** @type {Record<string, (uplink: Uplink, target: string, sites: string) => Promise<Cost>>} */
const MEASUREMENTS = {
  convert(uplink, folder) {
    const names = readdirSync(folder).filter((name) => name.endsWith('.html'))
    return costOf(async () => {
      for (const name of names)
        await uplink.convert(readFileSync(join(folder, name)), { url: `http://127.0.0.1/${name}` })
    })
  },
  async crawl(uplink, site) {
    let found = { indexed: 0, complete: false }
    const cost = await costOf(async () => {
      while (!found.complete) [found] = (await uplink.research({ question: QUESTION, site })).sites
    })
    return { ...cost, pages: found.indexed }
  },
  async ask(uplink, site, sites) {
    const costs = []
    for (const { set, question, keywords } of JSON.parse(
      readFileSync(join(sites, 'questions.json'), 'utf8'),
    ))
      if (set === 'manual')
        costs.push(await costOf(() => uplink.research({ question, keywords, site })))
    return medianCost(costs)
  },
}

/** @type {(costs: Cost[]) => Cost} */
const medianCost = (costs) => ({
  ...costs[0],
  ms: median(costs.map(({ ms }) => ms)),
  cpuMs: median(costs.map(({ cpuMs }) => cpuMs)),
  peakMB: Math.max(...costs.map(({ peakMB }) => peakMB)),
})

/** @param {string} sites The folder of the corpus's sites. */
export async function siteSpeed(sites) {
  const support = await loadSupport('index', 'servers')
  const folder = join(sites, 'postgresql')
  /** @type {(name: string, target: string, home?: string) => Promise<Cost>} */
  async function measure(name, target, home = support.tempFolder()) {
    const env = { ...process.env, DSH_HOME: home }
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [THIS_FILE, name, target, sites],
      { env },
    )
    return JSON.parse(stdout)
  }
  /** @type {(server: { url: string, requests: unknown[] }) => Promise<Cost[]>} */
  async function crawlAndAsk({ url, requests }) {
    const home = support.tempFolder()
    const crawl = await measure('crawl', url, home)
    requests.length = 0
    const ask = await measure('ask', url, home)
    if (requests.length > 0) throw new Error('A question on a fresh index made a request.')
    return [crawl, ask]
  }
  return scoped(async (t) => {
    const manual = await support.serveFolder(t, folder)
    // Each copy has a word of its own on every page, so that no page is a duplicate.
    const copies = await support.serveFolder(t, folder, {
      pathOf: (/** @type {string} */ path) => path.replace(/^\/copy\w/, ''),
      rewrite(/** @type {Buffer} */ body, /** @type {string} */ path) {
        const links = Array.from({ length: COPIES }, (_, n) => `<a href="copy${n}/">Copy</a>`)
        return path === '/'
          ? links.join(' ')
          : String(body).replace('</title>', ` ${path.split('/')[1]}</title>`)
      },
    })
    /** @type {Cost[][]} */
    const runs = []
    // The runs take turns, since the speed of a shared machine drifts.
    for (let run = 0; run < RUNS; run++)
      runs.push([
        await measure('convert', folder),
        ...(await crawlAndAsk(manual)),
        ...(await crawlAndAsk(copies)),
      ])
    const [convert, crawl, ask, largeCrawl, largeAsk] = runs[0].map((_, place) =>
      medianCost(runs.map((costs) => costs[place])),
    )
    /** @type {(cost: Cost, peer: Cost) => object} */
    const row = (cost, peer) => ({
      time: Number((cost.ms / peer.ms).toPrecision(3)),
      'CPU time': Number((cost.cpuMs / peer.cpuMs).toPrecision(3)),
      'peak MB': Math.round(cost.peakMB),
      ms: Math.round(cost.ms),
    })
    return {
      [`Crawling ${crawl.pages} pages, to converting them`]: row(crawl, convert),
      'A question on the kept index, to that crawl': row(ask, crawl),
      [`Crawling ${largeCrawl.pages} pages, to the first crawl`]: row(largeCrawl, crawl),
      'A question on that index, to one on the first': row(largeAsk, ask),
    }
  })
}

if (process.argv[1] === THIS_FILE) {
  const [name, target, sites] = process.argv.slice(2)
  const uplink = new Uplink({ fetch: { allowHosts: ['127.0.0.1'], cdpEnabled: false } })
  console.log(JSON.stringify(await MEASUREMENTS[name](uplink, target, sites)))
  await uplink.close()
}
