/** How often a question to a whole site gives its evidence, from the site's root alone. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { cache, once, run } from '../../scripts/lib/run.js'
import { debianFile } from '../../scripts/lib/setup.js'
import { loadSupport, scoped } from './support.js'

/**
 * @typedef {{ question: string, keywords: string[], evidence: string[], isHeldOut?: boolean }}
 *   SiteQuestion
 */

/**
 * Model-labelled. The held-out questions had no say in the ranking's weights.
 * @type {{ package: string, folder: string, questions: SiteQuestion[] }[]}
 */
const MANUALS = JSON.parse(readFileSync(new URL('../site-questions.json', import.meta.url), 'utf8'))
const COLD_PAGES = 100

const letters = (/** @type {string} */ text) =>
  text
    .replace(/\]\([^)\s]*\)/g, '')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '')

/**
 * Builds the corpus's sites, and returns their folder.
 * @param {string} corpus
 */
export function corpusSites(corpus) {
  const folder = join(cache, 'question-sites')
  const script = join(corpus, 'questions/build.py')
  once(folder, readFileSync(script, 'utf8'), 'Building the sites', () =>
    run('python3', [script, folder]),
  )
  return folder
}

/** @param {string} corpus */
export async function siteAnswers(corpus) {
  const support = await loadSupport('index', 'servers')
  const sites = corpusSites(corpus)
  const { scoreResearch } = await import(pathToFileURL(join(corpus, 'score-research.mjs')).href)
  /** @type {{ way: string, found: boolean }[]} */
  const runs = (await scoped((t) => scoreResearch(sites, support.openLocal(t)))).runs

  /** @type {(way: string, uplink: any, request: object, evidence: string[]) => Promise<void>} */
  async function ask(way, uplink, request, evidence) {
    const { markdown } = await uplink.research(request)
    runs.push({ way, found: evidence.some((one) => letters(markdown).includes(letters(one))) })
  }
  /** @type {(way: string, site: string, asked: SiteQuestion) => Promise<void>} */
  const askCold = (way, site, { question, keywords, evidence }) =>
    scoped((t) => {
      const uplink = support.openLocal(t, {}, { research: { indexMaxBytes: 0 } })
      return ask(
        `${way}, ${COLD_PAGES} pages`,
        uplink,
        { question, keywords, site, maxPages: COLD_PAGES },
        evidence,
      )
    })

  await scoped(async (t) => {
    const { url } = await support.serveFolder(t, join(sites, 'postgresql'))
    const all = JSON.parse(readFileSync(join(sites, 'questions.json'), 'utf8'))
    for (const asked of all) if (asked.set === 'manual') await askCold('with keywords', url, asked)
    for (const manual of MANUALS) {
      const { url: site } = await support.serveFolder(t, debianFile(manual.package, manual.folder))
      const uplink = support.openLocal(t)
      for (const { question, keywords, evidence, isHeldOut } of manual.questions) {
        const part = isHeldOut ? 'held out' : 'four manuals'
        await ask(`${part}, own words`, uplink, { question, site }, evidence)
        await ask(`${part}, with keywords`, uplink, { question, keywords, site }, evidence)
      }
      for (const asked of manual.questions) await askCold('all of the four manuals', site, asked)
    }
  })
  const rows = [...new Set(runs.map(({ way }) => way))].map((way) => {
    const all = runs.filter((one) => one.way === way)
    const share = all.filter(({ found }) => found).length / all.length
    return [way, { 'has the evidence': share.toFixed(3), questions: all.length }]
  })
  return Object.fromEntries(rows)
}
