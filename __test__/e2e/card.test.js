/** The settings card and the tool rows, in Chromium on the real Web UI. */
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { startMockGateway } from '../../scripts/lib/mock-gateway.js'
import { executable } from '../support/browser.js'
import { installPlugin, startWeb } from '../support/dsh.js'
import { startGateway } from '../support/gateway.js'
import { until } from '../support/index.js'
import { freePort, serve } from '../support/servers.js'
import { manual, question } from '../support/site.js'
import { KEY, startTavily } from '../support/tavily.js'
import { openCard, openUi, shows, unfold } from '../support/ui.js'

const MARKUP = '<img src=x onerror=alert(1)>'

test('the card', async (t) => {
  const page = `<title>Plums ${MARKUP}</title><h1>李子</h1><pre>${MARKUP.replace('<', '&lt;')}</pre>`
  let release
  const slow = (_, response) =>
    (release = () => response.setHeader('content-type', 'text/html').end(page))
  const [gateway, tavily, site] = await Promise.all([
    startGateway(t),
    startTavily(t),
    serve(t, { '/': page, '/slow': slow }),
  ])
  const install = await installPlugin('web', {
    settings: { fetch: { cdpExecutable: executable, maxChar: 5 }, search: { baseURL: tavily.url } },
  })
  const web = await startWeb(t, install)
  const ui = await openUi(t, web)
  const crashes = []
  ui.on('pageerror', (error) => crashes.push(error)).on(
    'dialog',
    (dialog) => (crashes.push(dialog.message()), dialog.dismiss()),
  )
  const card = await openCard(ui)
  await unfold(card)
  const group = (name) => card.getByRole('region', { name, exact: true })
  const field = (label) => card.getByLabel(label, { exact: true })
  const patchFile = () => readFileSync(join(install.folder, 'cordis.patch.yml'), 'utf8')
  const names = async () => (await web.tools()).map(({ name }) => name)
  async function save(outcome = /Saved/) {
    await card.getByRole('button', { name: 'Save' }).click()
    await shows(card.locator('footer'), outcome)
  }
  async function press(name, outcome) {
    await group(name).getByRole('button', { name: 'Test', exact: true }).click()
    await shows(group(name).locator('.uplink-test'), outcome)
  }
  async function hold(t, route) {
    let letGo
    const gate = new Promise((resolve) => (letGo = resolve))
    await ui.route(`**/api/${route}`, (request) => gate.then(() => request.fallback()))
    t.after(() => letGo())
    return letGo
  }

  await t.test(
    'opens with the state of each group and the warnings, and asks nothing of Tavily',
    async () => {
      await shows(
        card,
        /did you mean fetch\.maxChars[^]*read with the browser at \/[^]*keyless mode[^]*No gateway answers/,
      )
      assert.equal(tavily.calls.length, 0)
      const unlabelled = await card
        .locator('input, select')
        .evaluateAll((all) =>
          all.filter(({ labels }) => !labels[0]?.textContent).map(({ id }) => id),
        )
      assert.deepEqual(unlabelled, [])
    },
  )

  await t.test(
    'a key and a switch reach the next turn, and the key is never shown again',
    async () => {
      await field('Tavily API key').fill(` ${KEY} `)
      await field('Read with Tavily').press('Space')
      await save()
      await web.call('web_search', { queries: ['q'] })
      assert.equal(tavily.calls.at(-1).headers.authorization, `Bearer ${KEY}`)
      await until(async () => (await names()).includes('web_fetch_tavily'))
      await shows(group('Search'), /TAVILY_API_KEY in DSH's credentials/)
      assert.deepEqual(
        [
          await field('Tavily API key').inputValue(),
          (await ui.content()).includes(KEY),
          patchFile().includes(KEY),
        ],
        ['', false, false],
      )
      await group('Fetch').getByRole('button', { name: 'Reset to default' }).first().click()
      await save()
      assert.doesNotMatch(patchFile(), /tavilyEnabled/)
      await until(async () => !(await names()).includes('web_fetch_tavily'))
    },
  )

  await t.test('Fetch is tested, broken and working, and a URL is shown as text', async () => {
    await field('Try a URL').fill(site.url)
    await press('Fetch', /127\.0\.0\.1:\d+ is private/)
    await field('Allowed private hosts').fill('127.0.0.1，wiki.corp ')
    await field('Allowed private hosts').press('Enter')
    await shows(card.locator('footer'), /Saved/)
    await press('Fetch', /HTTP Read \d+ characters in \d+ ms[^]*Browser Read \d+ characters/)
    await field('Try a URL').press('Enter')
    await shows(
      card.locator('#uplink-trial'),
      /HTTP Read \d+ characters in \d+ ms[^]*# 李子[^]*<img src=x/,
    )
    assert.equal(await card.locator('img').count(), 0)
  })

  await t.test('Search is tested, working and broken', async () => {
    await press('Search', /Tavily answered in \d+ ms/)
    await field('Tavily API key').fill('tvly-wrong-key')
    await save()
    await press('Search', /Check the key/)
    assert.doesNotMatch(await ui.content(), /tvly-wrong-key/)
    await group('Search').getByRole('button', { name: 'Remove' }).click()
    await save()
    await shows(group('Search'), /keyless mode/)
  })

  await t.test('Jiuwen is tested: down, refusing, with its token, and real', async (t) => {
    await press('Jiuwen', /Start it with jiuwenswarm-app/)
    const guarded = await startMockGateway({
      verifyClient: ({ req }) => req.headers.authorization === 'Bearer sesame-token',
    })
    t.after(guarded.close)
    await field('Gateway address').fill(guarded.url)
    await save()
    await press('Jiuwen', /refused the token/)
    await field('Gateway token').fill('sesame-token')
    await save()
    await press('Jiuwen', /answered in \d+ ms/)
    assert.doesNotMatch(patchFile(), /sesame/)
    await field('Gateway address').fill(` 127.0.0.1:${gateway.port}/ `)
    await save()
    await shows(group('Jiuwen'), /version 0\.2\.7[^]*permissions are off/)
    await press('Jiuwen', /answered in \d+ ms/)
  })

  await t.test(
    'a bad value is marked beside its field, even under Advanced, and nothing is saved',
    async () => {
      await group('Fetch').getByText('Advanced', { exact: true }).click()
      await card.locator('#uplink-fetch-timeoutMs').fill('soon')
      await group('Fetch').getByText('Advanced', { exact: true }).click()
      await field('Results for each search').fill('3')
      await save(/Nothing was saved/)
      await shows(card.locator('#uplink-fetch-timeoutMs-error'), /whole number from 1 to/)
      assert.deepEqual(
        [await ui.evaluate(() => document.activeElement.id), /maxResults/.test(patchFile())],
        ['uplink-fetch-timeoutMs', false],
      )
      await card.locator('#uplink-fetch-timeoutMs').fill('')
    },
  )

  await t.test('a conflicting or failed save keeps what was typed', async () => {
    await web.update('uplink', { search: { searchDepth: 'fast' } })
    await until(async () => (await field('Search depth').inputValue()) === 'fast')
    await save(/changed elsewhere/)
    await ui.route('**/api/uplink/validate', (route) => route.abort(), { times: 1 })
    await save(/The save failed/)
    assert.equal(await field('Results for each search').inputValue(), '3')
    await save()
    await web.call('web_search_tavily', { query: 'q' })
    assert.deepEqual(
      [tavily.calls.at(-1).body.max_results, tavily.calls.at(-1).body.search_depth],
      [3, 'fast'],
    )
  })

  await t.test("one click goes back to DSH's providers, and one returns", async () => {
    const fetched = () =>
      web
        .run((ctx, _, url) => ctx.get('web').fetch({ url }), site.url)
        .then(
          ({ body }) => body.content,
          ({ message }) => message,
        )
    await card.locator('#uplink-providers').click()
    await shows(card, /web_fetch uses "http"/)
    await until(async () => !/Source: http/.test(await fetched()))
    await card.locator('#uplink-providers').click()
    await until(async () => /Source: http/.test(await fetched()))
    assert.doesNotMatch(patchFile(), /fetchProvider/)
  })

  await t.test("the routes need DSH's login", async () => {
    for (const route of [
      'describe',
      'words',
      'summaries',
      'sites',
      'check',
      'preview',
      'validate',
    ]) {
      const reply = await fetch(new URL(`/api/uplink/${route}`, web.url), {
        method: 'POST',
        body: JSON.stringify({ group: 'settings', url: site.url }),
      })
      assert.equal(reply.status, 401, route)
    }
  })

  await t.test('a tool row shows progress, then title, link, source and size', async () => {
    const id = await web.session()
    await web.say(id, 'Hello')
    const from = await web.send(id, `call web_read {"url":"${site.url}/slow"}`)
    await ui.getByText('Ungrouped').click()
    await ui.getByRole('treeitem').filter({ hasText: 'Scripted' }).first().click()
    const row = (tool) => ui.locator(`[data-uplink-row=${tool}] summary`).last()
    const says = (tool, text) => until(async () => text.test(await row(tool).textContent()), text)
    await says('web_read', /\/slow.*Working…/)
    await until(() => release)
    release()
    await web.turn(id, from)
    await says('web_read', /^ReadPlums <img.*HTTP · \d+ characters$/)
    assert.equal(await row('web_read').locator('a').getAttribute('href'), `${site.url}/slow`)
    await web.say(id, 'call web_search_tavily {"query":"plums"}')
    await says('web_search_tavily', /plums.*3 results/)
    await web.say(id, `call web_read {"url":"http://127.0.0.1:${await freePort()}"}`)
    await says('web_read', /Failed$/)
  })

  await t.test(
    'Test waits for a save, and its result outlasts a late rereading of the settings',
    async (t) => {
      await unfold(await openCard(ui))
      const reread = await hold(t, 'settings/describe')
      const write = await hold(t, 'settings/mutate')
      await field('Results for each search').fill('4')
      await save(/Saving/)
      const wasDisabled = await group('Search')
        .getByRole('button', { name: 'Test', exact: true })
        .isDisabled()
      write()
      await shows(card.locator('footer'), /Saved/)
      await press('Search', /Tavily answered/)
      // This change marks when the rereading has reached the page.
      await web.update('web', { fetchProvider: 'marker' })
      reread()
      await shows(card, /web_fetch uses "marker"/)
      const shown = await group('Search').locator('.uplink-test').innerText()
      await card.locator('#uplink-providers').click()
      await until(() => card.locator('#uplink-providers').isChecked())
      assert.match(shown, /Tavily answered/)
      assert.ok(wasDisabled)
    },
  )

  await t.test('saves and switches in quick succession build on each other', async (t) => {
    await hold(t, 'settings/describe')
    for (const count of ['5', '6']) {
      await field('Results for each search').fill(count)
      await save()
    }
    await web.call('web_search_tavily', { query: 'q' })
    assert.equal(tavily.calls.at(-1).body.max_results, 6)
    for (const isOn of [false, true]) {
      await card.locator('#uplink-providers').click()
      await until(async () => (await card.locator('#uplink-providers').isChecked()) === isOn)
    }
  })

  await t.test("the number of results reaches DSH's own web_search, and says how far", async () => {
    await shows(group('Search'), /web_search takes this many.*never shows more than 8/)
    for (const [typed, asked] of [
      ['3', 3],
      ['15', 8],
    ]) {
      await field('Results for each search').fill(typed)
      await save()
      await web.call('web_search', { queries: [`about ${typed}`] })
      assert.equal(tavily.calls.at(-1).body.max_results, asked)
    }
  })

  await t.test('a GitHub token is used, and is neither saved in clear text nor shown', async () => {
    const token = `ghp_${'aB3'.repeat(12)}`
    const api = await serve(t, {})
    const github = { webURL: site.url, apiURL: api.url }
    await web.update('uplink', { fetch: { github } })
    await group('Fetch').getByText('Advanced').click()
    await until(async () => (await field('github.apiURL').inputValue()) === api.url)
    await field('github.tokenEnv').fill(token)
    await save(/Nothing was saved/)
    await shows(group('Fetch'), /the name of a variable.*not the key itself/)
    await card.getByRole('button', { name: 'Discard' }).click()

    await card.getByLabel(/^GitHub token/).fill(token)
    await save()
    await web.call('web_fetch', { url: `${site.url}/owner/name/issues/1` })
    assert.equal(api.requests[0].headers.authorization, `Bearer ${token}`)
    const isExposed = async () => [
      patchFile().includes(token),
      (await ui.content()).includes(token),
    ]
    assert.deepEqual(await isExposed(), [false, false])

    // As an earlier version saved it.
    await web.update('uplink', { fetch: { github: { tokenEnv: token } } })
    await shows(card, /tokenEnv holds a key in clear text/)
    assert.equal(await field('github.tokenEnv').inputValue(), '')
    await group('Fetch').getByRole('button', { name: 'Reset to default' }).last().click()
    await save()
    assert.deepEqual(await isExposed(), [false, false])
    await group('Fetch').getByText('Advanced').click()
  })

  await t.test('the kept sites are listed, and one or all are forgotten', async (t) => {
    const folders = ['/a/', '/b/', '/c/']
    const { url, requests } = await serve(
      t,
      Object.assign({}, ...folders.map((folder) => manual(3, { folder }))),
    )
    await web.call('web_research', { question, site: folders.map((folder) => url + folder) })
    const kept = (await openCard(await openUi(t, web))).getByRole('region', {
      name: 'Site indexes',
    })
    await shows(kept, /(All 4 pages, 0\.1 MiB, last crawled [^]*){3}/)
    await kept.getByRole('button', { name: `Forget ${url}/b/` }).click()
    await shows(kept, /^(?![^]*\/b\/)[^]*\/a\//)
    requests.length = 0
    await web.call('web_research', { question, site: [`${url}/a/`, `${url}/b/`] })
    assert.deepEqual(
      ['/a/p0', '/b/p0'].map((path) => requests.some((request) => request.url === path)),
      [false, true],
    )
    await kept.getByRole('button', { name: 'Forget all' }).click()
    await shows(kept, /No site is indexed/)
  })

  await t.test('it speaks Chinese too', async (t) => {
    const chinese = await openCard(await openUi(t, web, { locale: 'zh-CN', colorScheme: 'dark' }))
    await unfold(chinese)
    await chinese.getByLabel('Tavily API 密钥', { exact: true }).waitFor()
    await shows(chinese, /0\.2\.7/)
    assert.doesNotMatch(await chinese.innerText(), /undefined|\bthe\b.*\bthe\b/)
  })

  assert.deepEqual(crashes, [])
})
