/** The card's drafts, key states, advice and focus, in both languages of the Web UI. */
import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { LOCALES, openChatPage } from '../support/chat-page.js'
import { installPlugin, startWeb } from '../support/dsh.js'
import { startEngine } from '../support/engines.js'
import { until } from '../support/index.js'
import { prose, times } from '../support/pages.js'
import { freePort, serve } from '../support/servers.js'
import { KEY, startTavily } from '../support/tavily.js'
import { openCard, shows, unfold } from '../support/ui.js'

test('the card in each language', async (t) => {
  const site = await serve(t, {
    '/': `<h1>Long</h1>${times(300, (n) => `<p>${prose(n, 4)}`)}<p>Finis.`,
  })
  const tavily = await startTavily(t)
  const deepseek = await startEngine(t, 'deepseek')
  delete process.env.DEEPSEEK_API_KEY
  const searxng = { baseURL: `127.0.0.1:${await freePort()}` }
  const settings = {
    fetch: { cdpEnabled: false, allowHosts: ['127.0.0.1'], linkStyle: 'sideways' },
    search: { baseURL: tavily.url, searxng, ...deepseek.settings },
  }
  const install = await installPlugin('web', { settings })
  const start = () => startWeb(t, install, { DEEPSEEK_API_KEY: 'sk-wrong' })
  let web = await start()

  async function open(t, locale) {
    const chat = await openChatPage(t, web, locale)
    const { page, pick } = chat
    const card = await openCard(page)
    await unfold(card)
    const press = (english, chinese, place = card) =>
      place.getByRole('button', { name: pick(english, chinese), exact: true }).click()
    const search = card.getByRole('region', { name: pick('Search', '搜索'), exact: true })
    const state = search.locator('> .uplink-findings')
    return {
      ...chat,
      card,
      press,
      search,
      state,
      field: (path) => card.locator(`#uplink-${path.replaceAll('.', '-')}`),
      async save(outcome = pick(/Saved/, /已保存/)) {
        await press('Save', '保存')
        await shows(card.locator('footer'), outcome)
      },
      /** Waits until the first engine's line has these words, and returns its level. */
      async keyState(english, chinese) {
        await shows(state, pick(english, chinese))
        return state.locator('li').first().getAttribute('data-level')
      },
    }
  }

  for (const locale of LOCALES)
    await t.test(locale, async (t) => {
      const { page, pick, card, press, search, field, save, keyState, assertForPerson } =
        await open(t, locale)
      const focused = () =>
        page.evaluate(() => document.activeElement.id || document.activeElement.textContent)

      await t.test(
        'a warning has the label of its setting, and plain fetching is said to work',
        async () => {
          await shows(
            card,
            pick(
              /“Links in pages” in Uplink's settings must be one of[^]*Plain fetching works/,
              /“网页中的链接”.*应为[^]*直接抓取可以正常使用/,
            ),
          )
          assert.match(await field('fetch.maxChars-hint').textContent(), /45,000/)
        },
      )

      await t.test('hosts may be separated by spaces, and a bad one is named', async () => {
        await field('fetch.allowHosts').fill('127.0.0.1 wiki.corp/start')
        await save(pick(/Nothing was saved/, /未保存/))
        assert.match(
          assertForPerson(await field('fetch.allowHosts-error').innerText()),
          /^"wiki\.corp\/start" /,
        )
        await field('fetch.allowHosts').fill(`127.0.0.1 ${locale}.corp`)
        await save()
        assert.equal(await field('fetch.allowHosts').inputValue(), `127.0.0.1, ${locale}.corp`)
      })

      await t.test('the focus stays after "Read on" and after an engine moves', async () => {
        const trial = card.locator('#uplink-trial')
        await card.locator('#uplink-url').fill(site.url)
        await press('Read', '读取')
        await trial.getByRole('button', { name: pick('Read on', '继续读取') }).focus()
        while (!(await trial.innerText()).includes('Finis.')) {
          const before = await trial.locator('pre').innerText()
          await page.keyboard.press('Enter')
          await until(async () => (await trial.locator('pre').innerText()) !== before)
          assert.equal(await focused(), pick('Read on', '继续读取'))
        }
        await field('engine-searxng').check()
        await field('engine-deepseek').press('Space')
        assert.equal(await focused(), 'uplink-engine-deepseek')
        await field('engine-deepseek-earlier').press('Enter')
        assert.equal(await focused(), 'uplink-engine-deepseek-earlier')
        await page.keyboard.press('Enter')
        assert.equal(await focused(), 'uplink-engine-deepseek')
      })

      await t.test(
        "advice names the place where DeepSeek's key and SearXNG's address are",
        async () => {
          await save()
          await press('Test', '测试', search)
          const results = search.locator('.uplink-test')
          await shows(
            results,
            pick(
              /DSH's Settings, under Models[^]*“SearXNG address”/,
              /“设置 → 模型”[^]*“SearXNG 地址”/,
            ),
          )
          assertForPerson(await results.innerText())
          for (const engine of ['deepseek', 'searxng']) await field(`engine-${engine}`).uncheck()
          await save()
        },
      )

      await t.test('a key is untested, works or was refused, whatever else is saved', async () => {
        await field('search.apiKey').fill(KEY)
        await save()
        assert.equal(await keyState(/has not been tested/, /尚未测试/), 'note')
        await press('Test', '测试', search)
        assert.equal(await keyState(/worked when it was last used/, /上次使用时正常/), 'ok')
        await field('search.apiKey').fill('tvly-wrong-key')
        await save()
        assert.equal(await keyState(/has not been tested/, /尚未测试/), 'note')
        await web.call('web_search', { queries: ['q'] })
        await field('search.maxResults').fill(pick('3', '4'))
        await save()
        assert.equal(await keyState(/refused the key/, /拒绝了密钥/), 'error')
      })

      await t.test(
        'a draft outlasts a reload and the row being off, and a secret is not stored',
        async () => {
          await field('fetch.signedInHosts').fill('draft.corp')
          await field('search.apiKey').fill('tvly-half-typed')
          const row = (checked) =>
            page.getByRole('switch', {
              name: pick('Enable component Uplink', '启用组件 Uplink'),
              checked,
            })
          const typed = () =>
            Promise.all(
              ['fetch.signedInHosts', 'search.apiKey'].map((path) => field(path).inputValue()),
            )
          await row(true).click()
          await card.waitFor({ state: 'detached' })
          await row(false).click()
          assert.deepEqual(await typed(), ['draft.corp', 'tvly-half-typed'])
          assert.doesNotMatch(await page.evaluate(() => JSON.stringify(sessionStorage)), /tvly-/)

          const warnings = []
          page.once('dialog', (dialog) => (warnings.push(dialog.type()), dialog.accept()))
          await page.reload()
          await openCard(page)
          assert.deepEqual([warnings, await typed()], [['beforeunload'], ['draft.corp', '']])
          await shows(
            card.locator('footer'),
            pick(/Type that again: Tavily API key/, /请重新填写：Tavily API 密钥/),
          )
        },
      )
    })

  await t.test(
    'after a restart the refused key still has no tick, and is not on the disk',
    async (t) => {
      await web.stop()
      web = Object.assign(await start(), { wasVisited: true })
      for (const locale of LOCALES)
        assert.equal(
          await (await open(t, locale)).keyState(/refused the key/, /拒绝了密钥/),
          'error',
        )
      const folder = join(install.home, 'uplink/last-use')
      for (const name of readdirSync(folder))
        assert.doesNotMatch(readFileSync(join(folder, name), 'utf8'), /tvly-|sk-/)
    },
  )
})
