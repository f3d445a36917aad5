/** The file of saved logins, and the rules that need no browser. */
import assert from 'node:assert/strict'
import { cpSync, readdirSync, writeFileSync } from 'node:fs'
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
