/** `UPLINK_LOG`: what it shows, where it goes, and what it never holds. */
import assert from 'node:assert/strict'
import { cpSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Engine } from '../lib/engine.js'
import { startMockGateway } from '../scripts/lib/mock-gateway.js'
import { root } from '../scripts/lib/run.js'
import { collect, exec, tempFolder } from './support/index.js'
import { redirect, serve, startProxy } from './support/servers.js'
import { failure, startTavily } from './support/tavily.js'

/** An engine that logs as it does inside DSH. */
function openLogging(t, variables, settings) {
  const home = tempFolder()
  const engine = new Engine({
    home,
    logsToFile: true,
    variable: (name) => variables[name],
    key: () => undefined,
  })
  t.after(() => engine.close())
  const warnings = engine.configure(settings)
  const file = join(home, 'uplink/uplink.log')
  return {
    engine,
    home,
    warnings,
    log: () => (existsSync(file) ? readFileSync(file, 'utf8') : undefined),
  }
}

const LOCAL = { allowHosts: ['127.0.0.1'], cdpEnabled: false }

test('debug shows requests, redirects, the choice of source, cache hits, times and frames', async (t) => {
  const site = await serve(t, {
    '/old': redirect('/new'),
    '/new': '<p>Page',
    '/shut': { status: 403, body: '<p>No' },
  })
  const gateway = await startMockGateway()
  t.after(gateway.close)
  const { engine, log } = openLogging(
    t,
    { UPLINK_LOG: ' Debug ' },
    { fetch: LOCAL, jiuwen: { gatewayURL: gateway.url } },
  )
  for (const path of ['/old', '/old', '/shut'])
    await engine.run((call) => call.fetch({ url: site.url + path }))
  await collect(engine.chat({ text: 'Hello' }))
  await engine.close()
  for (const line of [
    /fetch\{url="127\.0\.0\.1:\d+\/old"\}.* request host="127\.0\.0\.1:\d+" status=302 ms=\d+/,
    /redirect to="127\.0\.0\.1:\d+\/new"/,
    /converted.* ms=\d+/,
    /cache hit what="page"/,
    /trying the browser reason="Plain HTTP got status 403/,
    /fetched page\.source="http" page\.status=200/,
    /request method="chat\.send"/,
    /event name="chat\.delta"/,
    /phase="following"/,
    /turn ended ms=\d+/,
  ]) {
    assert.match(log(), line)
  }
})

test('no key, token, cookie or message text appears, at the most verbose level', async (t) => {
  const site = await serve(t, {
    '/': {
      status: 302,
      headers: { location: '/MARKER-path?token=MARKER', 'set-cookie': 'new=MARKER' },
    },
    '/open': redirect('/page;jsessionid=MARKER?key=MARKER#MARKER'),
    '/page;jsessionid=MARKER': '<title>MARKER</title><p>MARKER',
  })
  const tavily = await startTavily(t, {
    keys: ['tvly-MARKER'],
    reply: (_, count) => (count > 1 ? failure(400, 'MARKER') : undefined),
  })
  const onTurn = ({ emit }) => {
    emit('chat.delta', { content: 'MARKER' })
    emit('chat.tool_call', {
      tool_call: { name: 'bash', tool_call_id: 'c', arguments: { command: 'MARKER' } },
    })
    emit('chat.error', { error: 'MARKER' })
  }
  const gateway = await startMockGateway({ onTurn })
  t.after(gateway.close)
  const proxy = await startProxy(t)
  const { engine, home, log } = openLogging(
    t,
    { UPLINK_LOG: 'trace', HTTP_PROXY: `http://me:MARKER@127.0.0.1:${proxy.port}` },
    {
      fetch: {
        ...LOCAL,
        signedInHosts: ['wiki.example'],
        cdpEnabled: true,
        cdpEndpoint: `${site.url}/MARKER?token=MARKER`,
      },
      search: { baseURL: tavily.url, apiKey: 'tvly-MARKER' },
      jiuwen: { gatewayURL: `${gateway.url}?key=MARKER`, authToken: 'MARKER', cookie: 'a=MARKER' },
    },
  )
  cpSync(new URL('stored/logins-1.json', import.meta.url), join(home, 'uplink/sign-in/logins.json'))
  for (const start of [
    (call) => call.fetch({ url: `http://wiki.example:${site.port}/?q=MARKER` }),
    (call) => call.fetch({ url: `${site.url}/open?key=MARKER`, find: 'MARKER' }),
    (call) => call.fetch({ url: `${site.url}/open`, waitFor: '#MARKER' }),
    (call) => call.search({ query: 'MARKER' }),
    (call) => call.search({ query: 'MARKER' }),
    (call) => call.command({ sessionId: 's', input: 'skills search MARKER' }),
  ]) {
    await engine.run(start).catch(() => {})
  }
  await assert.rejects(collect(engine.chat({ text: 'MARKER' })), { message: /reported an error/ })
  await engine.close()
  assert.equal(site.requests[0].headers.cookie, 'sid=wiki-cookie-1')
  assert.match(
    log(),
    /wiki\.example[^]*redirect[^]*not downloaded[^]*searched[^]*skills search[^]*chat\.error/,
  )
  assert.doesNotMatch(log(), /MARKER|wiki-cookie/i)
})

test('it is silent when off, keeps to its filter, and warns of a value that it cannot read', async (t) => {
  const { url } = await serve(t, { '/': '<p>Page' })
  async function logAt(UPLINK_LOG) {
    const { engine, warnings, log } = openLogging(t, { UPLINK_LOG }, { fetch: LOCAL })
    await engine.run((call) => call.fetch({ url }))
    return { warnings: warnings.length, lines: log()?.trimEnd().split('\n').length }
  }
  for (const value of [undefined, 'off', 'jiuwen=debug'])
    assert.deepEqual(await logAt(value), { warnings: 0, lines: undefined })
  for (const value of ['info', 'net=debug'])
    assert.deepEqual(await logAt(value), { warnings: 0, lines: 1 })
  assert.deepEqual(await logAt('verbose'), { warnings: 1, lines: undefined })
})

test('the command logs to standard error, and leaves its output alone', async (t) => {
  const { url } = await serve(t, { '/': '<p>Page' })
  const args = [join(root, 'lib/cli/index.js'), 'fetch', url, '--allow-host=127.0.0.1']
  const { stdout, stderr } = await exec(process.execPath, args, {
    env: { ...process.env, UPLINK_LOG: 'debug' },
  })
  assert.equal(stdout, 'Page\n')
  assert.match(stderr, /DEBUG .*request host=/)
  assert.ok(!existsSync(join(process.env.DSH_HOME, 'uplink/uplink.log')))
})
