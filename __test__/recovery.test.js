/** Faults that the real gateway cannot be made to produce on cue. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { delivered, setUp } from './support/chat.js'
import { startGatewayRelay } from './support/gateway-relay.js'
import { collect, open, until, withTimeScale } from './support/index.js'

const speakAround = (fault) => async (turn) => {
  turn.emit('chat.delta', { content: 'One ' })
  await delivered(turn.socket)
  await fault(turn)
  turn.emit('chat.delta', { content: 'two' })
  turn.emit('chat.final', { content: 'One two', final_mode: 'patch_segment' })
}

for (const when of ['ends in the gap', 'is still running']) {
  test(`a dropped turn that ${when} is recovered, and not run again`, async (t) => {
    async function drop({ socket }) {
      socket.terminate()
      if (when === 'ends in the gap') return
      const asked = sent('session.get_metadata').length
      await until(() => sent('session.get_metadata').length > asked)
    }
    const { say, sent } = await setUp(t, { onTurn: speakAround(drop) })
    const { text, reasoning } = await say('go')
    assert.deepEqual([text, sent().length], ['One two', 1])
    assert.match(reasoning, /recovered/)
  })
}

test('a half-open socket is noticed, and the turn recovered', async (t) => {
  const { gateway } = await setUp(t, { onTurn: speakAround(() => relay.stall()) })
  const relay = await startGatewayRelay(t, new URL(gateway.url).port)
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

test('with no UI a prompt is refused, and the silence after the answer is no timeout', (t) =>
  withTimeScale(t, async (scale) => {
    const onTurn = async ({ params, emit }) => {
      if (!params.answers)
        return emit('chat.ask_user_question', {
          request_id: 'call',
          source: 'permission_interrupt',
          questions: [{ question: 'bash', card_id: 'card' }],
        })
      await sleep(1200 * scale)
      emit('chat.final', { content: 'Not done.' })
    }
    const { say, sent } = await setUp(
      t,
      { onTurn },
      { requestTimeoutMs: 600 * scale, noUiAnswer: 'Away' },
    )
    assert.equal((await say('go')).text, 'Not done.')
    assert.deepEqual(
      [sent()[0].supports_user_interaction, sent()[1].answers],
      [false, [{ selected_options: ['reject'], custom_input: 'Away', card_id: 'card' }]],
    )
  }))
