/**
 * `npm run bench:research -- CORPUS [--misses]`: whether one call gives the evidence for a question.
 * The first table is for a search, against a search and five fetches, on Python's library reference.
 * The other two are for a whole site: how often it answers, and what it costs. All is on loopback.
 */
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { cache } from '../scripts/lib/run.js'
import { corpusFolder, readParts } from './lib/corpus.js'
import { usePublishedBuild } from './lib/published.js'
import { corpusSites, siteAnswers } from './lib/site-answers.js'
import { siteSpeed } from './lib/site-speed.js'
import { loadSupport, median, scoped } from './lib/support.js'

/** @typedef {{ question: string, page: string, evidence: string }} Question */
/** @typedef {{ isFound: boolean, characters: number, ms: number }} Outcome */

/** Model-labelled. @type {Question[]} */
const QUESTIONS = JSON.parse(readFileSync(new URL('research.json', import.meta.url), 'utf8'))
const PAGES = 5

readParts(corpusFolder())
usePublishedBuild()
const support = await loadSupport('index', 'servers', 'tavily')
const folder = join(
  cache,
  'corpus-manuals/packages/python3.11-doc/usr/share/doc/python3.11/html/library',
)
const html = Object.fromEntries(
  readdirSync(folder).map((name) => [`/${name}`, readFileSync(join(folder, name), 'utf8')]),
)
const letters = (/** @type {string} */ text) =>
  text.replace(/\]\([^)\s]*\)|<\/?[ib]>/g, '').replace(/[^\p{L}\p{N}]/gu, '')
const wordsOf = (/** @type {string} */ text) => text.toLowerCase().match(/[a-z]{3,}/g) ?? []
const vocabularies = Object.entries(html).map(([path, page]) => ({
  path,
  words: new Set(wordsOf(page.replace(/<[^>]*>/g, ' '))),
}))

/**
 * What the stand-in for the engine finds: the page that has the evidence, at a place that varies,
 * among the four others that share the question's rarest words.
 * @param {string} asked
 */
function pagesFor(asked) {
  const place = QUESTIONS.findIndex(({ question }) => question === asked)
  const right = `/${QUESTIONS[place].page}.html`
  const weights = wordsOf(asked).map((word) => ({
    word,
    weight: Math.log(
      vocabularies.length / (1 + vocabularies.filter(({ words }) => words.has(word)).length),
    ),
  }))
  const rivals = vocabularies
    .filter(({ path }) => path !== right)
    .map(({ path, words }) => ({
      path,
      score: weights.reduce((sum, { word, weight }) => sum + (words.has(word) ? weight : 0), 0),
    }))
    .toSorted((one, other) => other.score - one.score)
  return rivals
    .slice(0, PAGES - 1)
    .map(({ path }) => path)
    .toSpliced(place % PAGES, 0, right)
}

await scoped(async (t) => {
  const site = await support.serve(t, html)
  const found = new Map(
    QUESTIONS.map(({ question }) => [question, pagesFor(question).map((path) => site.url + path)]),
  )
  const reply = (/** @type {{ query: string }} */ { query }) => ({
    body: { results: found.get(query)?.map((url) => ({ url })) },
  })
  const { url: baseURL } = await support.startTavily(t, { reply })
  const tools = support.openTools(t, {
    fetch: { allowHosts: ['127.0.0.1'], cdpEnabled: false, cacheTtlMs: 0 },
    search: { baseURL },
  })
  /** @type {Record<string, (question: string) => Promise<string>>} */
  const WAYS = {
    web_research: (question) => tools.call('web_research', { question, maxChars: 3400 }),
    async 'A search and five fetches'(query) {
      const results = await tools.call('web_search_tavily', { query, maxResults: PAGES })
      const reading = (found.get(query) ?? []).map((url) => tools.call('web_read', { url }))
      return [results, ...(await Promise.all(reading))].join('\n')
    },
  }
  /** @type {Record<string, Outcome[]>} */
  const outcomes = {}
  for (const { question, page, evidence } of QUESTIONS) {
    if (!letters(html[`/${page}.html`].replace(/<[^>]*>|&\w+;/g, '')).includes(letters(evidence)))
      throw new Error(`${page} does not say "${evidence}"`)
    for (const [way, ask] of Object.entries(WAYS)) {
      const started = performance.now()
      const text = await ask(question)
      const ms = performance.now() - started
      const isResearch = way === 'web_research'
      const isFound = letters(isResearch ? text.slice(0, 4000) : text).includes(letters(evidence))
      ;(outcomes[way] ??= []).push({ isFound, characters: text.length, ms })
      if (isResearch && !isFound && process.argv.includes('--misses')) console.log(page, question)
    }
  }
  const [, peerMs] = Object.values(outcomes).map((all) => median(all.map(({ ms }) => ms)))
  const rows = Object.entries(outcomes).map(([way, all]) => [
    way,
    {
      'has the evidence': `${all.filter(({ isFound }) => isFound).length} of ${all.length}`,
      'median characters': median(all.map(({ characters }) => characters)),
      time: (median(all.map(({ ms }) => ms)) / peerMs).toFixed(2),
    },
  ])
  console.table(Object.fromEntries(rows))
})
console.table(await siteAnswers(corpusFolder()))
console.table(await siteSpeed(corpusSites(corpusFolder())))
