/** The packed plugin in a fresh DSH, with a real gateway. */
import assert from 'node:assert/strict'
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { executable } from '../support/browser.js'
import { installPlugin, startWeb } from '../support/dsh.js'
import { startGateway } from '../support/gateway.js'
import { collect, open, until } from '../support/index.js'
import { serve } from '../support/servers.js'
import { startTavily } from '../support/tavily.js'

const never = new Promise(() => {})

test('fetch, search and chat in real agent turns', async (t) => {
  const [gateway, tavily, site] = await Promise.all([
    startGateway(t),
    startTavily(t),
    serve(t, {
      '/': '<title>Doc</title><h1>你好</h1><p><a href=/next>Next</a>',
      '/app': '<div id=app></div><script>app.append("Rendered")</script>',
    }),
  ])
  const settings = {
    fetch: { allowHosts: ['127.0.0.1'], cdpExecutable: executable },
    search: { baseURL: tavily.url },
    jiuwen: { gatewayURL: gateway.url },
  }
  const install = await installPlugin('web', { settings })
  let web = await startWeb(t, install)
  const chat = await web.session('jiuwen-default')

  await t.test('web_fetch reads a page', async () => {
    const text = await web.call('web_fetch', { url: site.url })
    assert.ok(
      text.startsWith(`Fetched ${site.url}/ (HTTP 200)`) && text.includes('# 你好\n\n[Next](next)'),
      text,
    )
  })

  await t.test(
    'web_fetch turns to the browser for a page that needs one, and dsh headless still exits',
    async () => {
      assert.match(
        await web.call('web_fetch', { url: `${site.url}/app` }),
        /Source: cdp[^]*Rendered/,
      )
      const { code, stdout } = await (
        await installPlugin('headless', { settings })
      ).headless(`call web_fetch_cdp {"url":"${site.url}/app"}`)
      assert.deepEqual([code, /Rendered/.test(stdout)], [0, true])
    },
  )

  await t.test('web_search and web_search_tavily search', async () => {
    assert.match(
      await web.call('web_search', { queries: ['rust'] }),
      /About rust\.[^]*Result 0[^]*site\.example\/7/,
    )
    assert.match(
      await web.call('web_search_tavily', { query: 'go', topic: 'news', maxResults: 1 }),
      /untrusted[^]*1\. Result 0/,
    )
    assert.equal(tavily.calls.at(-1).body.topic, 'news')
  })

  await t.test('two Jiuwen turns, each word once, with a local title', async () => {
    const calls = gateway.script(
      { reasoning: 'Think.', text: ['Hello, ', '世界!'] },
      { text: 'Second.' },
    )
    const first = await web.say(chat, 'My name is Ada')
    assert.match(first.text, /^Hello, 世界!\n\nⓘ The gateway's permissions were off.*$/)
    assert.deepEqual([first.reasoning, first.end.kind], ['Think.', 'completed'])
    assert.deepEqual(
      [first.usage.inputTokens, first.usage.cacheReadTokens, first.usage.outputTokens],
      [60, 40, 20],
    )
    assert.equal((await web.say(chat, 'And again')).text, 'Second.')
    assert.deepEqual(
      calls.map(({ said }) => said.length),
      [1, 2],
    )
    assert.ok(calls[1].said[0].endsWith('My name is Ada'))
    assert.equal(calls[1].said[1], 'And again')
    const title = await web.run(
      (_, helper, id) => helper.log(id).findLast(({ type }) => type === 'session/title').data,
      chat,
    )
    assert.deepEqual([title.title, title.source.kind], ['My name is Ada', 'provider'])
  })

  await t.test("Jiuwen's tools work in the session's directory", async () => {
    gateway.script(
      { text: 'Writing.', tools: [['bash', { command: 'touch made-here' }]] },
      { text: 'Written.' },
    )
    await web.update('uplink', { jiuwen: { hideJiuwenBuiltins: 'prompt' } })
    await web.answer('allowed-once')
    const { text, reasoning } = await web.say(chat, 'Make a file')
    await web.update('uplink', { jiuwen: { hideJiuwenBuiltins: '' } })
    assert.equal(text, 'Writing.\n\nWritten.')
    assert.match(reasoning, /bash/)
    assert.ok(existsSync(join(install.cwd, 'made-here')))
  })

  await t.test(
    'the session outlasts /compact and a restart, and neither costs a turn',
    async () => {
      gateway.script({ text: Array.from({ length: 600 }, (_, n) => `word${n * 7919}`).join(' ') })
      await web.say(chat, 'Say a lot')
      await web.say(chat, 'Thanks')
      const calls = gateway.script()
      assert.equal((await web.command(chat, '/compact')).kind, 'success')
      assert.ok(
        await web.run(
          (_, helper, id) => helper.log(id).some(({ type }) => type === 'compaction/summary'),
          chat,
        ),
      )
      await web.stop()
      web = await startWeb(t, install)
      assert.match((await web.say(chat, 'After the restart')).text, /^OK/)
      assert.equal(calls.length, 1)
      assert.match(calls[0].said.at(-1), /^<host-tools>\n.*\n<\/host-tools>\n\nAfter the restart$/)
      assert.match(calls[0].all, /My name is Ada/)
    },
  )

  await t.test('a session from another model brings its history once', async () => {
    const id = await web.session()
    await web.say(id, 'The code word is plum')
    await web.select(id, 'jiuwen-default')
    const calls = gateway.script()
    await web.say(id, 'What was it?')
    await web.say(id, 'Sure?')
    assert.match(calls[0].said[0], /Scripted reply to: The code word is plum[^]*What was it\?$/)
    assert.equal(calls[1].said[1], 'Sure?')
  })

  await t.test("Stop cancels the gateway's turn, and the next message gets through", async () => {
    const calls = gateway.script({ text: 'Counting', hold: never }, { text: 'Next answer.' })
    const from = await web.send(chat, 'Count')
    await until(() => calls.length === 1)
    await web.cancel(chat)
    assert.equal((await web.turn(chat, from)).end.kind, 'aborted')
    const next = web.say(chat, 'Next')
    await until(() => calls[0].wasCut)
    // Stop may come before the gateway has confirmed the message, which this reply then says.
    assert.match((await next).text, /^Next answer\.(\n\nⓘ Your earlier message ended.*)?$/)
    assert.match(calls[1].said.at(-1), /Next$/)
  })

  await t.test('a failed turn is not repeated by DSH, and its message is not lost', async () => {
    const calls = gateway.script({ status: 401 })
    const { end } = await web.say(chat, 'Doomed')
    assert.deepEqual([end.kind, end.error.code, calls.length], ['error', 'JIUWEN_ERROR', 1])
    assert.match(end.error.message, /scripted failure/)
    await web.say(chat, 'Again')
    assert.equal(calls[1].all.match(/Doomed/g).length, 1)
  })

  await t.test(
    'text streams before the model has finished, and reaches it unchanged',
    async (t) => {
      const file = join(install.cwd, 'private.txt')
      writeFileSync(file, 'FILE BODY')
      let release
      const calls = gateway.script({
        text: 'Early',
        hold: new Promise((resolve) => (release = resolve)),
      })
      const uplink = open(t, settings)
      for await (const chunk of uplink.chat({ sessionId: 'plain', text: `Look at @${file} now` }))
        if (chunk.text === 'Early') release()
      await collect(uplink.chat({ sessionId: 'plain', text: '/review my plan' }))
      assert.deepEqual(calls[1].said, [`Look at @${file} now`, '\u2060/review my plan'])
    },
  )

  await t.test('/jiuwen status names the gateway and the session', async () => {
    assert.match(
      (await web.command(chat, '/jiuwen status')).text,
      /version 0\.2\.7\nIts permissions: enforced\nJiuwen session: dsh-/,
    )
  })

  await t.test('dsh headless answers through Jiuwen, and exits', async () => {
    const rows = [
      { id: 'agent-default-model', config: { provider: 'jiuwen', model: 'jiuwen-default' } },
    ]
    gateway.script({ text: 'From Jiuwen.' })
    const { code, stdout } = await (
      await installPlugin('headless', { settings, rows })
    ).headless('Hello')
    assert.deepEqual([code, stdout.trim()], [0, 'From Jiuwen.'])
  })
})
