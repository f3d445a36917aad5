import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open, openTools, setEnv } from './support/index.js'
import { serve, startProxy } from './support/servers.js'
import { KEY, startTavily } from './support/tavily.js'

const MARKDOWN = '# Title\n\n```py\nif a:\n    b\n```\n\n| a | b |\n|---|---|\n'
const extracted =
  (text) =>
  ({ urls }) => ({
    body: { results: [{ url: urls[0], title: 'Page', raw_content: text }], failed_results: [] },
  })

/** With a proxy, `site.example` is never looked up, and leads to the test's own servers. */
async function setUp(t, reply, fetch) {
  setEnv(t, { HTTP_PROXY: (await startProxy(t)).url })
  const tavily = await startTavily(t, { reply })
  return {
    tavily,
    settings: {
      fetch: { tavilyEnabled: true, cdpEnabled: false, ...fetch },
      search: { baseURL: tavily.url, apiKey: KEY },
    },
  }
}

test("a URL's Markdown arrives intact, and reading on costs no second call", async (t) => {
  const { tavily, settings } = await setUp(t, extracted(MARKDOWN), { maxChars: 30 })
  const { markdown, title, source } = await open(t, settings).fetch({
    url: 'site.example/a',
    source: 'tavily',
    maxChars: 999,
  })
  assert.deepEqual(
    [markdown, title, source, tavily.calls[0].body.urls],
    [MARKDOWN, 'Page', 'tavily', ['https://site.example/a']],
  )
  const tools = openTools(t, settings)
  const next = /call web_fetch_tavily (.*)$/.exec(
    await tools.call('web_fetch_tavily', { query: ' HTTP://site.example/a ' }),
  )[1]
  assert.match(await tools.call('web_fetch_tavily', JSON.parse(next)), /\| a \| b \|/)
  assert.equal(tavily.calls.length, 2)
})

test('a failed or empty page is an error with its reason, after one try at the advanced depth', async (t) => {
  const failed = ({ urls }) => ({
    body: { results: [], failed_results: [{ url: urls[0], error: `Blocked for ${KEY}` }] },
  })
  for (const [reply, message] of [
    [failed, /Blocked for \[redacted\]/],
    [extracted(' '), /found no text/],
  ]) {
    const { tavily, settings } = await setUp(t, reply)
    await assert.rejects(
      open(t, settings).fetch({ url: 'http://site.example', source: 'tavily' }),
      { code: 'WEB_PROVIDER_ERROR', message },
    )
    assert.deepEqual(
      tavily.calls.map(({ body }) => body.extract_depth),
      ['basic', 'advanced'],
    )
  }
})

test('a private or listed URL is never sent', async (t) => {
  const { tavily, settings } = await setUp(t, extracted('x'), {
    allowHosts: ['*.corp.example', '127.0.0.1'],
  })
  for (const url of ['http://wiki.corp.example', tavily.url, 'localhost', 'http://intranet/a']) {
    await assert.rejects(open(t, settings).fetch({ url, source: 'tavily' }), {
      code: 'WEB_BLOCKED_URL',
      message: /never sent to Tavily/,
    })
  }
  assert.equal(tavily.calls.length, 0)
})

test("a topic's pages share one budget, and a short one leaves its part to the others", async (t) => {
  const page = (_, n) => ({
    url: `https://site.example/${n}`,
    title: `Page ${n}`,
    content: 'Snippet',
    raw_content: n === 3 ? null : 'Some words here.\n\n'.repeat(6000),
  })
  const { tavily, settings } = await setUp(t, () => ({
    body: { results: Array.from({ length: 10 }, page) },
  }))
  const text = await openTools(t, settings).call('web_fetch_tavily', {
    query: 'node.js',
    maxResults: 10,
  })
  assert.equal(tavily.calls[0].path, '/search')
  assert.deepEqual(text.match(/(?<=^Note: ).*?,/gm), [
    'Tavily could not read https://site.example/3,',
  ])
  const shown = [...text.matchAll(/^\d+\. \S+, characters 0 to (\d+) of/gm)].map(([, size]) =>
    Number(size),
  )
  assert.ok(
    shown.length === 10 &&
      shown.every((size, n) => (n === 3 ? size === 7 : size > 3000)) &&
      text.length < 30_200,
    String([shown, text.length]),
  )
})

test('a topic that is too long for Tavily gets a note', async (t) => {
  const { settings } = await setUp(t)
  const text = await openTools(t, settings).call('web_fetch_tavily', { query: 'tide '.repeat(400) })
  assert.match(text, /^Note: The query was shortened to Tavily's limit/m)
})

test('auto goes to Tavily for a shell or a challenge only, and gives each reason if all fail', async (t) => {
  const site = await serve(t, {
    '/shell': '<div id=root></div><script src=app.js></script>',
    '/titled': '<title>App</title><div id=root>Loading…</div><script src=app.js></script>',
    '/challenge': { status: 403, headers: { 'cf-mitigated': 'challenge' }, body: '' },
    '/short': '<h1>Hi</h1><p>Short.</p><script src=stats.js></script>',
    '/gone': { status: 404, body: '<div id=root></div><script src=app.js></script>' },
  })
  const at = (path) => ({ url: `http://site.example:${site.port}${path}` })
  const working = open(t, (await setUp(t, extracted('Real'))).settings)
  for (const [path, source] of [
    ['/shell', 'tavily'],
    ['/challenge', 'tavily'],
    ['/short', 'http'],
    ['/gone', 'http'],
  ])
    assert.equal((await working.fetch(at(path))).source, source, path)
  assert.match(
    (await working.fetch(at('/shell'))).notes.join('\n'),
    /^Plain HTTP gave .*nearly empty.*\nSource cdp: The browser is off/,
  )

  const failing = open(t, (await setUp(t, extracted(''))).settings)
  await assert.rejects(failing.fetch(at('/challenge')), {
    code: 'WEB_FETCH_CHALLENGED',
    message: /from Cloudflare.*\n.*browser is off.*\n.*found no text/,
  })
  await assert.rejects(failing.fetch(at('/shell')), {
    code: 'WEB_PROVIDER_ERROR',
    message: /No source[^]*nearly empty[^]*found no text/,
  })
  const best = await failing.fetch(at('/titled'))
  assert.deepEqual([best.source, best.markdown, best.notes.length], ['http', 'Loading…', 3])
})

test('a source that is off or unusable is not offered', (t) => {
  const names = (fetch, search) =>
    openTools(t, { fetch, search: { keyless: false, ...search } }).names()
  assert.deepEqual(names({ cdpEnabled: false, tavilyEnabled: true }), [
    'web_read',
    'read_document',
    'web_research',
  ])
  assert.deepEqual(names({ cdpExecutable: 'no-such-browser', tavilyApiKey: KEY }), [
    'web_read',
    'read_document',
    'web_research',
  ])
  const all = openTools(t, {
    fetch: { cdpEndpoint: 'localhost:9222', tavilyEnabled: true, tavilyApiKey: KEY },
  })
  assert.deepEqual(all.names(), [
    'web_read',
    'read_document',
    'web_research',
    'web_fetch_cdp',
    'web_fetch_tavily',
    'web_search_tavily',
  ])
})
