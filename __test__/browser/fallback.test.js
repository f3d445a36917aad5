/** What the browser could not give is asked of the next source, or is told. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { executable, openBrowser } from '../support/browser.js'
import { open, setEnv, withTimeScale } from '../support/index.js'
import { prose, times } from '../support/pages.js'
import { serve, startProxy } from '../support/servers.js'
import { FACT, question } from '../support/site.js'
import { KEY, startTavily } from '../support/tavily.js'

test('an error page in the browser leads on to Tavily, and is the result only if that fails too', async (t) => {
  const refuse = ({ headers }, response) =>
    headers['user-agent'].includes('dsh-uplink')
      ? response.writeHead(403, { 'cf-mitigated': 'challenge' }).end()
      : response.writeHead(403, { 'content-type': 'text/html' }).end('<h1>Access denied</h1>')
  const site = await serve(t, { '/known': refuse, '/unknown': refuse })
  const reply = ({ urls: [url] }) => ({
    body: { results: url.endsWith('/known') ? [{ url, raw_content: 'The page.' }] : [] },
  })
  const tavily = await startTavily(t, { reply })
  // With a proxy, a public name leads to the test's own server.
  setEnv(t, { HTTP_PROXY: (await startProxy(t)).url })
  const uplink = open(t, {
    fetch: { cdpExecutable: executable, tavilyEnabled: true },
    search: { baseURL: tavily.url, apiKey: KEY },
  })
  const read = (path) => uplink.fetch({ url: `http://site.example:${site.port}${path}` })
  const known = await read('/known')
  assert.deepEqual([known.source, known.markdown], ['tavily', 'The page.'])
  assert.match(known.notes.join('\n'), /bot challenge.*\nSource cdp: it got status 403/)
  const unknown = await read('/unknown')
  assert.deepEqual([unknown.source, unknown.status], ['cdp', 403])
  assert.match(unknown.notes.at(-1), /^Source tavily: .*found no text/)
})

test('frames past the limit are counted', async (t) => {
  const frames = times(18, (n) => `<iframe src="/frame?${n}"></iframe>`)
  const site = await serve(t, { '/': `<p>${prose(1)}</p>${frames}`, '/frame': '<p>Framed</p>' })
  const { markdown, notes } = await openBrowser(t).fetch({
    url: site.url,
    source: 'cdp',
    mode: 'full',
  })
  assert.equal(markdown.match(/Framed/g).length, 16)
  assert.match(notes.join(), /Frames that were not read.*: 2\./)
})

test('a page that waited for a tab is not blamed on its site', (t) =>
  withTimeScale(t, async (scale) => {
    const site = await serve(t, { '/': () => {} })
    const uplink = openBrowser(t, { cdpTimeoutMs: 2000 * scale })
    const read = (n) => uplink.fetch({ url: `${site.url}/?${n}`, source: 'cdp' }).catch(String)
    const errors = await Promise.all(Array.from({ length: 7 }, (_, n) => read(n)))
    assert.equal(errors.filter((error) => /own queue for the browser/.test(error)).length, 1)
  }))

test('a site of #/routes is crawled with the browser', async (t) => {
  const views = {
    '': `<h1>Home</h1><p>${prose(1, 6)}<p><a href="#/guide">Guide</a>`,
    '#/guide': `<h1>Guide</h1><p>${prose(2, 6)}<p><a href="#/gates">Gates</a> <a href="#/">Home</a>`,
    '#/gates': `<h1>Gates</h1><p>${prose(3, 6)}<h2 id=hours>Hours</h2><p>${FACT}`,
  }
  const { url } = await serve(t, {
    '/app/': `<body><div id=app></div><script>app.innerHTML = ${JSON.stringify(views)}[location.hash]</script>`,
  })
  const uplink = openBrowser(t)
  const { passages, markdown, sites } = await uplink.research({ question, site: `${url}/app/` })
  assert.deepEqual([sites[0].indexed, sites[0].complete], [3, true])
  assert.ok(markdown.includes(`\n${url}/app/#/gates\n`), markdown)
  const [{ url: page, offset }] = passages
  assert.equal((await uplink.fetch({ url: page, offset })).markdown.trim(), FACT)
})
