/**
 * The tools' definitions and replies, as a model gets them. Each scenario has a snapshot in the
 * folder `replies`, so that a change shows as a diff. `UPDATE_REPLIES=1` rewrites the snapshots.
 */
import assert from 'node:assert/strict'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { test } from 'node:test'
import { Engine } from '../lib/engine.js'
import { startEngine } from './support/engines.js'
import { setEnv } from './support/index.js'
import { prose, site, times } from './support/pages.js'
import { png, readPng } from './support/pictures.js'
import { serve, startProxy } from './support/servers.js'
import { failure, KEY, startTavily } from './support/tavily.js'

const FOLDER = new URL('replies/', import.meta.url)

const paragraphs = (from, count) => times(count, (n) => `<p>${prose(from + n)}</p>`)
const article = (part) =>
  site(
    'Dues',
    `<article><h1>Dues</h1><div class="entry-content">${paragraphs(1, 12)}</div></article>${part}`,
  )
const entry = (name, text) => `<dt id="${name}">dock.${name}(boat)<dd><p>${text}</dd>`
const comment = (n) =>
  `<li class="comment"><a href="/u/${n}">reader${n}</a> 2 days ago<div class="comment-body">${paragraphs(40 + n, 1)}</div>`
const json = (value) => ({
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(value),
})

const ROUTES = {
  '/manual': `<title>Dock</title><nav><a href=/>Home</a> <a id=archive href=/old>Lighthouse archive</a></nav>
    <main><h1>Dock</h1><p>The dock holds twelve boats. See the <a href="fees.html">fees</a>.</p>
    <h2 id=functions>Functions</h2><dl>${entry('moor', 'Ties the vessel up.')}
    ${times(12, (n) => entry(`berth_${n}`, `Takes the boat to bollard ${n}. ${prose(n, 1)}`))}</dl>
    <h2 id=gates>Gates</h2><p>The sluice opens 40 minutes before high water.</p></main>`,
  '/notice': '<title>Notice</title><h1>Notice</h1><p>In winter the sluice opens only by day.</p>',
  '/comments': article(
    `<div id="comments"><h2>4 comments</h2><ol>${times(4, comment)}</ol></div>
    <aside class="sidebar"><h2>Background</h2>${paragraphs(40, 4)}</aside>`,
  ),
  '/paged': article('<a href="?page=2">Next page</a>'),
  '/cursor': article(`<a href="/list?cursor=${'c'.repeat(600)}">Next page</a>`),
  '/signed': `<p><a href="/file?signature=${'s'.repeat(9000)}">Download</a></p>`,
  '/notebook': json({
    cells: [
      {
        cell_type: 'code',
        source: 'plot()',
        outputs: [{ output_type: 'display_data', data: { 'image/png': 'iVBORw0KGgo' } }],
      },
    ],
    metadata: {},
    nbformat: 4,
  }),
  '/chart.png': { headers: { 'content-type': 'image/png' }, body: png(40, 30) },
  '/archive.gz': { headers: {}, body: Buffer.from('1f8b0800000000000003', 'hex') },
}

/** The calls of each scenario. `call` runs a tool, and `at` gives the URL of one of the routes. */
const SCENARIOS = {
  async definitions({ engine, write }) {
    for (const { name, description, parameters } of engine.tools())
      write(name, `${description}\n${JSON.stringify(parameters, null, 2)}`)
  },

  async web_fetch({ call, at, configure }) {
    await call('a whole page', 'web_fetch', { url: at('/notice') })
    await call('an error page is a result', 'web_fetch', { url: at('/gone') })
    await call('a picture is refused', 'web_fetch', { url: at('/chart.png') })
    configure({ maxChars: 300 })
    await call('a window with more to read', 'web_fetch', { url: at('/manual') })
  },

  async web_read({ call, at }) {
    const url = at('/manual')
    for (const [name, input] of Object.entries({
      'a window with more to read': { url, maxChars: 300 },
      'the last window': { url, offset: 1750 },
      'an entry': { url: `${url}#moor` },
      'an entry that is longer than the window': { url: `${url}#functions`, maxChars: 200 },
      'an outline': { url, mode: 'outline' },
      'the lines of an outline that match': { url, mode: 'outline', find: 'gates' },
      'the passage that defines a name': { url, find: 'dock.moor' },
      'passages, with more that match': { url, find: 'bollard', maxChars: 500 },
      'no passage': { url, find: 'zebra' },
      'a list of links': { url, mode: 'links' },
      'the lines of a list that match': { url, mode: 'links', find: 'fees' },
      'the source': { url: at('/notice'), mode: 'raw' },
      'an image': { url: at('/chart.png'), mode: 'image' },
    }))
      await call(name, 'web_read', input)
  },

  async 'web_read-notes'({ call, at }) {
    for (const [name, input] of Object.entries({
      'parts that the main content leaves out': { url: at('/comments') },
      'a next page': { url: at('/paged') },
      'a next page whose address is too long for a note': { url: at('/cursor') },
      'an address that is too long to keep': { url: at('/signed') },
      "a notebook's pictures": { url: at('/notebook') },
      'a fragment that names nothing': { url: at('/notice#missing') },
      'a fragment outside the main content': { url: at('/manual#archive') },
      'words outside the main content': { url: at('/manual'), find: 'Lighthouse archive' },
    }))
      await call(name, 'web_read', { ...input, maxChars: 100 })
  },

  async 'web_read-errors'({ call, at, configure }) {
    const url = at('/notice')
    for (const [name, input] of Object.entries({
      'no URL': {},
      'a relative URL': { url: '../fees.html' },
      'an unknown argument': { url, limit: 500 },
      'an unknown mode': { url, mode: 'summary' },
      'an offset past the end': { url, offset: 9000 },
      'a binary file': { url: at('/archive.gz') },
    }))
      await call(name, 'web_read', input)
    configure({ allowHosts: [] })
    await call('a private address that is not allowed', 'web_read', { url })
  },

  async web_research({ call, at }) {
    const question = 'When does the sluice open?'
    const urls = [at('/manual'), at('/notice'), at('/gone')]
    await call('passages from given pages, one of which fails', 'web_research', { question, urls })
    await call('passages from a search', 'web_research', { question })
    await call('no passage', 'web_research', { question: 'zebra', urls: [at('/notice')] })
    await call('no question', 'web_research', { urls })
  },

  async web_fetch_tavily({ call }) {
    const query = 'https://site.example/tides'
    await call('a window with more to read', 'web_fetch_tavily', { query, maxChars: 60 })
    await call('passages', 'web_fetch_tavily', { query, find: 'neap' })
    await call('the top pages about a topic', 'web_fetch_tavily', { query: 'tides' })
    await call('a topic with no pages', 'web_fetch_tavily', { query: 'nothing' })
    await call('a view of a topic is refused', 'web_fetch_tavily', { query: 'tides', offset: 9 })
  },

  async web_search({ t, call, configure }) {
    await call('sources and an answer', 'web_search', { query: 'tides', maxResults: 8 })
    await call('no source', 'web_search', { query: 'nothing' })
    await call('the engine refuses', 'web_search', { query: 'refused' })
    const { settings } = await startEngine(t, 'searxng')
    configure({}, { ...settings, engines: ['tavily', 'searxng'] })
    await call('the next engine answers, with a note', 'web_search', { query: 'refused' })
  },

  async web_search_tavily({ call }) {
    await call('sources and an answer', 'web_search_tavily', { query: 'tides', topic: 'news' })
    await call('no source', 'web_search_tavily', { query: 'nothing' })
    await call('an unknown topic', 'web_search_tavily', { query: 'tides', topic: 'sport' })
    await call('the engine refuses', 'web_search_tavily', { query: 'refused' })
  },
}

/** Answers as Tavily. Some queries choose the answer. */
function tavilyReply(at, { query, urls, include_raw_content: wantsText }) {
  const text = `# Tides\n\nSpring tides follow the new moon and the full moon.\n\n## Neap\n\nNeap tides are weak.`
  if (urls) return { body: { results: [{ url: urls[0], title: 'Tides', raw_content: text }] } }
  if (query === 'refused') return failure(400, 'The query is not allowed.')
  if (query === 'nothing') return { body: { results: [] } }
  const found = query.includes('sluice')
    ? [at('/notice'), at('/manual')]
    : ['https://site.example/tides', 'https://other.example/moon']
  const results = found.map((url, n) => ({
    url,
    title: `Result ${n}`,
    content: `Snippet ${n}`,
    published_date: '2026-03-01',
    raw_content: wantsText && text,
  }))
  return { body: { answer: 'The moon makes the tides.', results } }
}

/** DSH has its own `web_fetch` and `web_search`, and words their replies around what we provide. */
async function replyOf(engine, tool, input) {
  if (tool === 'web_fetch') {
    const { url, statusCode, body } = await engine.run((call) => call.provideFetch(input))
    return `[${url}, status ${statusCode}, ${body.kind}]\n${body.content}`
  }
  if (tool === 'web_search') {
    const { content, sources } = await engine.run((call) => call.provideSearch(input))
    return JSON.stringify({ content, sources }, null, 2)
  }
  const { text, image } = await engine.run((call) => call.tool(tool, input))
  if (!image) return text
  const { width, height } = readPng(image)
  return `${text}\n[${image.mediaType}, ${width} by ${height}]`
}

/** Runs a scenario against servers on loopback, and returns its calls and their replies. */
async function transcriptOf(t, scenario) {
  // With a proxy, `site.example` is never looked up.
  setEnv(t, { HTTP_PROXY: (await startProxy(t)).url })
  const { url } = await serve(t, ROUTES)
  const at = (path) => url + path
  const tavily = await startTavily(t, { reply: (body) => tavilyReply(at, body) })
  const engine = new Engine()
  t.after(() => engine.close())
  const configure = (fetch, search) =>
    assert.deepEqual(
      engine.configure({
        // With an endpoint, the browser's tool is offered whether or not one is installed.
        fetch: { allowHosts: ['127.0.0.1'], tavilyEnabled: true, cdpEndpoint: url, ...fetch },
        search: { baseURL: tavily.url, apiKey: KEY, ...search },
      }),
      [],
    )
  configure()

  const sections = []
  const write = (name, text) => sections.push(`=== ${name}\n${text}\n`)
  async function call(name, tool, input) {
    const reply = await replyOf(engine, tool, input).catch((error) => {
      if (!error.code?.startsWith('WEB_')) throw error
      return `[error ${error.code}]\n${error.message}`
    })
    write(name, `> ${tool} ${JSON.stringify(input)}\n${reply}`)
  }
  await scenario({ t, engine, at, configure, call, write })
  return sections
    .join('\n')
    .replaceAll(/127\.0\.0\.1:\d+/g, '127.0.0.1:PORT')
    .replaceAll(/web-content-[\da-f]{8}/g, 'web-content-MARK')
}

for (const [name, scenario] of Object.entries(SCENARIOS)) {
  test(`the snapshot of ${name} is up to date`, async (t) => {
    const transcript = await transcriptOf(t, scenario)
    const file = new URL(`${name}.snap`, FOLDER)
    if (process.env.UPDATE_REPLIES) writeFileSync(file, transcript)
    assert.equal(transcript, readFileSync(file, 'utf8').replaceAll('\r\n', '\n'))
  })
}

test('each snapshot has a scenario', () => {
  assert.deepEqual(
    new Set(readdirSync(FOLDER).filter((name) => name.endsWith('.snap'))),
    new Set(Object.keys(SCENARIOS).map((name) => `${name}.snap`)),
  )
})
