/** A home that cannot be written, or that is shared. */
import assert from 'node:assert/strict'
import { chmodSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { startMockGateway } from '../scripts/lib/mock-gateway.js'
import { runCapped } from './support/hostile.js'
import { tempFolder, until } from './support/index.js'
import { serve } from './support/servers.js'

async function shareHome(t, options) {
  const gateway = await startMockGateway(options)
  const home = tempFolder()
  t.after(gateway.close)
  const settings = { fetch: { allowHosts: ['127.0.0.1'] }, jiuwen: { gatewayURL: gateway.url } }
  const folder = join(home, 'uplink/sessions')
  const start = ({ limit = '-c 0', signal, ...job }) =>
    runCapped(limit, { settings, ...job }, { env: { DSH_HOME: home }, signal })
  const run = async (job) => JSON.parse((await start(job)).stdout)
  const files = () =>
    Object.fromEntries(
      readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
    )
  const sent = () =>
    gateway.requests.filter(({ method }) => method === 'chat.send').map(({ params }) => params)
  return { home, folder, start, run, files, sent }
}

test('with no room to write, a turn is refused before it is sent, the map stays whole, and fetch works', async (t) => {
  const { run, files, sent } = await shareHome(t)
  const site = await serve(t, { '/': '<p>Words' })
  await run({ chat: { sessionId: 'old', text: 'one' } })
  const before = files()
  for (const sessionId of ['old', 'new']) {
    const { outcome, message } = await run({ chat: { sessionId, text: 'two' }, limit: '-f 0' })
    assert.deepEqual([outcome, /free space/.test(message)], ['JIUWEN_STORAGE', true], message)
  }
  assert.deepEqual([files(), sent().length], [before, 1])
  assert.equal((await run({ fetch: { url: site.url }, limit: '-f 0' })).chars, 5)
  assert.match((await run({ chat: { sessionId: 'old', text: 'three' } })).text, /turn 2 /)
})

test('in a read-only home, a turn is refused before it is sent, and fetch works', async (t) => {
  const { home, run, sent } = await shareHome(t)
  const site = await serve(t, { '/': '<p>Words' })
  chmodSync(dirname(home), 0o755)
  chmodSync(home, 0o555)
  const { outcome, message } = await run({ chat: { sessionId: 's', text: 'hi' }, asNobody: true })
  assert.deepEqual(
    [outcome, /Permission denied.*Check its permissions/.test(message), sent()],
    ['JIUWEN_STORAGE', true, []],
    message,
  )
  assert.equal((await run({ fetch: { url: site.url }, asNobody: true })).chars, 5)
})

test('processes that share a home keep every mapping', async (t) => {
  const { run, files } = await shareHome(t)
  const round = () =>
    Promise.all(
      ['a', 'b', 'c', 'd'].map(
        async (sessionId) =>
          /turn (\d)/.exec((await run({ chat: { sessionId, text: 'hi' } })).text)[1],
      ),
    )
  assert.deepEqual(
    [await round(), await round(), Object.keys(files()).length],
    [['1', '1', '1', '1'], ['2', '2', '2', '2'], 4],
  )
})

test('a process that is killed in its first turn has kept the mapping', async (t) => {
  const onTurn = ({ number, emit }) =>
    number === 1 ? new Promise(() => {}) : emit('chat.final', { content: 'Back' })
  const { start, run, sent } = await shareHome(t, { onTurn })
  const stop = new AbortController()
  const killed = start({ chat: { sessionId: 's', text: 'one' }, signal: stop.signal })
  await until(() => sent().length === 1)
  stop.abort()
  await killed
  assert.equal((await run({ chat: { sessionId: 's', text: 'two' } })).text, 'Back')
  assert.equal(sent().at(-1).session_id, sent()[0].session_id)
})
