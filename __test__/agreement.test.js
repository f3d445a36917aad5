/** The screen and the gateway agree, also under faults that the real one has not on cue. */
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { test } from 'node:test'
import { delivered, setUp, streamForDsh } from './support/chat.js'
import { collect, open } from './support/index.js'

const garbled = (deltas, final) => (turn) => {
  for (const content of deltas) turn.emit('chat.delta', { content })
  turn.emit('chat.final', final)
}

for (const [fault, deltas] of Object.entries({
  lost: ['Pay ', ' dollars.'],
  doubled: ['Pay ', 'Pay ', '100 dollars.'],
  changed: ['Pay 900 dollars.'],
  'too many': ['Pay 100 dollars.', ' Now.'],
})) {
  for (const mark of [{ final_mode: 'patch_segment' }, {}]) {
    test(`the final text wins over deltas: ${fault} ${JSON.stringify(mark)}`, async (t) => {
      const onTurn = garbled(deltas, { content: 'Pay 100 dollars.', ...mark })
      const { say, settings } = await setUp(t, { onTurn })
      assert.match((await say('go')).text, /\n\n⚠ Correction: .*\n\nPay 100 dollars\.$/)
      assert.equal(await streamForDsh(t, settings), 'Pay 100 dollars.')
    })
  }
}

test('a lost space is put back where that needs no correction', async (t) => {
  const final = { content: 'is not able', final_mode: 'patch_segment' }
  const { settings } = await setUp(t, { onTurn: garbled(['is not', 'able'], final) })
  assert.equal(await streamForDsh(t, settings), 'is not able')
})

test('two instances that start one session at once share a gateway session', async (t) => {
  const { settings, sent } = await setUp(t)
  const sessionId = randomUUID()
  const start = (text) => collect(open(t, settings).chat({ sessionId, text }))
  const replies = await Promise.all(['one', 'two', 'three'].map(start))
  assert.equal(new Set(sent().map((params) => params.session_id)).size, 1)
  assert.deepEqual(replies.map(({ text }) => /turn (\d)/.exec(text)[1]).toSorted(), ['1', '2', '3'])
})

test('a gateway that forgets its tokens is not taken to restart before each turn', async (t) => {
  const methods = { 'session.create': () => ({ session_id: randomUUID() }) }
  const { say } = await setUp(t, { methods })
  await say('one')
  assert.match((await say('two')).text, /^This is .* turn 2 .* two$/)
})

test("a team's word and end that come during a dialog are kept", async (t) => {
  let finishTeam
  async function onTurn({ params, emit, socket }) {
    const unnamed = { request_id: undefined, role: 'leader' }
    if (params.answers) return
    const questions = [{ question: 'Well?' }]
    emit('chat.ask_user_question', { request_id: 'q', source: 'ask_user_interrupt', questions })
    finishTeam = () => {
      emit('chat.final', { ...unnamed, content: 'Meanwhile.', final_mode: 'patch_segment' })
      emit('chat.processing_status', { ...unnamed, is_processing: false, member_count: 1 })
      return delivered(socket)
    }
  }
  const { settings } = await setUp(t, { onTurn })
  const answer = { answers: [{ id: '0', selected: [], custom: 'Yes' }] }
  const serve = async (_, { type }) => (type === 'ask' ? (await finishTeam(), answer) : null)
  assert.match(await streamForDsh(t, settings, { model: 'jiuwen-swarm' }, serve), /Meanwhile\.$/)
})
