/** Each search engine, and the order among them. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { DATE, ENGINES, startEngine } from './support/engines.js'
import { open, openTools, setEnv } from './support/index.js'
import { breakingOff, freePort, serve } from './support/servers.js'
import { KEY, failure, startTavily } from './support/tavily.js'

async function alone(t, id, options) {
  const engine = await startEngine(t, id, options)
  const uplink = open(t, { search: { engines: [id], ...engine.settings } })
  return { ...engine, search: (request) => uplink.search({ query: 'tides', ...request }) }
}

/** Tavily, and then Exa. */
async function pair(t, reply, more) {
  const [tavily, exa] = await Promise.all([startTavily(t, { reply }), startEngine(t, 'exa')])
  const search = {
    engines: 'Tavily, EXA',
    baseURL: tavily.url,
    apiKey: KEY,
    ...exa.settings,
    ...more,
  }
  const uplink = open(t, { search })
  return { tavily, exa, settings: { search }, search: () => uplink.search({ query: 'tides' }) }
}

const FILTERS = {
  topic: 'news',
  timeRange: 'week',
  includeDomains: 'A.example',
  excludeDomains: 'https://sub.a.example/',
}
const SENT = {
  searxng:
    /"q":"tides site:a.example -site:sub.a.example".*"time_range":"week","categories":"news"/,
  deepseek: /"tides after:\d{4}-\d\d-\d\d site:a.example -site:sub.a.example"/,
  bocha: /"freshness":"oneWeek","include":"a.example","exclude":"sub.a.example"/,
  brave: /"freshness":"pw","goggles":"\$discard\\n\$site=a.example\\n\$discard,site=sub.a.example"/,
  exa: /"category":"news","startPublishedDate":".*Z","includeDomains":\["a.example"\],"excludeDomains"/,
}

for (const [id, { badKey, noCredit }] of Object.entries(ENGINES)) {
  test(`${id}: results are mapped, and each filter is sent, applied or named`, async (t) => {
    const { search, calls } = await alone(t, id)
    assert.deepEqual(await search({ maxResults: 1 }), {
      engine: id,
      sources: [
        { url: 'https://a.example/page', title: 'Page of a', snippet: '潮汐表', publishedAt: DATE },
      ],
    })
    const { sources, notes } = await search(FILTERS)
    assert.match(JSON.stringify(calls[1].given), SENT[id])
    assert.deepEqual(
      sources.map(({ url }) => url),
      ['https://a.example/page'],
    )
    assert.match(notes.at(-1), /dropped: 2/)
    assert.equal(/cannot apply topic/.test(notes[0]), id !== 'searxng' && id !== 'exa')
  })

  test(`${id}: no results are no failure, and another server's reply is one`, async (t) => {
    const reply = (count) => count === 2 && { body: { hello: 1 } }
    const { search } = await alone(t, id, { hits: [], reply })
    assert.deepEqual((await search()).sources, [])
    await assert.rejects(search(), { message: new RegExp(`search\\.${id}\\.baseURL`) })
  })

  test(`${id}: it is told the user agent`, async (t) => {
    const userAgent = 'Mozilla/5.0 Chrome/140.0'
    const { calls, settings } = await startEngine(t, id)
    for (const fetch of [{}, { userAgent }])
      await open(t, { fetch, search: { engines: [id], ...settings } }).search({ query: 'tides' })
    assert.deepEqual(
      calls.map(({ headers }) => headers['user-agent']),
      ['Mozilla/5.0 (compatible; dsh-uplink)', userAgent],
    )
  })

  if (!badKey) continue
  test(`${id}: a missing key, a wrong one and no credit are told apart`, async (t) => {
    const { search, calls, key } = await alone(t, id, { reply: () => noCredit })
    const name = `${id.toUpperCase()}_API_KEY`
    await assert.rejects(search(), { message: /credits or spending limit.*search\.engines/ })
    process.env[name] = 'a-wrong-key'
    await assert.rejects(search(), {
      message: new RegExp(`^(?!.*(${key}|a-wrong-key)).*variable ${name}`),
    })
    process.env[name] = ''
    await assert.rejects(search(), {
      code: 'WEB_PROVIDER_CREDENTIAL_MISSING',
      message: new RegExp(name),
    })
    assert.equal(calls.length, 2)
  })
}

test('a long query is fitted to each limit, and what has no room is said or done by us', async (t) => {
  const deepseek = await alone(t, 'deepseek')
  const { notes, sources } = await deepseek.search({
    query: '潮'.repeat(200),
    ...FILTERS,
    topic: '',
  })
  assert.match(notes.join(' '), /limit of 128.*cannot apply timeRange/)
  assert.deepEqual([sources.length, deepseek.calls[0].given.count], [1, 50])
  const brave = await alone(t, 'brave')
  assert.match((await brave.search({ query: 'a '.repeat(80) })).notes[0], /shortened/)
})

test('SearXNG: its refusals name their cure, and a word is never a command', async (t) => {
  const outage = { body: { results: [], unresponsive_engines: [['bing', 'timeout']] } }
  const reply = (count) => [{ status: 403, body: 'Forbidden' }, outage][count - 1]
  const { search, calls } = await alone(t, 'searxng', { reply })
  await assert.rejects(search(), { message: /search\.formats/ })
  await assert.rejects(search(), { message: /did not answer: bing/ })
  await search({ query: '!!g :zh <3 css' })
  assert.equal(calls[2].given.q, '"!!g" ":zh" "<3" css')
  await assert.rejects(open(t, { search: { engines: 'searxng' } }).search({ query: 'q' }), {
    message: /search\.searxng\.baseURL/,
  })
})

for (const [what, reply] of Object.entries({
  'no credit': failure(432, 'Plan limit'),
  'a rate limit': failure(429, 'Slow down', { 'retry-after': '30' }),
  'a bad key': failure(401, 'Unauthorized'),
  'a server error': failure(503, 'Down'),
})) {
  test(`on ${what} the next engine answers, and the first rests`, async (t) => {
    const { search, tavily } = await pair(t, () => reply)
    for (const { engine, notes } of [await search(), await search()]) {
      assert.equal(engine, 'exa')
      assert.match(notes[0], new RegExp(`^Exa answered in place of Tavily.*HTTP ${reply.status}`))
    }
    assert.equal(tavily.calls.length, 1)
  })
}

test('an engine that hangs or cannot be reached leaves the next its turn', async (t) => {
  const down = await pair(t, undefined, { baseURL: `127.0.0.1:${await freePort()}` })
  assert.match((await down.search()).notes[0], /refused/)
  const hanging = await pair(t, () => new Promise(() => {}))
  assert.match((await hanging.search()).notes[0], /timed out/)
})

test('a rest ends with its time, or with another key', async (t) => {
  const passing = await pair(t, (_, count) =>
    count === 1 ? failure(429, 'No', { 'retry-after': '0' }) : undefined,
  )
  assert.deepEqual(
    [(await passing.search()).engine, (await passing.search()).engine],
    ['exa', 'tavily'],
  )
  setEnv(t, { TAVILY_API_KEY: 'tvly-wrong' })
  const mended = await pair(t, undefined, { apiKey: '' })
  assert.equal((await mended.search()).engine, 'exa')
  process.env.TAVILY_API_KEY = KEY
  assert.equal((await mended.search()).engine, 'tavily')
})

test('a query goes to no engine that is not listed, and each failure is named', async (t) => {
  const broken = () => failure(432, 'Plan limit')
  const unlisted = await pair(t, broken, { engines: undefined })
  await assert.rejects(unlisted.search(), { message: /Plan limit.*search\.engines/ })
  assert.equal(unlisted.exa.calls.length, 0)
  const all = await pair(t, broken, { engines: ['brave', 'tavily'] })
  await assert.rejects(all.search(), {
    code: 'WEB_PROVIDER_ERROR',
    message: /no Brave key[^]*Plan limit/,
  })
})

test("web_search_tavily stays Tavily's, and is not offered keyless if Tavily is left out", async (t) => {
  const { settings, exa } = await pair(t, () => failure(432, 'Plan limit'))
  await assert.rejects(
    openTools(t, settings).call('web_search_tavily', { query: 'q' }),
    /Plan limit/,
  )
  assert.equal(exa.calls.length, 0)
  assert.ok(
    !openTools(t, { search: { engines: ['exa'] } })
      .names()
      .includes('web_search_tavily'),
  )
})

test("ten queries at once keep to an engine's rate", async (t) => {
  const { search, calls } = await alone(t, 'deepseek')
  const started = performance.now()
  await Promise.all(Array.from({ length: 10 }, search))
  // Only a lower bound, so that a slow machine cannot fail it.
  assert.deepEqual(
    calls.filter(({ at }, place) => at - started < 200 * place),
    [],
  )
})

test('with a key, an error code is not blamed on the keyless cap', async (t) => {
  for (const [status, requests, message] of [
    [401, 1, /should check it/],
    [500, 3, /Try again later/],
  ]) {
    const body = { error: { code: 'some_code', message: 'Why' } }
    const { search, tavily } = await pair(t, () => ({ status, body }), { engines: 'tavily' })
    await assert.rejects(search(), { message })
    assert.equal(tavily.calls.length, requests)
  }
})

test('Retry-After is obeyed on a 503, as a date, and by the next search', async (t) => {
  const later = (seconds) => new Date(Date.now() + 1000 * seconds).toUTCString()
  for (const wait of [() => '2', () => later(3)]) {
    const times = []
    const reply = () =>
      times.push(Date.now()) === 1 ? failure(503, 'Busy', { 'retry-after': wait() }) : undefined
    await (await pair(t, reply, { engines: 'tavily' })).search()
    assert.ok(times[1] - times[0] >= 1900)
  }
  const { search, tavily } = await pair(
    t,
    () => failure(503, 'Busy', { 'retry-after': later(600) }),
    { engines: 'tavily' },
  )
  for (let count = 0; count < 2; count++) await assert.rejects(search(), /Try again in \d{3} s/)
  assert.equal(tavily.calls.length, 1)
})

test("SearXNG's limiter is named, also where it redirects to the start page", async (t) => {
  for (const refusal of [
    { status: 302, headers: { location: '/' } },
    { status: 429, headers: { 'retry-after': '3600' } },
  ]) {
    const { search } = await alone(t, 'searxng', { reply: () => refusal })
    await assert.rejects(search(), { message: /limiter.*pass_ip/ })
  }
})

test('a domain covers only what it names, by whole labels and segments', async (t) => {
  const places = [
    'www.python.org/a',
    'docs.python.org/a',
    'notpython.org/a',
    'github.com/rust',
    'github.com/rust/book',
    'github.com/rust-lang/rust',
    'video.example/watch?v=1',
    'video.example/watch?v=2',
  ]
  const hits = places.map((place) => ({ url: `https://${place}`, title: 'A', snippet: 'B' }))
  const { search, calls } = await alone(t, 'exa', { hits })
  const found = async (request) =>
    (await search({ maxResults: 20, ...request })).sources.map(({ url }) => url.slice(8))
  for (const [domain, covered] of [
    ['www.python.org', [0]],
    ['python.org', [0, 1]],
    ['site:*.Python.org.', [0, 1]],
    ['github.com/rust', [3, 4]],
    ['https://github.com/rust/*', [3, 4]],
    ['video.example/watch?v=1', [6]],
  ]) {
    const named = covered.map((place) => places[place])
    assert.deepEqual(await found({ includeDomains: [domain] }), named)
    assert.deepEqual(
      await found({ excludeDomains: [domain] }),
      places.filter((one) => !named.includes(one)),
    )
  }
  assert.equal(calls.at(-1).given.excludeDomains, undefined)
  await assert.rejects(
    search({ excludeDomains: ['python docs'] }),
    /"python docs", which is no domain/,
  )

  const tavily = await startTavily(t, { reply: () => ({ body: { results: hits } }) })
  const { sources } = await open(t, { search: { baseURL: tavily.url } }).search({
    query: 'q',
    maxResults: 20,
    excludeDomains: ['github.com/rust'],
  })
  assert.deepEqual([sources.length, tavily.calls[0].body.exclude_domains], [6, undefined])
  assert.match(tavily.calls[0].headers['user-agent'], /dsh-uplink/)
})

test('a reply that breaks off, or has no usable result, is a failure and not an empty list', async (t) => {
  const cut = await serve(t, { '/search': breakingOff('{"results": [') })
  const broken = await pair(t, undefined, { baseURL: cut.url })
  assert.match((await broken.search()).notes[0], /in place of Tavily.*reply broke off/)
  const odd = await pair(t, () => ({ body: { results: [{ link: 'https://a.example' }] } }))
  assert.match((await odd.search()).notes[0], /in place of Tavily.*none has a web address/)
})
