/** Faults that the real gateway cannot be made to produce on cue. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { setUp } from './support/chat.js'
import { collect, open } from './support/index.js'
import { startRelay } from './support/servers.js'

const speakAround = (fault) => async (turn) => {
  turn.emit('chat.delta', { content: 'One ' })
  await sleep(50)
  await fault(turn)
  turn.emit('chat.delta', { content: 'two' })
  turn.emit('chat.final', { content: 'One two', final_mode: 'patch_segment' })
}

for (const [when, ms] of [
  ['ends in the gap', 0],
  ['is still running', 500],
]) {
  test(`a dropped turn that ${when} is recovered, and not run again`, async (t) => {
    const { say, sent } = await setUp(t, {
      onTurn: speakAround(({ socket }) => (socket.terminate(), ms && sleep(ms))),
    })
    const { text, reasoning } = await say('go')
    assert.deepEqual([text, sent().length], ['One two', 1])
    assert.match(reasoning, /recovered/)
  })
}

test('a half-open socket is noticed, and the turn recovered', async (t) => {
  const { gateway } = await setUp(t, { onTurn: speakAround(() => relay.stall()) })
  const relay = await startRelay(t, new URL(gateway.url).port)
  assert.equal(
    (
      await collect(
        open(t, { jiuwen: { gatewayURL: `127.0.0.1:${relay.port}` } }).chat({ text: 'go' }),
      )
    ).text,
    'One two',
  )
})

test('a message that never reached the gateway is sent again', async (t) => {
  const { gateway, say, sent } = await setUp(t)
  // The first socket is lost at its first request, and the second at the message.
  const fatal = ['', 'chat.send']
  gateway.server.on('connection', (socket) => {
    const method = fatal.shift()
    const [answer] = socket.listeners('message')
    socket
      .removeAllListeners('message')
      .on('message', (data) =>
        method !== undefined && String(data).includes(method) ? socket.terminate() : answer(data),
      )
  })
  assert.match((await say('go')).text, /turn 1 .* go$/)
  assert.equal(sent().length, 1)
})

test('without recovery, or with the gateway gone, the text so far comes before the error', async (t) => {
  for (const [jiuwen, isGone] of [
    [{ recoverOnDrop: false }, false],
    [{ recoverWindowMs: 500 }, true],
  ]) {
    const { uplink, gateway } = await setUp(
      t,
      { onTurn: speakAround(({ socket }) => (isGone ? gateway.close() : socket.terminate())) },
      jiuwen,
    )
    let text = ''
    const read = async () => {
      for await (const chunk of uplink.chat({ text: 'go' })) text += chunk.text ?? ''
    }
    await assert.rejects(read(), { code: 'JIUWEN_DISCONNECTED' })
    assert.equal(text, 'One ')
  }
})

test('with no UI a prompt is refused, and the silence after the answer is no timeout', async (t) => {
  const onTurn = async ({ params, emit }) => {
    if (!params.answers)
      return emit('chat.ask_user_question', {
        request_id: 'call',
        source: 'permission_interrupt',
        questions: [{ question: 'bash', card_id: 'card' }],
      })
    await sleep(1200)
    emit('chat.final', { content: 'Not done.' })
  }
  const { say, sent } = await setUp(t, { onTurn }, { requestTimeoutMs: 600, noUiAnswer: 'Away' })
  assert.equal((await say('go')).text, 'Not done.')
  assert.deepEqual(
    [sent()[0].supports_user_interaction, sent()[1].answers],
    [false, [{ selected_options: ['reject'], custom_input: 'Away', card_id: 'card' }]],
  )
})
