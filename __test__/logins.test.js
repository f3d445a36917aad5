/** The file of saved logins, and the rules that need no browser. */
import assert from 'node:assert/strict'
import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Engine } from '../lib/engine.js'
import { setEnv, tempFolder } from './support/index.js'
import { serve, startProxy } from './support/servers.js'
import { KEY, startTavily } from './support/tavily.js'

/** With a proxy, the names in the file are never looked up, and lead to the test's own servers. */
async function withSavedLogins(t, fetch, search) {
  const home = tempFolder()
  const file = join(home, 'uplink/sign-in/logins.json')
  cpSync(new URL('stored/logins-1.json', import.meta.url), file)
  setEnv(t, { DSH_HOME: home, HTTP_PROXY: (await startProxy(t)).url })
  const engine = new Engine()
  engine.configure({ fetch: { cdpEnabled: false, ...fetch }, search })
  t.after(() => engine.close())
  const hostsBy = async () =>
    Object.fromEntries(
      (await engine.run((call) => call.check({ group: 'fetch', test: false }))).findings.flatMap(
        ({ key, values }) => (values.hosts ? [[key, values.hosts]] : []),
      ),
    )
  return { engine, file, hostsBy }
}

test('logins of format 1 are used, each on its listed host', async (t) => {
  const site = await serve(t, { '/': '<p>Page' })
  const { engine, hostsBy } = await withSavedLogins(t, {
    signedInHosts: ' WWW.Forum.example，https://wiki.example/ , news.example',
  })
  for (const host of ['www.forum.example', 'static.forum.example', 'wiki.example', 'paid.example'])
    await engine.run((call) => call.fetch({ url: `http://${host}:${site.port}` }))
  assert.deepEqual(
    site.requests.map(({ headers }) => headers.cookie),
    ['member=forum-cookie-1', undefined, 'sid=wiki-cookie-1', undefined],
  )
  assert.deepEqual(await hostsBy(), {
    signedIn: 'www.forum.example, wiki.example',
    signInMissing: 'news.example',
    signInUnlisted: 'paid.example',
  })
})

test('a page on a listed host never goes to Tavily, with or without a login', async (t) => {
  const site = await serve(t, { '/': '<div id=root></div><script src=/app.js></script>' })
  const tavily = await startTavily(t)
  const { engine } = await withSavedLogins(
    t,
    { signedInHosts: ['wiki.example', 'news.example'], tavilyEnabled: true },
    { baseURL: tavily.url, apiKey: KEY },
  )
  for (const url of ['wiki.example', 'news.example'].map((host) => `http://${host}:${site.port}`)) {
    for (const source of ['tavily', 'auto'])
      await assert.rejects(
        engine.run((call) => call.fetch({ url, source })),
        { message: /never sent to Tavily/ },
      )
  }
  assert.equal(tavily.calls.length, 0)
})

test('logout takes a host as people type it, or none for all', async (t) => {
  const { engine } = await withSavedLogins(t)
  const logout = (host) => engine.run((call) => call.logout(host))
  assert.deepEqual(await logout('Forum.example/'), {
    forgotten: ['www.forum.example'],
    remaining: ['wiki.example', 'paid.example'],
  })
  assert.deepEqual(await logout(), { forgotten: ['wiki.example', 'paid.example'], remaining: [] })
})

test("a newer release's file is left alone, and logout removes a damaged one", async (t) => {
  const { engine, file } = await withSavedLogins(t, { signedInHosts: ['wiki.example'] })
  writeFileSync(file, '{"version": 2, "logins": "MARKER"}')
  await assert.rejects(
    engine.run((call) => call.fetch({ url: 'wiki.example' })),
    { message: /^(?!.*MARKER).*newer/ },
  )
  writeFileSync(file, '{"version": 1, "logins": [{"cookies": "MARKER')
  await engine.run((call) => call.logout())
  assert.deepEqual(readdirSync(join(file, '..')).toSorted(), ['lock', 'logins.json'])
})

const STORED = readFileSync(new URL('stored/logins-1.json', import.meta.url), 'utf8')

/** A site that shows the cookies which it gets, as a guest's page has no login wall. */
async function withEcho(t, text) {
  const site = await serve(t, {
    '/': ({ headers }, response) => response.end(headers.cookie ? 'Member' : 'Guest'),
    '/renew': { headers: { 'set-cookie': 'seen=1' }, body: 'Renewed' },
  })
  const signedInHosts = ['www.forum.example', 'wiki.example', 'paid.example']
  const { engine, file } = await withSavedLogins(t, { signedInHosts })
  writeFileSync(file, text)
  const read = async (host, path = '') => {
    const url = `http://${host}:${site.port}/${path}`
    const { markdown, notes } = await engine.run((call) => call.fetch({ url, fresh: true }))
    return [markdown, ...notes.filter((note) => !note.includes('read signed in'))].join(' ')
  }
  return { read, file, readAll: () => Promise.all(signedInHosts.map((host) => read(host))) }
}

test('a file of logins that an editor has saved is read whole', async (t) => {
  const { readAll, file } = await withEcho(t, STORED)
  for (const text of [
    `\ufeff${STORED.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\ufeff${STORED}`, 'utf16le'),
    STORED.replaceAll(/"expires": [-.\d]+,/g, ''),
    STORED.replaceAll(/"expires": [-.\d]+/g, '"expires": null'),
    STORED.replaceAll(/"path": "\/",|, "secure": false|,\s+"storage": \{\}/g, ''),
    STORED.replaceAll(/"expires": ([-.\d]+)/g, '"expires": "$1"'),
    STORED.replaceAll('-cookie-', '-张三-'),
    STORED.trimEnd().slice(0, -1),
    `${STORED}\0\0\0`,
  ]) {
    writeFileSync(file, text)
    assert.deepEqual(await readAll(), ['Member', 'Member', 'Member'])
  }
})

test('wherever the file is cut, each host is read signed in or has a note on the loss', async (t) => {
  const { readAll, file } = await withEcho(t, '')
  const hosts = ['forum-cookie', 'wiki-cookie', 'paid-cookie']
  for (let length = 0; length < STORED.length; length += 23) {
    const kept = STORED.slice(0, length)
    writeFileSync(file, kept)
    for (const [place, page] of (await readAll()).entries()) {
      const hasCookie = new RegExp(`${hosts[place]}[^}]*\\}`).test(kept)
      assert.match(page, hasCookie ? /^Member/ : /^Guest .*damaged.* lost.*dsh-uplink login/)
    }
  }
})

test('a loss is still told after the file was written anew', async (t) => {
  const { read } = await withEcho(t, STORED.slice(0, STORED.indexOf('wiki-token')))
  for (let round = 0; round < 2; round++) {
    assert.equal(await read('www.forum.example'), 'Member')
    assert.match(await read('wiki.example'), /^Member .*a part of this sign-in was lost/)
    assert.match(await read('paid.example'), /^Guest .*was lost/)
    await read('www.forum.example', 'renew')
  }
})

test('a cookie that cannot be read or sent costs only itself, and gets a note', async (t) => {
  const { read, file } = await withEcho(t, '')
  for (const odd of [
    '{ "name": 7 }',
    '{ "name": "a", "value": "b\\n", "domain": "wiki.example" }',
  ]) {
    writeFileSync(file, STORED.replace('{ "name": "sid"', `${odd}, $&`))
    assert.match(await read('wiki.example'), /^Member .*a part of this sign-in was lost/)
    assert.equal(await read('paid.example'), 'Member')
  }
})

test('a sign-in that is absent or has expired gets a note', async (t) => {
  const { read } = await withEcho(
    t,
    STORED.replace('4102444800', '1000').replaceAll('paid.', 'other.'),
  )
  assert.match(await read('www.forum.example'), /^Guest .*has expired/)
  assert.match(await read('paid.example'), /^Guest .*no sign-in is saved/)
})

test('a cookie is masked in each spelling, in the text and in the URL', async (t) => {
  const value = '/Zq81+vK/x7Tm40aB+Qw=3'
  const encoded = encodeURIComponent(value)
  const spellings = [
    value,
    encoded,
    encoded.replaceAll(/%../g, (escape) => escape.toLowerCase()),
    encodeURIComponent(encoded),
    encoded.replaceAll('%2F', '/'),
    value.replaceAll('/', '\\/'),
    value.replaceAll('+', '\\u002b').replaceAll('=', '\\x3D'),
    value.replaceAll('+', '&#43;'),
    value.replaceAll('+', '&amp;#x2B;').replaceAll('/', '&sol;'),
    value.replaceAll('+', '%20'),
    value.replace('x7', 'x<wbr>7'),
  ]
  const site = await serve(t, {
    '/': `<main>${spellings.map((one) => `<p>Key ${one} end</p>`).join('')}<p>1 &#43; 1%2B</p></main>`,
    '/go': {
      status: 302,
      headers: { location: `/?next=${encodeURIComponent(`/?sid=${encoded}`)}&a=1` },
    },
  })
  const { engine, file } = await withSavedLogins(t, { signedInHosts: ['wiki.example'] })
  const url = `http://wiki.example:${site.port}/go`
  for (const stored of [value, encoded]) {
    writeFileSync(file, STORED.replace('wiki-cookie-1', stored))
    for (const mode of ['full', 'raw']) {
      const page = await engine.run((call) => call.fetch({ url, mode, fresh: true }))
      assert.doesNotMatch(JSON.stringify(page), /Zq81|Tm40/)
      assert.equal(page.markdown.match(/Key \\?\[redacted\\?\] end/g).length, spellings.length)
      assert.match(page.markdown, /1 (\+|&#43;) 1%2B/)
      assert.match(page.url, /sid%3D\[redacted\]&a=1$/)
    }
  }
})
