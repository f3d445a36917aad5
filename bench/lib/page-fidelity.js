/** Holds our `full` mode against the text that Chromium shows, word by word and number by number. */
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { announce, cache } from '../../scripts/lib/run.js'
import { installBrowser, nodePackages } from '../../scripts/lib/setup.js'
import { startApplications } from './applications.js'
import { corpusFolder, fromLines, readParts, toLines } from './corpus.js'
import { differences, FAULTS } from './differences.js'
import { linesWhileScrolling, shownText } from './shown-text.js'

/** @typedef {ReturnType<typeof differences> & { name: string }} Comparison */
/** @typedef {import('./shown-text.js').ShownText} ShownText */

const VIEWPORT = { width: 1280, height: 900 }
const SAVED_PAGE = 'http://127.0.0.1/page'
/** A saved page loads nothing and runs no script, as our conversion of it does neither. */
const OFFLINE = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'",
}
/** An age changes between two readings of a live page. */
const AGE = /\b(?:now|\d+ (?:second|minute)s?(?: ago)?)\b/g
const has = (/** @type {string} */ flag) => process.argv.includes(flag)

const executablePath = installBrowser()
const uplink = new (await import('../../lib/core.js')).Uplink({
  fetch: { allowHosts: ['127.0.0.1'], cdpExecutable: executablePath },
})
const { chromium } = await nodePackages('playwright', ['playwright-core@1'])('playwright-core')
const browser = await chromium.launch({
  executablePath,
  args: ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
})

/**
 * Shows saved pages. What Chromium shows is kept, since it takes minutes and changes only with it.
 * @param {import('./corpus.js').Page[]} pages
 * @returns {Promise<ShownText[]>}
 */
async function show(pages) {
  const key = [browser.version(), shownText, ...pages.map(({ id }) => id)].join('\n')
  const file = join(cache, 'shown', createHash('sha256').update(key).digest('hex'))
  if (existsSync(file)) return fromLines(readFileSync(file, 'utf8'))
  announce(`Showing ${pages.length} pages in Chromium`)
  const tab = await browser.newPage({ viewport: VIEWPORT })
  let body = ''
  await tab.route('**/*', (/** @type {any} */ route) =>
    route.fulfill(
      route.request().url() === SAVED_PAGE ? { body, headers: OFFLINE } : { status: 204 },
    ),
  )
  /** @type {ShownText[]} */
  const shown = []
  for (const page of pages) {
    body = page.html
    await tab.goto(SAVED_PAGE, { waitUntil: 'domcontentloaded' })
    shown.push(await tab.evaluate(shownText, true))
  }
  await tab.close()
  mkdirSync(join(cache, 'shown'), { recursive: true })
  writeFileSync(file, toLines(shown))
  return shown
}

/**
 * @param {string} title
 * @param {Comparison[]} comparisons
 */
function report(title, comparisons) {
  const sum = (/** @type {(one: Comparison) => number} */ count) =>
    comparisons.reduce((total, one) => total + count(one), 0)
  const percent = (/** @type {number} */ part, /** @type {number} */ whole, digits = 1) =>
    `${((100 * part) / whole).toFixed(digits)}%`
  const words = sum((one) => one.words)
  const faults = (/** @type {Comparison} */ { kinds }) =>
    FAULTS.reduce((total, kind) => total + (kinds[kind] ?? 0), 0)
  const hasWrongNumber = (/** @type {Comparison} */ { lacking, added }) =>
    [...lacking, ...added].some((word) => /\d/.test(word))
  console.log(title)
  console.table([
    {
      pages: comparisons.length,
      'the same words': percent(
        sum((one) => Number(!Object.keys(one.kinds).length)),
        comparisons.length,
      ),
      'agree but for intended kinds': percent(
        sum((one) => Number(!faults(one))),
        comparisons.length,
      ),
      'agree in every number': percent(
        sum((one) => Number(!hasWrongNumber(one))),
        comparisons.length,
      ),
      'words at fault': percent(sum(faults), words, 3),
    },
  ])
  const kinds = [...new Set(comparisons.flatMap((one) => Object.keys(one.kinds)))].toSorted()
  const row = (/** @type {string} */ kind) => ({
    pages: sum((one) => Number(kind in one.kinds)),
    words: sum((one) => one.kinds[kind] ?? 0),
  })
  console.table(Object.fromEntries(kinds.map((kind) => [kind, row(kind)])))
  for (const { name, lacking, added, joined } of has('--verbose')
    ? comparisons.filter(faults)
    : []) {
    const sample = (/** @type {string[]} */ all) =>
      `${all.length} ${[...new Set(all)].slice(0, 12).join(' ')}`
    console.log(
      `${name}\n  lacking ${sample(lacking)}\n  added ${sample(added)}\n  joined ${sample(joined)}`,
    )
  }
}

export async function comparePages() {
  const parts = readParts(corpusFolder())
  for (const [title, pages] of Object.entries(parts).slice(0, 2)) {
    const shown = await show(pages)
    /** @type {Comparison[]} */
    const comparisons = []
    for (const [index, { id, url, html }] of pages.entries()) {
      const { markdown } = await uplink.convert(html, { url, mode: 'full' })
      comparisons.push({ name: id, ...differences(shown[index], markdown, true) })
    }
    report(title, comparisons)
  }
}

export async function compareApplications() {
  const { pages, stop } = await startApplications()
  /** @type {Record<string, Comparison[]>} */
  const bySource = { cdp: [], auto: [] }
  try {
    for (const { name, url } of pages) {
      const tab = await browser.newPage({ viewport: VIEWPORT })
      await tab.goto(url, { waitUntil: 'networkidle' })
      const passing = await tab.evaluate(linesWhileScrolling)
      const shown = await tab.evaluate(shownText, false)
      shown.text = shown.text.replace(AGE, '')
      shown.mayAdd['what scrolling shows'] = passing
      await tab.close()
      for (const source of /** @type {const} */ (['cdp', 'auto'])) {
        const { markdown } = await uplink.fetch({ url, source, mode: 'full', maxChars: 2 ** 30 })
        bySource[source].push({ name, ...differences(shown, markdown.replace(AGE, ''), false) })
      }
    }
  } finally {
    await stop()
  }
  report('Applications, through the browser', bySource.cdp)
  report('Applications, with source auto', bySource.auto)
}

export const close = () => Promise.all([browser.close(), uplink.close()])
