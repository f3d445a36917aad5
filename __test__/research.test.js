/** From a question to its evidence. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { exec, openLocal, openTools, until, withTimeScale } from './support/index.js'
import { prose, times } from './support/pages.js'
import { pdf, textAt } from './support/pdf.js'
import { freePort, serve } from './support/servers.js'
import { KEY, startTavily } from './support/tavily.js'

const FACT = 'The sluice of Eastport opens 40 minutes before high water, on every day of the year.'
const question = 'When does the sluice open?'
const filler = (from) => times(20, (n) => `<h2>Part ${from + n}</h2><p>${prose(from + n, 6)}</p>`)
const article = (title, fact) =>
  `<title>${title}</title><h1>${title}</h1>${filler(0)}<h2 id=gates>Gates</h2><p>${fact}</p>${filler(20)}`
const html = (response, body) => response.setHeader('content-type', 'text/html').end(body)

async function world(t) {
  const site = await serve(t, {
    '/other': article('Other', 'Nothing of note.'),
    '/port': article('Port', FACT),
    '/mirror': article('Mirror', FACT.replace('Eastport', '<a href=/east>Eastport</a>\n')),
    '/old': article('Old', FACT.replace('40', '25')),
    '/gone': { status: 404, body: 'The sluice page is gone' },
    '/report': {
      body: pdf([textAt(72, 700, 'Dues'), textAt(72, 500, 'The dredger works at night.')]),
    },
    '/zh': article('港口', '东港的水闸在高潮前四十分钟开启。'),
  })
  const at = (...paths) => paths.map((path) => `${site.url}/${path}`)
  const reply = () => ({
    body: { results: at('other', 'port', 'gone').map((url) => ({ url, title: 'Found' })) },
  })
  const tavily = await startTavily(t, { reply })
  const search = { baseURL: tavily.url, apiKey: KEY }
  return { site, at, tavily, search, uplink: openLocal(t, {}, { search }) }
}

test("a question is searched for, and answered in the page's own words", async (t) => {
  const { uplink, at, tavily } = await world(t)
  const { passages, pages, markdown } = await uplink.research({ question })
  const [url] = at('port')
  const { offset, ...best } = passages[0]
  assert.deepEqual(best, {
    url,
    title: 'Port',
    headings: ['Port', 'Gates'],
    markdown: FACT,
    anchor: 'gates',
  })
  assert.ok((await uplink.fetch({ url, offset })).markdown.startsWith(FACT))
  assert.ok(markdown.startsWith(`## Port > Gates\n${url}#gates\n`))
  assert.deepEqual(
    pages.map(({ error }) => error),
    [undefined, undefined, 'The site answered HTTP 404.'],
  )
  assert.doesNotMatch(markdown, /is gone/)
  assert.equal(tavily.calls[0].body.max_results, 5)
})

test('given URLs need no search; a repeat is dropped, but not another number', async (t) => {
  const { uplink, at, tavily, site } = await world(t)
  const { passages } = await uplink.research({
    question,
    urls: at('port', 'port#gates', 'mirror', 'old'),
  })
  const minutes = passages.flatMap(({ markdown }) => /(\d+) minutes/.exec(markdown)?.[1] ?? [])
  assert.deepEqual(
    [minutes.toSorted(), tavily.calls.length, site.requests.length],
    [['25', '40'], 0, 3],
  )
})

test('only the same words under the same heading are a repeat, and a note names it', async (t) => {
  const lead = 'In a program that has several threads and shares the sluice among them, the call'
  const pairs = [
    [`${lead} is safe.`, `${lead} is not safe.`],
    [`${lead} holds if a &lt; b.`, `${lead} holds if a &gt; b.`],
    [`${lead} takes -r.`, `${lead} takes -R.`],
    [`${lead} is free.`, `${lead} is <del>free</del>.`],
    [`${lead} locks before it reads.`, `${lead} reads before it locks.`],
    ['水闸在多个线程之间共享的时候是安全的。', '水闸在多个线程之间共享的时候是不安全的。'],
    [`<h2>Linux</h2><p>${lead} works.`, `<h2>Windows</h2><p>${lead} works.`],
  ]
  const uplink = openLocal(t)
  const ask = async (one, other) => {
    const { url } = await serve(t, { '/a': `<h1>A</h1><p>${one}`, '/b': `<h1>B</h1><p>${other}` })
    return uplink.research({ question: 'sluice 水闸', urls: [`${url}/a`, `${url}/b`] })
  }
  for (const [one, other] of pairs) assert.equal((await ask(one, other)).passages.length, 2, other)
  const { passages, notes } = await ask(pairs[0][0], pairs[0][0])
  assert.equal(passages.length, 1)
  assert.match(notes.join(), /repeat a quoted passage word for word: 1\. .*\/b/)
})

test('every passage that matches is returned or counted', async (t) => {
  const page = times(300, (n) => `<h2>Gate ${n}</h2><p>The sluice ${n} is shut.</p>`)
  const { url } = await serve(t, { '/': `<h1>Gates</h1>${page}` })
  const { passages, notes } = await openLocal(t).research({ question: 'sluice', urls: [url] })
  assert.equal(passages.length + Number(/match: (\d+)/.exec(notes.join())[1]), 300)
})

test('urls as one string are divided only between addresses', async (t) => {
  const site = await serve(t, { '/a,b': article('One', FACT), '/c;d': article('Two', 'No.') })
  const urls = [`${site.url}/a,b`, `${site.url}/c;d`]
  const uplink = openLocal(t)
  for (const [typed, expected] of [
    [urls[0], [urls[0]]],
    [urls.join(','), urls],
    [JSON.stringify(urls), urls],
  ]) {
    const { pages } = await uplink.research({ question, urls: typed })
    assert.deepEqual(
      pages.map(({ url, error }) => error ?? url),
      expected,
    )
  }
})

test('a PDF gives its page, and Chinese is understood', async (t) => {
  const { uplink, at } = await world(t)
  const urls = at('port', 'report', 'zh')
  assert.match((await uplink.research({ question: 'dredger', urls })).markdown, /report#page=2\n/)
  assert.match(
    (await uplink.research({ question: '水闸什么时候开启？', urls })).passages[0].markdown,
    /四十分钟/,
  )
})

test('it keeps to maxChars and maxPages, and says what that leaves out', async (t) => {
  const { uplink, at } = await world(t)
  for (const maxChars of [1, 300, 1000, 9000]) {
    const { markdown, notes } = await uplink.research({
      question: 'Part lantern',
      urls: at('port', 'other'),
      maxChars,
    })
    assert.ok(markdown.length <= maxChars && (markdown !== '' || maxChars === 1))
    if (maxChars <= 1000) assert.match(notes.join(), /larger maxChars/)
  }
  const { notes } = await uplink.research({ question, urls: at('other', 'port'), maxPages: 1 })
  assert.match(notes.join(), /past maxPages: 1.*\/port.*No passage/)
})

test('a refused, dead, malformed or hanging page costs only itself', async (t) => {
  const { uplink, at } = await world(t)
  const stuck = await serve(t, { '/': () => {} })
  const dead = `http://127.0.0.1:${await freePort()}/`
  const urls = [stuck.url, dead, dead.replace('127.0.0.1', '127.0.0.2'), 'ftp://x', ...at('port')]
  await withTimeScale(t, async (scale) => {
    const { pages, passages } = await openLocal(t, {
      allowHosts: [stuck.url, dead, ...at('')],
      timeoutMs: 1500 * scale,
    }).research({ question, urls })
    for (const [place, reason] of [/timed out/, /refused/, /allowHosts/, /only http/].entries())
      assert.match(pages[place].error, reason)
    assert.equal(passages[0].markdown, FACT)
  })
  await assert.rejects(uplink.research({ urls }), { code: 'WEB_INVALID_ARGUMENT' })
})

test('one host gets three requests at a time, and progress is told', async (t) => {
  const held = []
  let most = 0
  const site = await serve(t, {
    '/': (_, response) => (most = Math.max(most, held.push(response))),
  })
  const otherHost = await serve(t, { '/': '<p>Other' })
  const urls = Array.from({ length: 8 }, (_, n) => `${site.url}/?n=${n}`)
  const seen = []
  const onProgress = (progress) => seen.push(progress)
  const uplink = openLocal(t, { allowHosts: ['127.0.0.1', 'localhost'] })
  const researching = uplink.research({ question, urls, maxPages: 8 }, { onProgress })
  const isPartial = ({ pages: count, done }) => count === 8 && done > 0 && done < 8
  for (let left = 8; left > 0; left--) {
    await until(() => held.length >= Math.min(left, 3))
    // A fourth request, had it been sent, would arrive before a later fetch has ended.
    await uplink.fetch({ url: `http://localhost:${otherHost.port}`, fresh: true })
    if (left === 1) await until(() => seen.some(isPartial), 'partial progress')
    html(held.shift(), article('Slow', FACT))
  }
  assert.deepEqual([(await researching).pages.length, most], [8, 3])
})

test('keywords widen the search, and the filters reach both searches', async (t) => {
  const { at } = await world(t)
  const hits = {
    [question]: at('other', 'gone', 'old'),
    'sluice hours, tide table': at('other', 'port'),
  }
  const reply = ({ query }) => ({ body: { results: hits[query].map((url) => ({ url })) } })
  const tavily = await startTavily(t, { reply })
  const { pages, notes } = await openLocal(
    t,
    {},
    { search: { baseURL: tavily.url, apiKey: KEY } },
  ).research({
    question,
    keywords: 'sluice hours, tide table',
    maxPages: 3,
    timeRange: 'week',
    excludeDomains: ['other.example'],
  })
  assert.deepEqual([pages.map(({ url }) => url), notes], [at('other', 'gone', 'port'), []])
  assert.deepEqual(
    tavily.calls.map(({ body }) => [body.time_range, body.exclude_domains]),
    [
      ['week', ['other.example']],
      ['week', ['other.example']],
    ],
  )
})

test('spare room goes to the rest of the best section, and a pager gets no note', async (t) => {
  const [before, after] = [prose(1, 12), prose(2, 12)]
  const { url } = await serve(t, {
    '/': `<link rel="next" href="/?page=2"><h1>Port</h1><h2>Gates</h2><p>${before}<p>${FACT}<p>${after}<h2>Dues</h2><p>${prose(3)}<p><a rel="next" href="/?page=2">Next page</a>`,
  })
  const uplink = openLocal(t)
  assert.match((await uplink.fetch({ url })).notes.join(), /next page/)
  const ask = (maxChars) => uplink.research({ question, urls: [url], maxChars })
  const { passages, notes } = await ask(4000)
  assert.deepEqual(
    passages.map(({ markdown }) => markdown),
    [[before, FACT, after].join('\n\n')],
  )
  assert.doesNotMatch(notes.join(), /next page/)
  assert.equal((await ask(1600)).passages[0].markdown, `${FACT}\n\n${after}`)
})

test('fresh loads a page again, and find takes several wordings', async (t) => {
  const { uplink, at, site } = await world(t)
  const urls = at('port')
  for (const fresh of [false, false, true]) await uplink.research({ question, urls, fresh })
  assert.equal(site.requests.length, 2)
  for (const find of [['水闸', 'sluice'], '["水闸", "sluice"]', '水闸, sluice'])
    assert.equal((await uplink.fetch({ url: urls[0], find })).passages[0].markdown, FACT)
  const { markdown } = await uplink.fetch({
    url: urls[0],
    mode: 'outline',
    find: ['Part 17', 'gates'],
  })
  assert.match(markdown, /^.*Part 17.*\n.*Gates.*\n$/)
})

test('the tool marks the passages as untrusted, and its call reads around one', async (t) => {
  const { search, site } = await world(t)
  const tools = openTools(t, { fetch: { allowHosts: ['127.0.0.1'], cdpEnabled: false }, search })
  const text = await tools.call('web_research', { question })
  assert.match(
    text,
    /Pages read: 2 of 3\. Engine: tavily\.\nNote: .*gone was not read: .*404[^]*untrusted.*\n<web-content-/,
  )
  const around = await tools.call('web_read', JSON.parse(/web_read (\{.*)/.exec(text)[1]))
  assert.ok(around.includes(`\n\n${FACT}\n\n## Part 20`))
  assert.doesNotMatch(around, /Note:/)
  assert.equal(site.requests.length, 3)
})

test('the schemas of all tools together stay under 6,500 characters', (t) => {
  const everything = {
    fetch: { cdpEndpoint: '127.0.0.1:9', tavilyEnabled: true },
    search: { apiKey: KEY },
  }
  const schemas = openTools(t, everything).schemas()
  assert.equal(schemas.length, 6)
  assert.ok(JSON.stringify(schemas).length < 6500, String(JSON.stringify(schemas).length))
})

test('the command prints the passages, and failures beside them', async (t) => {
  const { at } = await world(t)
  const flags = at('port', 'gone').flatMap((url) => ['--url', url])
  const cli = new URL('../lib/cli/index.js', import.meta.url).pathname
  const { stdout, stderr } = await exec(process.execPath, [
    cli,
    'research',
    question,
    ...flags,
    '--allow-host',
    '127.0.0.1',
  ])
  assert.ok(stdout.includes(FACT))
  assert.match(stderr, /^\S+\/gone: The site answered HTTP 404\.$/m)
})

test('the arguments that read around a passage keep the style of links', async (t) => {
  const { uplink, at } = await world(t)
  const { markdown } = await uplink.research({ question, urls: at('port'), linkStyle: 'short' })
  const more = JSON.parse(/^More: web_read (.*)/m.exec(markdown)[1])
  assert.equal(more.linkStyle, 'short')
  assert.ok((await uplink.fetch(more)).markdown.startsWith(FACT))
})
