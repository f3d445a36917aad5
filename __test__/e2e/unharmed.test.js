/** A session on another provider goes the same with and without this plugin. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startMockGateway } from '../../scripts/lib/mock-gateway.js'
import { installPlugin, startWeb } from '../support/dsh.js'
import { until } from '../support/index.js'

const OUR_TOOLS = new Set([
  'web_read',
  'read_document',
  'web_research',
  'web_fetch_cdp',
  'web_search_tavily',
])
/** Ids, times and ports. */
const CHANCE =
  /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|cmd-[\da-f]{8}|\b1\d{12}\b|\d{4}-\d\d-\d\dT[\d:]+|(?<=127\.0\.0\.1:)\d+/g

async function playSession(web) {
  const id = await web.session()
  const call = (name, input) => web.say(id, `call ${name} ${JSON.stringify(input)}`)
  const rest = () =>
    until(() => web.run((_, helper, own) => helper.agent(own).status === 'idle', id))
  const has = (type, count = 1) =>
    until(
      () =>
        web.run(
          (_, helper, own, wanted, least) =>
            helper.log(own).filter((event) => event.type === wanted).length >= least,
          id,
          type,
          count,
        ),
      type,
    )
  /**
   * Holds back titles and subagents until the turn is over, or their events would fall anywhere
   * among its own.
   */
  async function alone(play) {
    await web.run((_, { state }, own) => {
      const released = new Promise((resolve) => (state.release = resolve))
      state.beforeReply = ({ sessionId, purpose }) => (purpose || sessionId !== own) && released
    }, id)
    const turn = await play()
    await rest()
    await web.run((_, { state }) => state.release())
    return turn
  }
  await alone(() => web.say(id, 'Hello'))
  await has('session/title', 2)
  await call('write', { file_path: 'note', content: 'plum '.repeat(400) })
  await call('read', { file_path: 'note' })
  await web.run(
    (ctx) =>
      void ctx.on('tools/pre-execute', (execution, next) =>
        execution.name === 'glob' ? { kind: 'ask', reason: 'Test' } : next(),
      ),
  )
  await web.answer('allowed-once', 'rejected')
  await call('glob', { pattern: 'no*' })
  await call('glob', { pattern: 'no*' })
  await web.command(id, '/plan')
  await web.run(
    (ctx) =>
      void ctx.on(
        'user-questions/request',
        async ({ questions: [{ id: asked, options }] }) => ({
          answers: [{ id: asked, selected: [options[0].label] }],
        }),
        { prepend: true },
      ),
  )
  await call('exit_plan_mode', { plan: '# Plan\n\nEat plums.' })
  await rest()
  await web.turn(
    id,
    await web.run(
      async (ctx, helper, own) =>
        [
          helper.log(own).length,
          await ctx.get('goals').create(helper.agent(own), { objective: 'Eat', maxGoalRounds: 1 }),
        ][0],
      id,
    ),
  )
  await has('goal/change', 2)
  await rest()
  assert.equal((await web.command(id, '/compact')).kind, 'success')
  const { next } = await alone(() =>
    call('subagent', { description: 'Count', prompt: 'Count the plums' }),
  )
  await web.turn(id, next)
  await rest()
  return web.run((_, helper, own) => helper.log(own), id)
}

/** Without what differs between any two runs, and without our tools' place in the list. */
function comparable(log, { cwd, home }) {
  const text = JSON.stringify(log, (key, value) =>
    key === 'tools' && Array.isArray(value)
      ? value.filter(({ name }) => !OUR_TOOLS.has(name))
      : value,
  )
  return JSON.parse(text.replaceAll(cwd, 'CWD').replaceAll(home, 'HOME').replace(CHANCE, '0'))
}

const traces = () => ({
  globals: Reflect.ownKeys(globalThis).map(String).toSorted(),
  listeners: Object.fromEntries(
    process.eventNames().map((name) => [String(name), process.listenerCount(name)]),
  ),
})

test('tool calls, approvals, plan exit, a goal, compaction and a subagent leave the same log', async (t) => {
  const gateway = await startMockGateway()
  t.after(gateway.close)
  const settings = { jiuwen: { gatewayURL: gateway.url } }
  const withUs = await installPlugin('web', { settings })
  const without = await installPlugin('web', { plugin: [] })
  const [ours, plain] = await Promise.all([startWeb(t, withUs), startWeb(t, without)])
  assert.deepEqual(
    [
      (await ours.tools()).some(({ name }) => name === 'web_read'),
      (await plain.tools()).some(({ name }) => name === 'web_read'),
    ],
    [true, false],
  )
  const actual = comparable(await playSession(ours), withUs)
  const expected = comparable(await playSession(plain), without)
  const types = expected.map(({ type }) => type).join(' ')
  assert.match(
    types,
    /tool\/result.*approval\/.*approval\/.*plan\/.*plan\/.*goal\/.*compaction\/summary.*subagent/,
  )
  assert.deepEqual(actual, expected)
  assert.deepEqual(gateway.requests, [])
  assert.deepEqual(await ours.run(traces), await plain.run(traces))
})
