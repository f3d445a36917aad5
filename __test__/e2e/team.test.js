/** Team mode, in a real DSH with a real gateway. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { installPlugin, startWeb } from '../support/dsh.js'
import { startGateway } from '../support/gateway.js'
import { startGatewayRelay } from '../support/gateway-relay.js'
import { withTimeScale } from '../support/index.js'
import { DELEGATING, isLeader } from '../support/team.js'

const BASH = [['bash', { command: 'true' }]]

test('a Jiuwen team', async (t) => {
  const gateway = await startGateway(t)
  const relay = await startGatewayRelay(t, gateway.port)
  const jiuwen = {
    gatewayURL: `127.0.0.1:${relay.port}`,
    toolPassthrough: 'off',
    syncPermissions: false,
    requestTimeoutMs: 60_000,
    recoverWindowMs: 120_000,
  }
  const web = await startWeb(t, await installPlugin('web', { settings: { jiuwen } }))
  const team = () => web.session('jiuwen-swarm')
  /** Cuts the socket once `text` has passed. The plugin can reconnect when `gap` has resolved. */
  const dropAfter = (text, gap) => async () => {
    const { session_id: id } = await relay.event('chat.delta', text)
    relay.cut(gap?.(id))
  }
  /** A gap that lasts until the gateway has recorded an event. */
  const untilRecord =
    (type, text = '') =>
    (id) =>
      gateway.recorded(
        id,
        (record) => record.event_type === type && JSON.stringify(record).includes(text),
      )
  /**
   * A gap in which the team ends. The gateway does not record the end, and a client that asked
   * would prevent the case, so the gap goes on for a while after the last record.
   */
  const pastEnd =
    (type, text, scale = 1) =>
    (id) =>
      untilRecord(type, text)(id).then(() => sleep(3000 * scale))
  const delegated = () => relay.event('chat.final', 'Delegated.')
  /** Leader and member call the model in any order, so each has its own steps. */
  async function turn(id, leader, member = []) {
    const next = (call) => (isLeader(call) ? leader : member).shift() ?? { text: '' }
    relay.forgetFrames()
    gateway.script(...Array(40).fill(next))
    const { text, reasoning, end } = await web.say(id, 'Go')
    assert.deepEqual([end, leader, member], [{ kind: 'completed' }, [], []])
    return { text, reasoning }
  }

  await t.test(
    'a turn lasts until the member is done, whose work is activity, and the next turn ends too',
    async () => {
      const id = await team()
      const { text, reasoning } = await turn(
        id,
        [...DELEGATING, { text: 'Delegated.' }],
        // The delay is the subject. It outlasts the silence that ends a team without open work.
        [{ text: [delegated, () => sleep(4000), 'Member reporting.'] }],
      )
      assert.equal(text, 'Delegated.')
      assert.match(reasoning, /worker joined[^]*worker · says[^]*Member reporting\./)
      assert.equal((await turn(id, [{ text: 'Again.' }])).text, 'Again.')
    },
  )

  await t.test('an empty answer ends the turn', async () => {
    assert.match((await turn(await team(), [{ text: '' }])).text, /without writing an answer/)
  })

  await t.test(
    'a dropped socket loses and doubles no word, even if the end falls in the gap',
    async () => {
      const id = await team()
      const first = await turn(id, [
        { text: ['One ', dropAfter('One'), 'two.'], tools: BASH },
        { text: [relay.reconnected, 'Three ', dropAfter('Three'), 'four.'] },
      ])
      assert.equal(first.text, 'One two.\n\nThree four.')
      assert.match(first.reasoning, /recovered/)
      assert.equal(
        (
          await turn(id, [
            { text: ['Five ', dropAfter('Five', pastEnd('chat.final', 'six.')), 'six.'] },
          ])
        ).text,
        'Five six.',
      )
    },
  )

  await t.test('a question is asked, and its answer followed, across a gap', async () => {
    await web.answer({ answers: [{ id: '0', selected: [], custom: 'Blue' }] })
    const { text } = await turn(await team(), [
      {
        text: ['Asking.', dropAfter('Asking', untilRecord('chat.ask_user_question'))],
        tools: [['ask_user', { query: 'Colour?' }]],
      },
      { text: ['Blue ', dropAfter('Blue', pastEnd('chat.final', 'it is.')), 'it is.'] },
    ])
    assert.deepEqual([text, (await web.dialogs()).length], ['Asking.\n\nBlue it is.', 1])
  })

  await t.test("a member's work in a gap is activity too", async () => {
    const member = [
      {
        text: [
          delegated,
          'Member ',
          dropAfter('Member', pastEnd('chat.final', 'Member reporting.')),
          'looking.',
        ],
        tools: BASH,
      },
      { text: 'Member reporting.' },
    ]
    const { text, reasoning } = await turn(
      await team(),
      [...DELEGATING, { text: 'Delegated.' }],
      member,
    )
    assert.match(text, /^Delegated\.\s+\S*ⓘ The connection.*may be mixed up or missing/)
    assert.match(reasoning, /worker · \*\*▸\*\* `bash`[^]*Member reporting\./)
  })

  await t.test(
    'a leader that ends in a gap without a word times out, and the text so far stays',
    (t) =>
      withTimeScale(t, async (scale) => {
        await web.update('uplink', { jiuwen: { requestTimeoutMs: 10_000 * scale } })
        const { text } = await turn(await team(), [
          {
            text: ['Begun.', dropAfter('Begun', pastEnd('chat.tool_result', '', scale))],
            tools: BASH,
          },
          { text: '' },
        ])
        assert.match(text, /^Begun\.\n\n⚠ This reply is incomplete\. .*requestTimeoutMs/)
      }),
  )
})
