/** In manuals: how often a name or a fragment gives its entry, and what that costs. */
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { cache } from '../../scripts/lib/run.js'
import { nodePackages } from '../../scripts/lib/setup.js'
import { corpusFolder, readParts } from './corpus.js'
import { entriesOf } from './entries.js'
import { loadSupport, median, scoped } from './support.js'

/** @typedef {import('./entries.js').Entry} Entry */
/** @typedef {import('./corpus.js').Page & { set?: string }} Page */
/** @typedef {Record<'names' | 'fragments' | 'costs' | 'absolute' | 'short', number[]>} Tally */

const LOOKUPS_PER_PAGE = 12
const RULES = JSON.parse(readFileSync(new URL('../lookup.json', import.meta.url), 'utf8'))
const CORPUS = "The corpus's manuals"
const NAMED_PAGES = [
  {
    set: 'docbook',
    folder: 'postgresql-doc-15/usr/share/doc/postgresql-doc-15/html',
    names: /^(functions|runtime-config)-/,
  },
  { set: 'sphinx', folder: 'python3.11-doc/usr/share/doc/python3.11/html/library', names: /^os\./ },
]
const showsMisses = process.argv.includes('--misses')

const { 'Web pages': _, ...manuals } = readParts(corpusFolder())
const { openLocal, openTools } = await loadSupport('index')
const { parseHTML } = await nodePackages('dom', ['linkedom@0.18'])('linkedom')

const letters = (/** @type {string} */ text) =>
  text.replace(/<\/?(i|b|s|br|su[bp])>|[^\p{L}\p{N}]/gu, '')
const sum = (/** @type {number[]} */ values) => values.reduce((total, value) => total + value, 0)
const percent = (/** @type {number} */ share) => `${(100 * share).toFixed(1)}%`

/** Whether the text starts with the entry's head, give or take a table's header or a label. */
function startsAt(/** @type {string} */ markdown, /** @type {Entry} */ { head, text }) {
  const shown = letters(markdown)
  const at = shown.indexOf(letters(head).slice(0, 40))
  // A name alone may head other things too.
  const ending = letters(text ?? '').slice(letters(head).length)
  const samples = [0, 20, 40, 80].map((from) => ending.slice(from, from + 12))
  return at >= 0 && at <= 150 && samples.some((sample) => shown.includes(sample))
}

/** Nine tenths of its length, and no more than half as much again. */
function isEntry(/** @type {string} */ markdown, /** @type {Entry} */ entry) {
  const size = letters(entry.text ?? '').length
  const shown = letters(markdown).length
  return startsAt(markdown, entry) && shown >= 0.9 * size - 20 && shown <= 1.5 * size + 100
}

/** @type {Page | undefined} */
let served
const server = createServer((_request, response) => {
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(served?.html)
})
await new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(undefined)))
const origin = `http://127.0.0.1:${/** @type {any} */ (server.address()).port}`
const settings = { fetch: { allowHosts: ['127.0.0.1'], cdpEnabled: false } }

/**
 * @param {{ uplink: any, tools: any }} reader
 * @param {Page} page
 * @param {Tally} tally
 */
async function lookUp({ uplink, tools }, page, tally) {
  served = page
  const url = origin + new URL(page.url).pathname
  const read = (/** @type {object} */ request) =>
    uplink.fetch({ url, source: 'http', linkStyle: 'none', ...request })
  const entries = entriesOf(parseHTML(page.html).document, RULES[page.set ?? ''])
  const step = Math.ceil(entries.length / LOOKUPS_PER_PAGE)
  for (const entry of entries.filter((_entry, place) => place % step === 0)) {
    const first = (await read({ find: entry.name })).passages[0]?.markdown ?? ''
    const isFirst = entries.some((other) => other.name === entry.name && startsAt(first, other))
    tally.names.push(Number(isFirst))
    tally.costs.push((await tools.call('web_read', { url, find: entry.name })).length)
    if (showsMisses && !isFirst) console.log(page.id, 'find', entry.name, [first.slice(0, 100)])

    if (!entry.anchor || !entry.text) continue
    const linked = `${url}#${encodeURIComponent(entry.anchor)}`
    const { markdown } = await read({ url: linked, maxChars: 1e8 })
    tally.fragments.push(Number(isEntry(markdown, entry)))
    tally.costs.push((await tools.call('web_read', { url: linked })).length)
    if (showsMisses && !isEntry(markdown, entry)) {
      const sizes = [markdown, entry.text].map((text) => letters(text).length)
      console.log(page.id, 'fragment', entry.anchor, sizes, [markdown.slice(0, 100)])
    }
  }
  const size = async (/** @type {string} */ linkStyle) =>
    (await uplink.convert(page.html, { url: page.url, linkStyle })).markdown.length
  const bare = await size('none')
  tally.absolute.push((await size('absolute')) - bare)
  tally.short.push((await size('short')) - bare)
}

/** The corpus's sample of a manual may miss the pages that are made of entries. */
function namedPages() {
  const packages = join(cache, 'corpus-manuals/packages')
  return NAMED_PAGES.flatMap(({ set, folder, names }) =>
    readdirSync(join(packages, folder))
      .filter((name) => names.test(name))
      .map((name) => ({
        id: name,
        set,
        url: `https://manuals.example/${folder}/${name}`,
        html: readFileSync(join(packages, folder, name), 'utf8'),
      })),
  )
}

const newTally = () => ({ names: [], fragments: [], costs: [], absolute: [], short: [] })
const summarize = (/** @type {Tally} */ { names, fragments, costs, absolute, short }) => ({
  names: names.length,
  'definition first': percent(sum(names) / names.length),
  fragments: fragments.length,
  'entry alone': percent(sum(fragments) / fragments.length),
  'median characters': median(costs),
  'short / absolute': (sum(short) / sum(absolute)).toFixed(2),
})

/** The first lookup makes the index. */
async function secondLookup(/** @type {any} */ uplink) {
  const pages = Object.values(manuals).flat()
  served = pages.reduce((one, other) => (other.text.length > one.text.length ? other : one))
  const times = []
  let totalChars = 0
  for (const find of ['first', 'value', 'to_string', 'how is an error returned', 'new', '->']) {
    const started = performance.now()
    ;({ totalChars } = await uplink.fetch({ url: `${origin}/largest`, source: 'http', find }))
    times.push(performance.now() - started)
  }
  const [first, ...later] = times
  const share = percent(median(later) / first)
  console.log(`In ${totalChars} characters, a later lookup takes ${share} of the first's time`)
  console.log(`(${median(later).toFixed(1)} ms against ${first.toFixed(0)} ms)`)
}

await scoped(async (t) => {
  const reader = { uplink: openLocal(t), tools: openTools(t, settings) }
  for (const [part, pages] of Object.entries(manuals)) {
    /** @type {Record<string, Tally>} */
    const tallies = {}
    for (const page of /** @type {Page[]} */ ([
      ...pages,
      ...(part === CORPUS ? namedPages() : []),
    ])) {
      if (page.set && RULES[page.set])
        await lookUp(reader, page, (tallies[page.set] ??= newTally()))
    }
    /** @type {Tally} */
    const all = newTally()
    for (const tally of Object.values(tallies)) {
      for (const [key, values] of Object.entries(all))
        values.push(...tally[/** @type {keyof Tally} */ (key)])
    }
    const rows = Object.entries({ ...tallies, all }).map(([set, tally]) => [set, summarize(tally)])
    console.log(part)
    console.table(Object.fromEntries(rows))
  }
  await secondLookup(reader.uplink)
})
server.close()
