/** Research on a whole site: how its index is kept. */
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { exec, latch, open, openTools, until } from './support/index.js'
import { prose } from './support/pages.js'
import { FACT, link, manual, page, question, serveSite, siteWorld } from './support/site.js'

const CLI = fileURLToPath(new URL('../lib/cli/index.js', import.meta.url))
const command = (...args) =>
  exec(process.execPath, [CLI, ...args], { env: { ...process.env, LC_ALL: 'en' } })
const research = (url, ...flags) =>
  command('research', question, '--site', url, '--allow-host', '127.0.0.1', ...flags)
const bytesOf = (files) => files.reduce((sum, file) => sum + statSync(file).size, 0)
/** Pages whose words differ, so that they take room in an index. */
const heavy = (count) => {
  const routes = manual(count)
  for (let n = 0; n < count - 1; n++)
    routes[`/p${n}`] = page(
      `Part ${n}`,
      Array.from({ length: 600 }, (_, at) => `w${((n + 1) * 7919 * at).toString(36)}`).join(' '),
    )
  return routes
}

test('a fresh index answers after a restart with no request, and only its owner can read it', async (t) => {
  const { ask, restart, site, home } = await siteWorld(t, manual(8))
  const first = await ask()
  site.takePages()
  assert.deepEqual(await restart().ask({ site: `${site.url}/index.html` }), first)
  assert.match((await restart().ask({ question: 'copper lantern' })).markdown, /copper/)
  assert.equal(site.requests.length, 0)
  if (process.platform !== 'win32')
    for (const path of [home.folder, ...home.files()])
      assert.equal(statSync(path).mode & 0o077, 0, path)
})

test('a stale index is revalidated: a change is seen, a gone page is dropped, and a new one is found', async (t) => {
  for (const [settings, request] of [
    [{ indexTtlMs: 0 }, {}],
    [{}, { fresh: true }],
  ]) {
    const { ask, site } = await siteWorld(t, manual(6), { research: settings })
    const modified = 'Tue, 01 Dec 2026 00:00:00 GMT'
    site.routes['/p1'] = ({ headers }, response) =>
      headers['if-modified-since'] === modified
        ? response.writeHead(304).end()
        : response
            .writeHead(200, { 'content-type': 'text/html', 'last-modified': modified })
            .end(page('Dated', `Copy ${site.sent.push('/p1')}.`))
    await ask()
    site.sent.length = 0
    delete site.routes['/p5']
    site.routes['/p0'] = page('Part 0', 'The sluice never opens in winter.', link('new'))
    site.routes['/new'] = page('New', FACT.replace('40', '25'))
    const { markdown, sites } = await ask(request)
    assert.deepEqual(
      [site.sent.toSorted(), sites[0].known, sites[0].complete],
      [['/new', '/p0'], 7, true],
    )
    assert.ok(markdown.includes('25 minutes') && markdown.includes('in winter'))
    assert.doesNotMatch(markdown, /40 minutes/)
  }
})

test('of a stale index, the pages that will be quoted are checked first', async (t) => {
  const { ask, site } = await siteWorld(t, manual(30))
  await ask()
  site.routes['/p29'] = page('Part 29', FACT.replace('40', '25'))
  const { markdown, notes } = await ask({ fresh: true, maxPages: 2 })
  assert.match(markdown, /25 minutes/)
  assert.match(notes.join(), /may be out of date: 29\./)
  site.takePages()
  assert.deepEqual([(await ask()).notes, site.takePages().length], [[], 29])
})

test('the index answers for a site that is down, but not for one that is no longer allowed', async (t) => {
  const { ask, site } = await siteWorld(t, manual(3))
  await ask()
  site.routes['/robots.txt'] = (request) => request.socket.destroy()
  const { passages, notes } = await ask({ fresh: true })
  assert.equal(passages[0].markdown, FACT)
  assert.match(notes.join(), /could not be asked, so this is from its kept index/)
  await assert.rejects(open(t, {}).research({ question, site: site.url }), {
    code: 'WEB_BLOCKED_URL',
  })
  await assert.rejects(open(t, {}).fetch({ url: site.url, mode: 'site' }), {
    code: 'WEB_BLOCKED_URL',
  })
})

test('the offsets hold in each style of links, and a page that has changed since is noted', async (t) => {
  const routes = manual(2)
  const text = (lead) =>
    `<h1>Gates</h1><p>${lead} <a href="/p0">Tides</a>. ${prose(3)}<h2>Hours</h2><p>${FACT}`
  routes['/p1'] = text('See')
  const { ask, uplink, site } = await siteWorld(t, routes, { fetch: { cacheTtlMs: 0 } })
  for (const linkStyle of ['none', 'absolute', 'short']) {
    const [{ url, offset }] = (await ask({ linkStyle })).passages
    const { markdown, notes } = await uplink.fetch({ url, offset, linkStyle })
    assert.deepEqual(
      [markdown.trim(), notes.filter((note) => !note.startsWith('Links'))],
      [FACT, []],
      linkStyle,
    )
  }
  const tools = openTools(t, { fetch: { allowHosts: ['127.0.0.1'] } })
  const answer = await tools.call('web_research', { question, site: site.url })
  routes['/p1'] = text('For the tables, see')
  assert.match(
    await tools.call('web_read', JSON.parse(/web_read (\{.*)/.exec(answer)[1])),
    /Note: .*changed/,
  )
})

test('a damaged index is built again', async (t) => {
  const overwrite = (from) => (file) => writeFileSync(file, readFileSync(file).fill(0x5a, from))
  for (const damage of [overwrite(0), overwrite(4096 * 6), (file) => truncateSync(file, 9000)]) {
    const { ask, home } = await siteWorld(t, manual(12))
    await ask()
    damage(home.indexes()[0])
    const { passages, sites, notes } = await ask()
    assert.deepEqual([passages[0].markdown, sites[0].indexed], [FACT, 13])
    assert.match(notes.join(), /damaged/)
    assert.deepEqual((await ask()).notes, [])
  }
})

test('no damage to one block of the file gives a wrong or a failed answer', async (t) => {
  const { ask, home } = await siteWorld(t, manual(12))
  await ask()
  const [file] = home.indexes()
  const sound = readFileSync(file)
  for (let start = 0; start < sound.length; start += 4096) {
    writeFileSync(file, Buffer.from(sound).fill(0x5a, start, start + 4096))
    assert.equal((await ask()).passages[0]?.markdown, FACT, `at ${start}`)
  }
})

test('with no disk to use, the index is kept in memory', async (t) => {
  const { ask, home, site, restart } = await siteWorld(t, manual(5))
  await ask()
  const unkept = restart({ indexMaxBytes: 0 })
  assert.equal((await unkept.ask()).passages[0].markdown, FACT)
  site.takePages()
  await unkept.ask()
  assert.deepEqual([home.indexes(), site.requests], [[], []])

  const blocked = await siteWorld(t, manual(5))
  mkdirSync(dirname(blocked.home.folder))
  writeFileSync(blocked.home.folder, '')
  const { passages, notes } = await blocked.ask()
  assert.equal(passages[0].markdown, FACT)
  assert.match(notes.join(), /kept only in memory/)
})

test('the indexes stay within their limit: the oldest goes, and a site that is too large is still searched', async (t) => {
  const indexMaxBytes = 600_000
  const { ask, home, site } = await siteWorld(t, heavy(20), { research: { indexMaxBytes } })
  const [second, large] = await Promise.all([serveSite(t, heavy(25)), serveSite(t, heavy(120))])
  for (const url of [site.url, second.url, large.url, large.url]) {
    const { passages, notes } = await ask({ site: url })
    assert.equal(passages[0].markdown, FACT)
    assert.equal(/reached its limit/.test(notes.join()), url === large.url)
    assert.ok(bytesOf(home.files()) <= indexMaxBytes)
  }
  const { sites } = JSON.parse((await command('sites', '--json')).stdout)
  assert.deepEqual(
    sites.map(({ url, complete }) => [url, complete]),
    [[`${large.url}/`, false]],
  )
})

test('calls and processes that want one site at once download each page once', async (t) => {
  const { ask, site } = await siteWorld(t, manual(80))
  const [one, other, ...processes] = await Promise.all([
    ask(),
    ask(),
    research(site.url),
    research(site.url),
  ])
  assert.deepEqual([one.passages[0].markdown, other.passages[0].markdown], [FACT, FACT])
  for (const { stdout, stderr } of processes) {
    assert.ok(stdout.includes(FACT), stderr)
    assert.match(stderr, /searched 81 of 81 known pages/)
  }
  assert.equal(site.sent.filter((path) => path !== '/').length, 80)
})

test('a call tells its progress, and what it stored is kept if it is cancelled', async (t) => {
  const { ask, site, home } = await siteWorld(t, manual(40))
  const [held, aborter, seen] = [latch(), new AbortController(), []]
  const original = { ...site.routes }
  // Each page waits for the test from the eleventh on, and the tenth comes late enough for a write.
  const started = Date.now()
  for (let n = 9; n < 40; n++)
    site.routes[`/p${n}`] = async (_, response) => {
      await (n === 9
        ? until(() => Date.now() - started > 1500 && site.sent.length > 9)
        : held.wait())
      response.setHeader('content-type', 'text/html').end(original[`/p${n}`])
    }
  const asking = ask({}, { signal: aborter.signal, onProgress: (progress) => seen.push(progress) })
  await until(
    () => home.indexes().length > 0 && seen.some(({ pages, done }) => pages === 41 && done > 5),
  )
  aborter.abort()
  await assert.rejects(asking, { code: 'WEB_ABORTED' })
  held.open()
  Object.assign(site.routes, original)
  assert.equal((await ask()).passages[0].markdown, FACT)
  assert.equal(site.sent.filter((path) => path === '/p0').length, 1)
})

test('the command shows its progress while it crawls', async (t) => {
  const { site } = await siteWorld(t, manual(6))
  const held = latch()
  site.routes['/p5'] = (_, response) => held.wait().then(() => response.end(FACT))
  const child = spawn(process.execPath, [
    CLI,
    'research',
    question,
    '--site',
    site.url,
    '--allow-host',
    '127.0.0.1',
  ])
  t.after(() => child.kill())
  const exited = once(child, 'exit')
  let shown = ''
  child.stderr.on('data', (data) => (shown += data))
  await until(() => /^Reading pages: [1-6] of 7$/m.test(shown), 'a line of progress', 25_000)
  held.open()
  assert.deepEqual(await exited, [0, null])
})

test('the command lists the kept sites, and forgets one as it was typed', async (t) => {
  const { ask, site, home } = await siteWorld(t, {
    ...manual(2, { folder: '/a/' }),
    ...manual(9, { folder: '/b/' }),
  })
  assert.match((await command('sites')).stdout, /^No site is indexed/)
  await ask({ site: `${site.url}/a/` })
  await ask({ site: `${site.url}/b/`, maxPages: 4 })
  assert.match(
    (await command('sites')).stdout,
    /\/b\/\n {2}4 of 10 known pages, 0\.1 MiB.*\n.*\/a\/\n {2}All 3 pages/,
  )
  assert.match((await command('sites', 'forget', `${site.url}/c`)).stdout, /^No kept index/)
  assert.equal(
    (await command('sites', 'forget', `127.0.0.1:${site.port}/b/p3`)).stdout,
    `Forgot ${site.url}/b/.\n`,
  )
  assert.equal((await command('sites', 'drop')).code, 2)
  assert.equal(home.indexes().length, 1)
  await command('sites', 'forget')
  assert.deepEqual(home.indexes(), [])
})

test("the command keeps no index where the user's profile keeps none", async (t) => {
  const { site, home } = await siteWorld(t, manual(2))
  const profile = join(home.home, 'profiles', 'web')
  mkdirSync(profile, { recursive: true })
  writeFileSync(join(profile, 'package.json'), '{}')
  writeFileSync(
    join(profile, 'cordis.patch.yml'),
    '- id: uplink\n  config:\n    research:\n      indexMaxBytes: 0\n',
  )
  const { stdout, stderr } = await research(site.url, '--keywords', 'sluice hours')
  assert.ok(stdout.includes(FACT), stderr)
  assert.deepEqual(home.files(), [])
})

test('a list of links is quoted only for a word that the site has nowhere else', async (t) => {
  const routes = manual(4)
  const names = ['sluice', ...Array.from({ length: 30 }, (_, n) => `quokka${n}`)]
  const items = names.map((name, n) => `<li><a href="p0#${n}">Station ${name}</a> ext ${100 + n}`)
  routes['/p1'] = `<!doctype html><title>Phones</title><main><ul>${items.join('')}</ul></main>`
  const { ask } = await siteWorld(t, routes)
  assert.doesNotMatch((await ask({ question: 'sluice' })).markdown, /Station/)
  for (const question of ['quokka7 ext', 'Eastport quokka7']) {
    const { markdown, notes } = await ask({ question })
    assert.match(markdown, /Station quokka7\S* ext 108/)
    assert.doesNotMatch(notes.join(), /No passage|nowhere/)
  }
})
