/** The rows of the web tools and the question about a private host, in both languages of the Web UI. */
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { addWorkspace, LOCALES, openChatPage } from '../support/chat-page.js'
import { installPlugin, startWeb } from '../support/dsh.js'
import { startEngine } from '../support/engines.js'
import { until } from '../support/index.js'
import { prose, times } from '../support/pages.js'
import { png } from '../support/pictures.js'
import { freePort, redirect, serve } from '../support/servers.js'
import { failure, startTavily } from '../support/tavily.js'
import { shows } from '../support/ui.js'

const PAGES = {
  '/': `<title>Sluice</title><h1>Sluice</h1><p>The sluice opens at dawn. ${prose(1, 6)}`,
  '/long': `<title>Long</title><h1>Long</h1>${times(300, (n) => `<p>${prose(n, 4)}`)}<p>A quokka sleeps here.`,
  '/a.png': { headers: { 'content-type': 'image/png' }, body: png(60, 40) },
}

test('rows, and the question about a private host', async (t) => {
  const site = await serve(t, PAGES)
  const closed = `127.0.0.1:${await freePort()}`
  const tavily = await startTavily(t, { reply: () => failure(432, 'Plan limit') })
  const hits = [{ url: `${site.url}/`, title: 'Sluice', snippet: 'Opens' }]
  const exa = await startEngine(t, 'exa', { hits })
  const settings = {
    fetch: { cdpEnabled: false, allowHosts: `127.0.0.1:${site.port} ${closed}` },
    search: { baseURL: tavily.url, engines: ['tavily', 'exa'], ...exa.settings },
  }
  const install = await installPlugin('web', { settings })
  let web = await startWeb(t, install, { EXA_API_KEY: exa.key })
  await web.run((_, { state }) => void (state.showsQuestions = true))
  await web.session('seeing')
  await addWorkspace(web, install.cwd)

  await t.test('with no page open, a private host is refused', async (t) => {
    const own = await serve(t, PAGES)
    const { text } = await web.say(
      await web.session('seeing'),
      `call web_fetch {"url":"${own.url}"}`,
    )
    assert.match(text, /Refused to fetch.*allowHosts/)
    assert.equal(own.requests.length, 0)
  })

  for (const locale of LOCALES)
    await t.test(locale, async (t) => {
      const { page, pick, button, idle, type, newChat, unfoldTurns, assertForPerson } =
        await openChatPage(t, web, locale)
      const rows = page.locator('[data-uplink-row]')
      /** Has the model make a call, and returns its row. `meanwhile` may answer a dialog. */
      async function call(tool, input, meanwhile) {
        await idle()
        const row = rows.nth(await rows.count())
        await type(`call ${tool} ${JSON.stringify(input)}`)
        await meanwhile?.()
        await row.and(page.locator('[aria-busy=false]')).waitFor({ state: 'attached' })
        await idle()
        await until(async () => (await unfoldTurns(), row.isVisible()), 'the row')
        return row
      }
      const open = (row) => row.locator('summary svg').click()
      await page.getByRole('button', { name: /Script with vision/ }).waitFor()

      await t.test('a failure has its cause and its remedy in view, whole', async () => {
        for (const tool of ['web_read', 'web_fetch']) {
          const row = await call(tool, { url: closed })
          await shows(
            row,
            pick(
              /Failed[^]*refused the connection\. Check the port/,
              /失败[^]*拒绝了连接。请检查端口/,
            ),
          )
          assertForPerson(await row.textContent())
          assert.ok(
            await row
              .locator('[data-level=error]')
              .evaluate((line) => line.scrollWidth <= line.clientWidth),
          )
        }
        const spent = await call('web_search_tavily', { query: 'sluice' })
        await shows(
          spent,
          pick(/Tavily credit is used up\. Top it up/, /Tavily 的额度已用完。请充值/),
        )
        await open(spent)
        await shows(spent, /HTTP 432: Plan limit/)
        assertForPerson(await spent.innerText())
        await shows(
          await call('read_document', { path: 'none.pdf' }),
          pick(/There is no file/, /none\.pdf 不存在/),
        )
        await shows(
          await call('web_read', { url: site.url, limit: 3 }),
          pick(/model gave a wrong/, /模型给出的参数有误/),
        )
      })

      await t.test('a 404 does not look like a success', async () => {
        const row = await call('web_fetch', { url: `${site.url}/none` })
        await shows(
          row,
          pick(
            /Status 404[^]*no such page.*Check the address/,
            /状态码 404[^]*网页不存在.*请检查网址/,
          ),
        )
        assert.doesNotMatch(await row.innerText(), /characters|字符/)
      })

      await t.test('an image says that it is one, and shows when opened', async () => {
        const row = await call('web_read', { url: `${site.url}/a.png`, mode: 'image' })
        await shows(row, pick(/HTTP · Image/, /HTTP · 图片/))
        await open(row)
        await until(() => row.locator('img').evaluate(({ naturalWidth }) => naturalWidth === 60))
      })

      await t.test('a row says what was asked and what came', async () => {
        const url = `${site.url}/long`
        const window = await call('web_read', { url, offset: 1000, maxChars: 2000 })
        await shows(
          window,
          pick(/characters [\d,]+–[\d,]{5} of [\d,]{6,}/, /第 [\d,]+–[\d,]{5} 字符，共 [\d,]{6,}/),
        )
        await open(window)
        assert.doesNotMatch(
          await window.innerText(),
          /characters remain|offset|untrusted|web-content/,
        )
        await shows(
          await call('web_read', { url, find: 'quokka' }),
          pick(/“quokka”\s+HTTP · 1 passage\b/, /“quokka”\s+HTTP · 1 个段落/),
        )
        await shows(
          await call('web_read', { url, find: 'xylophone' }),
          pick(/“xylophone”\s+HTTP · nothing found/, /“xylophone”\s+HTTP · 未找到/),
        )
        await shows(
          await call('web_research', { question: 'xylophone', urls: [url, site.url] }),
          pick(/nothing found \(pages searched: 2\)/, /未找到（查找了 2 个网页）/),
        )
        await shows(
          await call('web_search', { queries: ['sluice'] }),
          pick(/Exa answered in place/, /已改由 Exa 搜索/),
        )
      })

      /** Answers the question about a host. */
      const answer = (port, english, chinese) => async () => {
        const question = page.getByText(
          pick(`Allow access to localhost:${port}?`, `是否允许访问 localhost:${port}？`),
        )
        assertForPerson(await question.innerText())
        await page.getByText(pick(english, chinese), { exact: true }).click()
        await button(/^Submit/, /^提交/).click()
      }
      const isRead = /Sluice\s+HTTP · /
      const isRefused = pick(/is private.*“Allowed private hosts”/, /是内网地址.*“允许的内网主机”/)

      await t.test(
        'a private host is allowed for one session, under any of its names',
        async (t) => {
          await newChat('seeing')
          const other = await serve(t, PAGES)
          const own = await serve(t, { ...PAGES, '/away': redirect(other.url) })
          await shows(
            await call(
              'web_fetch',
              { url: own.url },
              answer(own.port, 'Allow for this session', '本会话内允许'),
            ),
            isRead,
          )
          await shows(await call('web_read', { url: `localhost:${own.port}` }), isRead)
          // No question is asked about the target of a redirect.
          await shows(await call('web_read', { url: `${own.url}/away` }), isRefused)
          assert.equal(other.requests.length, 0)

          await newChat('seeing')
          own.requests.length = 0
          await shows(
            await call('web_fetch', { url: own.url }, answer(own.port, 'Refuse', '拒绝')),
            isRefused,
          )
          assert.equal(own.requests.length, 0)
        },
      )

      await t.test(
        '"always" adds the host to the settings, and keeps those that are there',
        async (t) => {
          const own = await serve(t, PAGES)
          await shows(
            await call(
              'web_research',
              { question: 'When does the sluice open?', site: own.url },
              answer(own.port, 'Always allow', '始终允许'),
            ),
            pick(/1 passage/, /1 个段落/),
          )
          assert.match(
            readFileSync(join(install.folder, 'cordis.patch.yml'), 'utf8'),
            new RegExp(`${closed}[^]*localhost:${own.port}`),
          )
          await newChat('seeing')
          for (const url of [own.url, site.url])
            await shows(await call('web_fetch', { url }), isRead)
        },
      )
    })

  await t.test(
    'after a restart, the rows of failures and of the stock tools are the same',
    async (t) => {
      const id = await web.session()
      await web.say(id, `call web_fetch {"url":"${closed}"}`)
      await web.say(id, 'call web_search {"queries":["sluice"]}')
      await web.stop()
      web = Object.assign(await startWeb(t, install), { wasVisited: true })
      for (const locale of LOCALES) {
        const { page, pick } = await openChatPage(t, web, locale)
        await page.getByText(pick('Ungrouped', '未分组'), { exact: true }).click()
        await page
          .getByRole('treeitem')
          .filter({ hasText: 'Scripted' })
          .nth((await page.getByRole('treeitem').filter({ hasText: 'Scripted' }).count()) - 2)
          .click()
        const text = async () =>
          (await page.locator('[data-uplink-row]').allTextContents()).join('\n')
        const expected = pick(
          /refused the connection[^]*Exa · 1 result[^]*Exa answered in place of Tavily/,
          /拒绝了连接[^]*Exa · 1 条结果[^]*已改由 Exa 搜索/,
        )
        await until(async () => expected.test(await text()), String(expected), 20_000)
      }
    },
  )
})
