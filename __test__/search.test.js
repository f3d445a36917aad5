import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open, setEnv } from './support/index.js'
import { freePort, serve, startProxy } from './support/servers.js'
import { KEY, failure, startTavily } from './support/tavily.js'

async function setUp(t, reply, search) {
  const tavily = await startTavily(t, { reply })
  return {
    calls: tavily.calls,
    uplink: open(t, { search: { baseURL: tavily.url, apiKey: KEY, ...search } }),
  }
}

test('the answer, titles, snippets and dates are mapped, and a bad result is skipped', async (t) => {
  const results = [
    {
      url: 'https://a.example/',
      title: 'A\ntitle',
      content: '中文',
      published_date: 'Tue, 11 Mar 2025 17:00:00 GMT',
    },
    { url: 'not a url', title: 'Skipped' },
    null,
    { url: 'https://b.example/', title: null, content: '', published_date: '2025-03-11' },
    { url: 'https://c.example/', published_date: '2025-03-11T08:00:00+08:00' },
    { url: 'https://d.example/', published_date: 'lately' },
  ]
  const { uplink } = await setUp(t, () => ({ body: { answer: 'Yes.', results } }))
  assert.deepEqual(await uplink.search({ query: 'q' }), {
    answer: 'Yes.',
    engine: 'tavily',
    sources: [
      {
        url: 'https://a.example/',
        title: 'A title',
        snippet: '中文',
        publishedAt: '2025-03-11T17:00:00.000Z',
      },
      { url: 'https://b.example/', publishedAt: '2025-03-11T00:00:00.000Z' },
      { url: 'https://c.example/', publishedAt: '2025-03-11T00:00:00.000Z' },
      { url: 'https://d.example/' },
    ],
  })
})

test("a call's own options beat the settings, and blank ones are left out", async (t) => {
  const { uplink, calls } = await setUp(t, undefined, { maxResults: 3, searchDepth: 'fast' })
  assert.equal(
    (await uplink.search({ query: ' q ', timeRange: '', topic: null, includeDomains: [] })).sources
      .length,
    3,
  )
  await uplink.search({
    query: 'q',
    maxResults: 5,
    depth: 'Advanced',
    topic: 'news',
    timeRange: 'week',
    includeDomains: 'HTTPS://A.example/, b.example',
    excludeDomains: ['c.example'],
  })
  const always = { query: 'q', include_answer: true, include_published_date: true }
  assert.deepEqual(
    calls.map(({ body }) => body),
    [
      { ...always, search_depth: 'fast', max_results: 3 },
      {
        ...always,
        search_depth: 'advanced',
        max_results: 5,
        topic: 'news',
        time_range: 'week',
        include_domains: ['a.example', 'b.example'],
        exclude_domains: ['c.example'],
      },
    ],
  )
})

test('the key beats a login in the address', async (t) => {
  const tavily = await startTavily(t)
  await open(t, {
    search: { baseURL: tavily.url.replace('//', '//ann:word@'), apiKey: KEY },
  }).search({ query: 'q' })
  assert.deepEqual(
    tavily.calls.map(({ headers }) => headers.authorization),
    [`Bearer ${KEY}`],
  )
})

test('a bad option is named before any request', async (t) => {
  const { uplink, calls } = await setUp(t)
  for (const [options, message] of [
    [{ topic: 'sport' }, /general, news, finance/],
    [{ maxResults: 21 }, /1 to 20/],
    [{ query: ' ' }, /query is required/],
    [{ excludeDomains: Array(151).fill('a.example') }, /at most 150/],
  ]) {
    await assert.rejects(uplink.search({ query: 'q', ...options }), {
      code: 'WEB_INVALID_ARGUMENT',
      message,
    })
  }
  assert.equal(calls.length, 0)
})

test('a long query is shortened, and the result says so', async (t) => {
  const { uplink, calls } = await setUp(t)
  assert.match((await uplink.search({ query: '😀'.repeat(2000) })).notes[0], /shortened.*1500/)
  assert.equal(calls[0].body.query, '😀'.repeat(1500))
})

test('an empty result in a time range is retried once without it, and says so', async (t) => {
  const { uplink, calls } = await setUp(t, (body) =>
    body.time_range || body.query === 'nothing'
      ? { body: { answer: null, results: [] } }
      : undefined,
  )
  const { sources, notes } = await uplink.search({ query: 'q', timeRange: 'day' })
  assert.deepEqual([sources.length, calls.length], [8, 2])
  assert.match(notes[0], /without that filter/)
  assert.deepEqual(await uplink.search({ query: 'nothing' }), { engine: 'tavily', sources: [] })
  assert.equal(calls.length, 3)
})

test('the key is resolved for each call: the setting, the environment, then keyless', async (t) => {
  const { uplink, calls } = await setUp(t, undefined, { apiKey: '', apiKeyEnv: 'MY_KEY' })
  await uplink.search({ query: 'q' })
  setEnv(t, { MY_KEY: ` ${KEY}\n`, TAVILY_API_KEY: 'tvly-loses-to-the-setting' })
  await uplink.search({ query: 'q' })
  assert.deepEqual(
    calls.map(({ headers }) => [headers.authorization, headers['x-tavily-access-mode']]),
    [
      [undefined, 'keyless'],
      [`Bearer ${KEY}`, undefined],
    ],
  )
  assert.equal((await (await setUp(t)).uplink.search({ query: 'q' })).sources.length, 8)
})

test('with no key and keyless off, nothing is sent', async (t) => {
  const { uplink, calls } = await setUp(t, undefined, { apiKey: '', keyless: false })
  await assert.rejects(uplink.search({ query: 'q' }), {
    code: 'WEB_PROVIDER_CREDENTIAL_MISSING',
    message: /TAVILY_API_KEY/,
  })
  assert.equal(calls.length, 0)
})

test('a 401 says where the key came from, and never the key', async (t) => {
  setEnv(t, { TAVILY_API_KEY: 'tvly-wrong' })
  const { uplink, calls } = await setUp(t, undefined, { apiKey: '' })
  await assert.rejects(uplink.search({ query: 'q' }), {
    message: /Bearer \[redacted\] is invalid.*environment variable TAVILY_API_KEY/,
  })
  assert.equal(calls.length, 1)
})

const cap = {
  error: {
    code: 'daily_cap_reached',
    message: 'Daily cap',
    retry_after_seconds: 5,
    next_actions: ['PAY NOW'],
  },
}
for (const [name, reply, requests, message] of [
  ['400', failure(400, 'Bad value'), 1, /400: Bad value/],
  ['403', failure(403, 'Not allowed'), 1, /403: Not allowed/],
  [
    '422',
    { status: 422, body: { detail: [{ type: 'x', loc: ['body', 'query'], msg: 'Wrong type' }] } },
    1,
    /query: Wrong type/,
  ],
  ['429 that lasts', failure(429, 'Slow down', { 'retry-after': '0' }), 3, /429: Slow down/],
  [
    '429 past the deadline',
    failure(429, 'Slow down', { 'retry-after': '3600' }),
    1,
    /Try again in 3600 s/,
  ],
  ['a keyless cap', { status: 429, body: cap }, 1, /^(?!.*PAY NOW).*Daily cap.*lifts in 5 s/],
  ['432', failure(432, 'Plan limit'), 1, /Plan limit.*Tell the user/],
  ['433', failure(433, 'Ceiling'), 1, /Ceiling.*Tell the user/],
  ['500 that lasts', failure(500, 'Broken'), 3, /500: Broken/],
  ['200 from another service', { body: 'hello' }, 1, /search\.baseURL/],
]) {
  test(`${name} shows its reason after ${requests} request(s)`, async (t) => {
    const { uplink, calls } = await setUp(t, () => reply)
    await assert.rejects(uplink.search({ query: 'q' }), { code: 'WEB_PROVIDER_ERROR', message })
    assert.equal(calls.length, requests)
  })
}

for (const status of [429, 434, 503]) {
  test(`a passing ${status} is retried`, async (t) => {
    const { uplink } = await setUp(t, (_, count) =>
      count === 1 ? failure(status, 'Busy') : undefined,
    )
    assert.equal((await uplink.search({ query: 'q' })).answer, 'About q.')
  })
}

test('the key follows no redirect', async (t) => {
  const elsewhere = await serve(t, {})
  const { uplink } = await setUp(t, () => ({
    status: 307,
    headers: { location: elsewhere.url },
    body: {},
  }))
  await assert.rejects(uplink.search({ query: 'q' }), { message: /Redirects are not followed/ })
  assert.equal(elsewhere.requests.length, 0)
})

test('the base URL works as people paste it, and through a proxy', async (t) => {
  const tavily = await startTavily(t)
  const proxy = await startProxy(t)
  setEnv(t, { http_proxy: proxy.url })
  for (const baseURL of [
    `${tavily.url}/`,
    `${tavily.url}/search/`,
    ` 127.0.0.1:${tavily.port}`,
    `http://tavily.example:${tavily.port}`,
  ]) {
    assert.equal((await open(t, { search: { baseURL } }).search({ query: 'q' })).answer, 'About q.')
  }
  assert.equal(proxy.seen.length, 1)
  const down = open(t, {
    search: { baseURL: `http://127.0.0.1:${await freePort()}/?token=hunter2` },
  })
  await assert.rejects(down.search({ query: 'q' }), {
    code: 'WEB_PROVIDER_ERROR',
    message: /^(?!.*hunter2)Tavily at .*refused/,
  })
})

test('a result that Tavily gives against the domain filter is dropped, with a note', async (t) => {
  const results = ['a', 'www.b', 'c'].map((name) => ({ url: `https://${name}.example/` }))
  const { uplink } = await setUp(t, () => ({ body: { results } }))
  for (const filter of [
    { excludeDomains: ['b.example', 'c.example'] },
    { includeDomains: ['a.example'] },
  ]) {
    const { sources, notes } = await uplink.search({ query: 'q', ...filter })
    assert.deepEqual(sources, [results[0]])
    assert.match(notes.join(), /against the domain filter.*: 2\./)
  }
})
