/** The notes and the arguments of a lookup in a long page. crates/document tests what it finds. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openLocal, openTools } from './support/index.js'
import { prose, times } from './support/pages.js'
import { pdf, textAt } from './support/pdf.js'
import { serve } from './support/servers.js'

const local = { fetch: { allowHosts: ['127.0.0.1'], cdpEnabled: false } }
const NAMES = [...Array.from({ length: 60 }, (_, n) => `tide_${n}`), 'moor', 'moor_all']
/** Every other entry mentions `moor` more often than its own does. */
const about = (name) =>
  name === 'moor'
    ? 'Ties the vessel up.'
    : `Unlike <code>moor</code>, this is ${name}. Call moor first, or moor later. ${prose(name.length, 4)}`
const page = (body) =>
  `<title>Dock</title><nav><a href=/home>Home</a> <a id=archive href=/old>Lighthouse archive</a></nav>
  <main><h1>Dock</h1><p>${prose(1, 4)}</p>${body}<h2 id=end>Notes</h2><p>The last words.</p></main>`

const TERMS = `<dl>${NAMES.map((name) => `<dt id="d.${name}">dock.<b>${name}</b>(boat)<dd><p>${about(name)}</dd>`).join('')}</dl>`

async function manual(t, body) {
  const { url, requests } = await serve(t, { '/a/dock.html': page(body) })
  const uplink = openLocal(t)
  const address = `${url}/a/dock.html`
  const read = (request, fragment = '') => uplink.fetch({ url: address + fragment, ...request })
  return { address, read, requests }
}

test('what a lookup passes over is named with its offsets', async (t) => {
  const { read } = await manual(t, TERMS)
  const { notes } = await read({ find: 'moor' })
  const [, offset] = /More passages that mention it: \d+, the best at offset (\d+)/.exec(notes[0])
  assert.match((await read({ offset, maxChars: 200 })).markdown, /moor/)

  const long = await manual(
    t,
    `<dl><dt id=pier>class Pier<dd>${times(40, (n) => `<p>${prose(n, 8)}`)}</dl>`,
  )
  const start = await long.read({ find: 'Pier' })
  assert.ok(start.markdown.length < 3000)
  assert.match(start.notes[0], /goes on from offset \d+ to \d+/)
  const first = await long.read({ maxChars: 500 }, '#pier')
  assert.match(first.notes[0], /goes on to offset \d+/)
})

test('words and fragments that are elsewhere say where', async (t) => {
  const { read } = await manual(t, TERMS)
  assert.match(
    (await read({ find: 'Lighthouse archive' })).notes.join(),
    /outside the main.*"full"/,
  )
  assert.match((await read({ find: 'Lighthouse archive', mode: 'full' })).markdown, /Lighthouse/)
  assert.match((await read({}, '#archive')).notes[0], /outside the main.*"full"/)

  const { offset, nextOffset } = await read({}, '#d.moor')
  for (const find of ['vessel', 'moor']) {
    const { notes } = await read({ find, offset: nextOffset })
    assert.match(notes.join(), new RegExp(`before offset ${nextOffset}, at offset ${offset}\\.`))
  }
  assert.deepEqual((await read({}, '#top')).offset, 0)
})

test('a crowded outline says what it leaves out, and how to get it', async (t) => {
  const terms = (from) => times(200, (n) => `<dt id="k${from + n}">key${from + n}<dd>Sets it.`)
  const { read } = await manual(
    t,
    `<h2 id=a>A</h2><dl>${terms(0)}</dl><h2 id=b>B</h2><dl>${terms(200)}</dl>`,
  )
  const outline = await read({ mode: 'outline' })
  assert.match(outline.markdown, /- A \(#a, \d+\)[^]*- B \(#b, \d+\)/)
  assert.match(outline.notes[0], /Smaller entries left out: \d+\. With find/)
  assert.match((await read({ mode: 'outline' }, '#b')).markdown, /^- B .*\n {2}- key2\d\d /)
  assert.match((await read({ mode: 'outline', find: 'key399' })).markdown, /^- key399 \(#k399, /)
})

test('in a PDF, passages and the outline give pages, and #page gives one', async (t) => {
  const texts = ['Harbour dues are paid.', 'The sluice opens at dawn.', 'Pilots board here.']
  const { url } = await serve(t, {
    '/': { body: pdf(texts.map((text, n) => textAt(72, 700 - 90 * n, text))) },
  })
  const uplink = openLocal(t)
  const found = await uplink.fetch({ url, find: 'sluice' })
  assert.equal(found.passages[0].page, 2)
  assert.match(found.markdown, /#page=2\n/)
  assert.match((await uplink.fetch({ url, mode: 'outline' })).markdown, /sluice.*\(#page=2, /)
  const second = await uplink.fetch({ url: `${url}/#page=2` })
  assert.deepEqual(
    texts.filter((text) => second.markdown.includes(text)),
    [texts[1]],
  )
})

const LINKED = `<nav><a href="/">Home</a><a href="/a/b.html"><img alt="Back"></a></nav><main><h1>Dock</h1>
  <p>${prose(1, 6)} <a href="b.html?id=1&utm_source=x">Next</a>, <a href="#fees">fees</a>,
  <a href="/">start</a>, <a href="https://other.example/x?gclid=1">elsewhere</a>.</p></main>`

test('each link style writes addresses that lead to the same places', async (t) => {
  const url = 'https://site.example/a/dock.html'
  const uplink = openLocal(t)
  const written = async (linkStyle) => {
    const { markdown, notes } = await uplink.convert(LINKED, { url, linkStyle })
    return [[...markdown.matchAll(/\]\((.*?)\)/g)].map((match) => match[1]), notes]
  }
  assert.deepEqual(await written('short'), [
    ['b.html?id=1', '#fees', '/', 'https://other.example/x'],
    [`Links are relative to ${url}`],
  ])
  assert.deepEqual(await written('none'), [[], undefined])
  assert.deepEqual(await written(undefined), await written('absolute'))
  assert.equal((await written('absolute'))[0][1], `${url}#fees`)
  for (const copied of ['b.html?id=1', '#fees', '/', '../c'])
    await assert.rejects(uplink.fetch({ url: copied }), /join a relative link/)
})

test('the tools write short links, take maxChars and every mode, and tell of the outline', async (t) => {
  const { url } = await serve(t, { '/': LINKED, '/long': page(TERMS) })
  const tools = openTools(t, local)
  const short = await tools.call('web_read', { url })
  assert.match(short, new RegExp(`Links are relative to ${url}/\n[^]*\\[fees\\]\\(#fees\\)`))
  const plain = openTools(t, { fetch: { ...local.fetch, linkStyle: 'none' } })
  assert.doesNotMatch(await plain.call('web_read', { url }), /\]\(|relative/)
  assert.match(await tools.call('web_read', { url, mode: 'links', find: 'home' }), /1 of 5[^]*Home/)

  const first = await tools.call('web_read', { url: `${url}/long`, maxChars: 500 })
  assert.ok(first.length < 1100)
  assert.match(first, /pass mode "outline"/)
  const outline = await tools.call('web_read', {
    url: `${url}/long`,
    mode: 'outline',
    maxChars: 300,
  })
  assert.match(outline, /#d\.tide_0[^]*call web_read .*"mode":"outline"/)
})

test('a tool refuses an unknown argument, with the right name', async (t) => {
  const tools = openTools(t, { ...local, search: { baseURL: 'http://127.0.0.1:9' } })
  const url = 'http://127.0.0.1:9/'
  for (const [tool, input, advice] of [
    ['web_read', { url, limit: 500 }, /no argument limit\. Did you mean maxChars\?/],
    ['web_read', { url, start_index: 5 }, /Did you mean offset\?/],
    ['web_read', { url, query: 'x' }, /Did you mean find\?/],
    ['web_read', { url, colour: 'red' }, /The arguments are url, offset, find, mode, maxChars/],
    ['web_fetch_cdp', { url, selector: 'p' }, /Did you mean waitFor\?/],
    ['web_fetch_tavily', { query: 'tides', mode: 'full' }, /need a URL/],
    ['web_search_tavily', { query: 'x', limit: 3 }, /Did you mean maxResults\?/],
  ])
    await assert.rejects(tools.call(tool, input), { code: 'WEB_INVALID_ARGUMENT', message: advice })
})
