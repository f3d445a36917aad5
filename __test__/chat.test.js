import assert from 'node:assert/strict'
import { once } from 'node:events'
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { Engine } from '../lib/engine.js'
import { setUp } from './support/chat.js'
import { collect, open, setEnv, tempFolder, until, withTimeScale } from './support/index.js'
import { freePort } from './support/servers.js'

const hang = async ({ emit, signal }) => {
  emit('chat.delta', { content: 'So far' })
  await once(signal, 'abort')
}

test("a turn is one chat.send, and streams DSH's chunks", async (t) => {
  const onTurn = ({ emit, socket }) => {
    for (const noise of [
      'null',
      'not json',
      '[]',
      '{"type":"event"}',
      '{"type":"event","event":"chat.delta","payload":null}',
    ])
      socket.send(noise)
    emit('chat.delta', { content: 'Not ours', request_id: 'other' })
    emit('chat.reasoning', { content: 'Hm.' })
    emit('chat.delta', { content: '你好 \ud83d' })
    emit('chat.usage_metadata', {
      metadata: { usage_metadata: { input_tokens: 9, output_tokens: 2 } },
    })
  }
  const { say, sent } = await setUp(t, { onTurn })
  assert.deepEqual((await say('  hi \ud83d')).chunks, [
    { type: 'block-start', index: 0, blockType: 'reasoning' },
    { type: 'reasoning-delta', index: 0, text: 'Hm.' },
    { type: 'block-end', index: 0, block: { type: 'reasoning', text: 'Hm.' } },
    { type: 'block-start', index: 1, blockType: 'text' },
    { type: 'text-delta', index: 1, text: '你好 \ufffd' },
    { type: 'usage', usage: { inputTokens: 9, outputTokens: 2 } },
    { type: 'block-end', index: 1, block: { type: 'text', text: '你好 \ufffd' } },
    { type: 'finish', reason: { kind: 'stop' } },
  ])
  assert.deepEqual(
    sent().map(({ content }) => content),
    ['  hi \ufffd'],
  )
})

test('a session is the same after a restart, and others are apart', async (t) => {
  const { say, settings, sessionId, uplink } = await setUp(t)
  await say('one')
  await uplink.close()
  const again = open(t, settings)
  assert.match((await collect(again.chat({ sessionId, text: 'two' }))).text, /turn 2 .*: two$/)
  assert.match(
    (await collect(again.chat({ sessionId: '../另一个', text: 'three' }))).text,
    /turn 1 /,
  )
})

test('the handshake carries the origin, the user and the credentials', async (t) => {
  const { gateway, settings } = await setUp(
    t,
    {},
    { userId: '张 三&x', authToken: 'tok', cookie: 'a=b', xToken: 'xt' },
  )
  const handshake = once(gateway.server, 'connection')
  await collect(
    open(t, {
      jiuwen: {
        ...settings.jiuwen,
        gatewayURL: gateway.url.replace('ws://', '').replace('/ws', '/'),
      },
    }).chat({ text: 'hi' }),
  )
  const [, { url, headers }] = await handshake
  assert.deepEqual(Object.fromEntries(new URL(url, 'ws://x').searchParams), {
    user_id: '张 三&x',
    access_token: 'tok',
  })
  assert.deepEqual(
    [headers.origin, headers.authorization, headers.cookie, headers['x-token']],
    ['http://127.0.0.1', 'Bearer tok', 'a=b', 'xt'],
  )
})

test('the model and the settings choose the mode and the directory', async (t) => {
  const models = [
    'jiuwen-swarm',
    { id: 'coder', chatMode: 'agent.code.normal', modelName: 'ECHO' },
    'plain',
  ]
  const { say, sent } = await setUp(
    t,
    {},
    { models, defaultModel: 'plain', workMode: 'agent.plan', projectDir: '/proj' },
  )
  for (const model of [undefined, 'coder', 'jiuwen-swarm', 'jiuwen-model:echo'])
    await say('hi', { model })
  assert.deepEqual(
    sent().map((params) => [params.mode, params.model_name, params.project_dir]),
    [
      ['agent.plan', undefined, '/proj'],
      ['agent.code.normal', 'echo', '/proj'],
      ['team.work.normal', undefined, '/proj'],
      ['agent.plan', 'echo', '/proj'],
    ],
  )
  await assert.rejects(say('hi', { model: 'nope' }), {
    code: 'JIUWEN_UNKNOWN_MODEL',
    message: /plain, jiuwen-swarm, coder/,
  })
})

for (const how of ['abort', 'break', 'close']) {
  test(`${how} cancels the gateway's turn, and closes the socket`, async (t) => {
    const { uplink, sessionId, sent, gateway } = await setUp(t, { onTurn: hang })
    const controller = new AbortController()
    const read = async () => {
      for await (const chunk of uplink.chat(
        { sessionId, text: 'go' },
        { signal: controller.signal },
      )) {
        if (chunk.type !== 'text-delta') continue
        if (how === 'break') break
        await (how === 'abort' ? controller.abort() : uplink.close())
      }
    }
    await (how === 'break' ? read() : assert.rejects(read(), { code: 'JIUWEN_ABORTED' }))
    await until(() => gateway.server.clients.size === 0)
    assert.deepEqual(sent('chat.interrupt'), [
      { session_id: sent()[0].session_id, intent: 'cancel', mode: 'agent' },
    ])
  })
}

test('a turn aborted beforehand sends nothing', async (t) => {
  const { uplink, sent, say } = await setUp(t)
  await assert.rejects(collect(uplink.chat({ text: 'never' }, { signal: AbortSignal.abort() })), {
    code: 'JIUWEN_ABORTED',
  })
  await say('later')
  assert.deepEqual(
    sent().map(({ content }) => content),
    ['later'],
  )
})

test('a message that the gateway kills after a cancel is sent again', async (t) => {
  const onTurn = (turn) =>
    [hang, () => new Promise(() => {}), ({ emit }) => emit('chat.final', { content: 'Heard' })][
      turn.number - 1
    ](turn)
  const { uplink, sessionId, say, sent } = await setUp(t, { onTurn })
  for await (const _ of uplink.chat({ sessionId, text: 'one' })) break
  assert.equal((await say('two')).text, 'Heard')
  assert.deepEqual(
    sent().map(({ content }) => content),
    ['one', 'two', 'two'],
  )
})

test('silence ends the turn, but a running tool is not silence', async (t) => {
  const silent = await setUp(t, { onTurn: hang }, { requestTimeoutMs: 200 })
  await assert.rejects(silent.say('go'), { code: 'JIUWEN_TIMEOUT', message: /requestTimeoutMs/ })
  assert.equal(silent.sent('chat.interrupt').length, 1)
  await withTimeScale(t, async (scale) => {
    const onTurn = async ({ emit }) => {
      emit('chat.tool_call', { tool_call: { name: 'bash', tool_call_id: 'c' } })
      await sleep(1500 * scale)
      emit('chat.final', { content: 'Done' })
    }
    const { say } = await setUp(t, { onTurn }, { requestTimeoutMs: 700 * scale })
    assert.equal((await say('go')).text, 'Done')
  })
})

test('each failure has its own code, and no token in its message', async (t) => {
  const down = open(t, {
    jiuwen: {
      gatewayURL: `ws://127.0.0.1:${await freePort()}/ws?token=hunter2`,
      authToken: 'hunter2',
    },
  })
  await assert.rejects(collect(down.chat({ text: 'hi' })), {
    code: 'JIUWEN_UNREACHABLE',
    message: /^(?!.*hunter2).*refused.*jiuwenswarm-app/,
  })
  await assert.rejects((await setUp(t, { verifyClient: () => false })).say('hi'), {
    code: 'JIUWEN_UNAUTHORIZED',
    message: /authToken/,
  })
  await assert.rejects(
    (await setUp(t, { onTurn: ({ emit }) => emit('chat.error', { error: '模型失败' }) })).say('hi'),
    { code: 'JIUWEN_ERROR', message: /模型失败$/ },
  )
  const { say, sent } = await setUp(t)
  await assert.rejects(say('字'.repeat(1_100_000)), { code: 'JIUWEN_TOO_LARGE', message: /3 MiB/ })
  await assert.rejects(say(' '), { code: 'JIUWEN_INVALID_ARGUMENT' })
  assert.deepEqual(sent(), [])
})

test('a damaged session file is set aside, and a newer one is left alone', async (t) => {
  setEnv(t, { DSH_HOME: tempFolder() })
  const folder = join(process.env.DSH_HOME, 'uplink', 'sessions')
  const { say } = await setUp(t)
  await say('one')
  const file = join(folder, readdirSync(folder)[0])
  writeFileSync(file, '{"version":2}')
  await assert.rejects(say('two'), { code: 'JIUWEN_STORAGE', message: /newer dsh-uplink/ })
  assert.equal(readFileSync(file, 'utf8'), '{"version":2}')
  writeFileSync(file, '{"vers')
  assert.match((await say('three')).reasoning, /damaged/)
  assert.equal(
    readFileSync(
      join(
        folder,
        readdirSync(folder).find((name) => name.includes('damaged')),
      ),
      'utf8',
    ),
    '{"vers',
  )
})

test('a session file of format 1 opens', async (t) => {
  setEnv(t, { DSH_HOME: tempFolder() })
  const folder = join(process.env.DSH_HOME, 'uplink', 'sessions')
  mkdirSync(folder, { recursive: true })
  const stored = {
    version: 1,
    dshSession: 'kept',
    jiuwenSession: 'dsh-old',
    team: false,
    delivered: 'm1',
    cancelledAt: 1,
  }
  writeFileSync(join(folder, 'c44288ec-bd17-5a88-a3f4-d92e5963b639.json'), JSON.stringify(stored))
  const { gateway, say } = await setUp(t)
  gateway.sessions.set('dsh-old', { turns: 6 })
  assert.match((await say('hi', { sessionId: 'kept' })).text, /turn 7 /)
})

test('a credential that cannot be a header is an error, not a handshake without it', async (t) => {
  const { settings } = await setUp(t)
  const credential = async (name) => (name === 'JIUWEN_COOKIE' ? 'id=1\nmore=2' : undefined)
  const engine = new Engine({ home: tempFolder(), variable() {}, key() {}, credential })
  t.after(() => engine.close())
  engine.configure(settings)
  await assert.rejects(engine.chat({ text: 'Hello' }).next(), {
    code: 'JIUWEN_UNAUTHORIZED',
    message: /header cookie has a line break/,
  })
})
