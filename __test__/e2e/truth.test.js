/** What the card and the rows say, against what holds. In Chromium on the real Web UI. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { installPlugin, otherPlugin, startWeb, tarball } from '../support/dsh.js'
import { startEngine } from '../support/engines.js'
import { until } from '../support/index.js'
import { compoundFile } from '../support/packages.js'
import { prose, times } from '../support/pages.js'
import { freePort, serve } from '../support/servers.js'
import { KEY, failure, startTavily } from '../support/tavily.js'
import { openCard, openUi, shows, unfold } from '../support/ui.js'

const SLUICE = `<title>Sluice</title><link rel=next href=/more><h1>Sluice</h1><p>The sluice opens at dawn. ${prose(1, 6)}`

test('the card and the rows', async (t) => {
  const refused = `localhost:${await freePort()}`
  const site = await serve(t, {
    '/': SLUICE,
    '/long': `<h1>Long</h1>${times(300, (n) => `<p>${prose(n, 4)}`)}<p>The very end.`,
    '/away': { status: 302, headers: { location: `http://${refused}/` } },
    '/a.vsd': { body: compoundFile('Drawing', Buffer.from('shapes')) },
    '/app': '<title>App</title><div id=root></div><script src=/app.js></script>',
  })
  let tavilyReply
  const tavily = await startTavily(t, { reply: () => tavilyReply })
  const hits = [{ url: `${site.url}/`, title: 'Sluice', snippet: 'Opens' }]
  const exa = await startEngine(t, 'exa', { hits })
  delete process.env.EXA_API_KEY
  const settings = {
    fetch: { cdpEnabled: false },
    search: { baseURL: tavily.url, ...exa.settings },
  }
  const install = await installPlugin('web', { settings })
  const web = await startWeb(t, install)
  const ui = await openUi(t, web, { viewport: { width: 900, height: 600 } })
  const crashes = []
  ui.on('pageerror', (error) => crashes.push(error))
  const card = await openCard(ui)
  const field = (label) => card.getByLabel(label, { exact: true })
  const button = (name, place = card) => place.getByRole('button', { name, exact: true })
  const search = card.getByRole('region', { name: 'Search', exact: true })
  const trial = card.locator('#uplink-trial')
  async function save() {
    await button('Save').click()
    await shows(card.locator('footer'), /Saved/)
  }
  const provided = (kind, request) =>
    web.run(
      (ctx, _, [name, given]) => {
        const web = ctx.get('web')
        return web[name](given).then(JSON.stringify, (error) => error.message)
      },
      [kind, request],
    )

  await t.test('it opens with the three statuses, and the settings folded', async () => {
    await shows(card, /browser is off[^]*keyless mode[^]*No gateway answers/)
    assert.equal(await card.locator('input:visible').count(), 2)
    await unfold(card)
  })

  await t.test('Read says to save first, and a result that no longer holds goes', async () => {
    await field('Try a URL').fill(site.url)
    await button('Read').click()
    await shows(trial, new RegExp(`127.0.0.1:${site.port} is private`))
    await field('Allowed private hosts').fill(site.url)
    await button('Read').click()
    await shows(trial, /^(?![^]*is private)[^]*Save first/)
    await save()
    await shows(trial, /^(?![^]*Save first)/)
    await button('Read').click()
    await shows(trial, /opens at dawn/)
    await field('Try a URL').fill(`${site.url}/long`)
    await shows(trial, /^(?![^]*opens at dawn)/)
  })

  await t.test('a long preview gives its range, and reads on', async () => {
    await button('Read').click()
    await shows(trial, /Characters 0 to \d+ of \d+/)
    while (await button('Read on').isEnabled()) {
      const [, end] = /Characters \d+ to (\d+)/.exec(await trial.innerText())
      await button('Read on').click()
      await shows(trial, new RegExp(`Characters ${end} to`))
    }
    await shows(trial, /The very end/)
  })

  await t.test('each fault of a test has its own cause, and the status follows', async () => {
    await field('Tavily API key').fill(KEY)
    await save()
    for (const [reply, words] of [
      [failure(401, 'Unauthorized'), /refused the key/],
      [failure(432, 'Plan limit'), /credit is used up/],
      [new Promise(() => {}), /did not answer in time/],
      [undefined, /Tavily answered in/],
    ]) {
      tavilyReply = reply
      await button('Test', search).click()
      await shows(search.locator('.uplink-test'), words)
      await until(async () => (await search.locator('[data-level=ok]').count()) === (reply ? 0 : 2))
    }
  })

  await t.test('an engine is added, given its key, ordered and tested', async () => {
    await field('Exa').check()
    await field('Exa API key').fill(exa.key)
    await button('Try Exa earlier').click()
    await save()
    await button('Test', search).click()
    await shows(search.locator('.uplink-test'), /Exa answered in[^]*Tavily answered in/)
    await button('Try Tavily earlier').click()
    await save()
    await shows(search, /Tavily The key is[^]*Exa The key is EXA_API_KEY in DSH's credentials/)
  })

  await t.test('the Save bar sits at the edge, and covers nothing that has the focus', async () => {
    await field('Hosts read signed in').fill('wiki.corp')
    const bar = () => card.locator('footer').boundingBox()
    const { y, height } = await bar()
    assert.ok(Math.abs(600 - y - height) < 2, `${y} + ${height}`)
    for (let count = 0; count < 14; count++) {
      await ui.keyboard.press('Tab')
      const bottom = await ui.evaluate(() => document.activeElement.getBoundingClientRect().bottom)
      assert.ok(bottom <= (await bar()).y + 1)
    }
  })

  await t.test('a draft outlasts a visit to the list', async () => {
    await field('Tavily API key').fill('tvly-half-typed')
    await openCard(ui)
    assert.equal(await field('Tavily API key').inputValue(), 'tvly-half-typed')
    await button('Discard changes').click()
  })

  await t.test(
    'switched off, what was there before comes back, and the card says what stays',
    async () => {
      const toggle = card.locator('#uplink-providers')
      await toggle.click()
      await shows(card, /uses "deepseek-official".*web_read.*still run[^]*not served by Uplink/)
      await web.update('web', { searchProvider: 'deepseek-search-api' })
      await shows(card, /uses "deepseek-search-api"/)
      for (const words of [
        /Turn this off/,
        /uses "deepseek-search-api".*uses "http"/,
        /Turn this off/,
      ]) {
        await toggle.click()
        await shows(card, words)
      }
    },
  )

  await t.test(
    "with our row switched off, DSH's own providers answer, until it is back",
    async () => {
      const row = (checked) => ui.getByRole('switch', { name: 'Enable component Uplink', checked })
      await row(true).click()
      await card.waitFor({ state: 'detached' })
      await until(async () => /non-public/i.test(await provided('fetch', { url: site.url })))
      assert.match(await provided('search', { query: 'q' }), /DeepSeek/)
      await row(false).click()
      await until(async () => /Source: http/.test(await provided('fetch', { url: site.url })))
    },
  )

  const id = await web.session()
  async function openChat(page) {
    await page.getByText(/^(Ungrouped|未分组)$/).click()
    await page.getByRole('treeitem').filter({ hasText: 'Scripted' }).first().click()
    return (tool, words) =>
      until(
        async () =>
          words.test(await page.locator(`[data-uplink-row=${tool}]`).last().textContent()),
        words,
      )
  }

  await t.test(
    "the stock tools' rows and research's show title, source, size and notes",
    async (t) => {
      tavilyReply = failure(432, 'Plan limit')
      await web.say(id, `call web_fetch {"url":"${site.url}"}`)
      await web.say(id, 'call web_search {"queries":["sluice"]}')
      const answer = await web.say(
        id,
        'call web_research {"question":"When does the sluice open?"}',
      )
      assert.match(answer.text, /opens at dawn/)
      const page = await openUi(t, web)
      const says = await openChat(page)
      await says('web_fetch', /^FetchSluiceHTTP · \d+ characters[^]*ⓘ This goes on at a next page/)
      await says('web_search', /^SearchsluiceExa · 1 result[^]*ⓘ Exa answered in place of Tavily/)
      await says('web_research', /^ResearchWhen does.*Exa · 1 passage.*Sluice/)
      assert.equal(
        await page.locator('[data-uplink-row=web_research] a').getAttribute('href'),
        `${site.url}/`,
      )
    },
  )

  await t.test('in Chinese, each names its host, its cause and its remedy', async (t) => {
    const page = await openUi(t, web, { locale: 'zh-CN', colorScheme: 'dark' })
    await (
      await openChat(page)
    )('web_search', /ⓘ Tavily 不可用，已改由 Exa 搜索。Tavily 的额度已用完/)
    const chinese = await openCard(page)
    await shows(chinese, /pip install workswarm 和 jiuwenswarm-init/)
    async function read(url, words) {
      await chinese.getByLabel('试读网址').fill(url)
      await button('读取', chinese).click()
      await shows(chinese.locator('#uplink-trial'), words)
      assert.doesNotMatch(await chinese.innerText(), /undefined|\b(the|is|to)\b/)
    }
    await read(`${site.url}/away`, new RegExp(`${refused} 是内网地址.*允许的内网主机`))
    await read(`${site.url}/a.vsd`, /没有可读取的文档.*对应的程序/)
    await read(site.url.replace('//', '//ann:word@'), /用户名或密码/)
    await read(`${site.url}/app`, /需要运行脚本[^]*用浏览器读取/)
    await page.route('**/api/uplink/preview', (route) => route.abort())
    await read(site.url, /与 DSH 的连接已断开/)
  })

  assert.deepEqual(crashes, [])

  await t.test("after a restart of DSH, the stock tools' rows are still whole", async (t) => {
    await ui.close()
    await web.stop()
    const restarted = Object.assign(await startWeb(t, install), { wasVisited: true })
    const says = await openChat(await openUi(t, restarted, { locale: 'zh-CN' }))
    await says('web_fetch', /^抓取SluiceHTTP · \d+ 字符[^]*ⓘ 内容在下一页继续/)
    await says('web_search', /^搜索sluiceExa · 1 条结果[^]*ⓘ Tavily 不可用，已改由 Exa 搜索。/)
  })
})

test('a DSH that starts with our row switched off has working tools', async (t) => {
  const install = await installPlugin('web', { rows: [{ id: 'uplink', disabled: true }] })
  const web = await startWeb(t, install)
  await until(async () =>
    /non-public/i.test(await web.call('web_fetch', { url: 'http://127.0.0.1:9/' })),
  )
})

test('where DSH chose the search provider itself, switching off leaves it to DSH again', async (t) => {
  const unpinned = [{ id: 'web', config: { fetchProvider: 'http' } }]
  const earlier = otherPlugin('a-later-base', 'export function apply() {}', unpinned)
  const web = await startWeb(t, await installPlugin('web', { plugin: [earlier, tarball()] }))
  const card = await openCard(await openUi(t, web))
  await shows(card, /Turn this off/)
  await card.locator('#uplink-providers').click()
  await shows(card, /web_search now uses "automatic", and web_fetch uses "http"/)
  assert.ok(await web.run((ctx) => ctx.get('web').config.searchProvider.get() == null))
})
