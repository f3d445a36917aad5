/** The browser's tool, over `dsh-uplink mcp`. */
import assert from 'node:assert/strict'
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { executable } from '../support/browser.js'
import { tempFolder, until } from '../support/index.js'
import { connect, LOCAL, REVISIONS, startBare, withBrowser } from '../support/mcp.js'
import { readPng } from '../support/pictures.js'
import { processesWith } from '../support/processes.js'
import { serve } from '../support/servers.js'
import { SESSION, startMembersSite } from '../support/sign-in.js'

const BROWSER = withBrowser(executable)

test('the browser reads a page and takes its picture, within the guard', async (t) => {
  const hidden = await serve(t, {})
  const site = await serve(t, {
    '/': `<p id=p></p><script>p.append('Made by ' + 'a script')</script><img src="${hidden.url}/a.png">`,
  })
  const flags = ['--allow-host', `127.0.0.1:${site.port}`]
  const { text, call, refusal } = await connect(t, flags, { env: BROWSER })
  assert.match(await text('web_fetch_cdp', { url: site.url }), /--allow-host[^]*Made by a script/)
  const { content } = await call('web_fetch_cdp', { url: site.url, mode: 'image' })
  assert.ok(readPng(content[1]).width > 600)
  assert.match(await refusal('web_fetch_cdp', { url: hidden.url }), /--allow-host/)
  assert.equal(hidden.requests.length, 0)
})

/** A site at which the person is signed in, and a call that would press a button there. */
async function signedInWorld(t, options) {
  const site = await startMembersSite(t, {
    '/order': '<h1>Order</h1><form action=/bought><button>Buy</button></form>',
    '/bought': '<h1>Thank you</h1>',
  })
  const DSH_HOME = tempFolder()
  const folder = join(DSH_HOME, 'uplink/sign-in')
  const cookie = { name: 'sid', value: SESSION, domain: '127.0.0.1', path: '/', expires: -1 }
  const cookies = [{ ...cookie, httpOnly: true, secure: false }]
  const logins = [{ id: crypto.randomUUID(), host: site.host, cookies, storage: {} }]
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'logins.json'), JSON.stringify({ version: 1, logins }))
  const flags = [...LOCAL, '--signed-in', site.host]
  return {
    ...(await connect(t, flags, { ...options, env: { ...BROWSER, DSH_HOME } })),
    buy: ['web_fetch_cdp', { url: `${site.url}/order`, actions: [{ click: 'Buy' }], fresh: true }],
    purchases: () => site.requests.filter(({ url }) => url.startsWith('/bought')).length,
  }
}

for (const [revision, mode] of Object.entries(REVISIONS))
  test(`${revision}: a step on a signed-in site is taken only if the person allows it`, async (t) => {
    const allowed = { action: 'accept', content: { allow: true } }
    const answers = [
      { action: 'decline' },
      { action: 'accept', content: { allow: false } },
      allowed,
      { action: 'cancel' },
    ]
    const questions = []
    const elicit = ({ params }) => answers[questions.push(params.message) - 1]
    const { call, buy, purchases } = await signedInWorld(t, { mode, elicit })
    for (const answer of answers) {
      const before = purchases()
      const { text } = (await call(...buy)).content[0]
      assert.match(text, answer === allowed ? /Thank you/ : /^No step was taken/)
      assert.equal(purchases() - before, answer === allowed ? 1 : 0)
    }
    assert.equal(questions.length, answers.length)
    assert.match(questions[0], /as you[^]*Click “Buy”/)
  })

test('a client that cannot ask approves nothing', async (t) => {
  const { refusal, buy, purchases } = await signedInWorld(t)
  assert.match(await refusal(...buy), /^No step was taken.*--signed-in HOST --actions/)
  assert.equal(purchases(), 0)
})

test('cancelling a call withdraws its question', async (t) => {
  let question
  const elicit = (_, context) => new Promise(() => (question = context.mcpReq.signal))
  const { call, buy, purchases } = await signedInWorld(t, { elicit })
  const controller = new AbortController()
  const result = call(...buy, { signal: controller.signal })
  await until(() => question)
  controller.abort()
  await assert.rejects(result)
  await until(() => question.aborted)
  assert.equal(purchases(), 0)
})

for (const ending of ['the end of the input', 'SIGINT', 'SIGTERM'])
  test(`${ending} ends the process and its busy browser`, async (t) => {
    const site = await serve(t, { '/': '<script src=/held></script>', '/held': () => {} })
    const TMPDIR = tempFolder()
    const browsers = () => processesWith(`${TMPDIR}/dsh-uplink-browser-`)
    const { child, send, closed } = await startBare(t, LOCAL, { ...BROWSER, TMPDIR })
    send(1, 'tools/call', { name: 'web_fetch_cdp', arguments: { url: site.url } })
    await until(() => site.requests.some(({ url }) => url === '/held'))
    assert.notDeepEqual(browsers(), [])
    if (ending.startsWith('SIG')) child.kill(ending)
    else child.stdin.end()
    assert.deepEqual(await closed, [0, null])
    const hasProfile = () => readdirSync(TMPDIR).some((name) => name.startsWith('dsh-uplink'))
    await until(() => browsers().length === 0 && !hasProfile())
  })
