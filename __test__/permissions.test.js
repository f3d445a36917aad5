/** What a real gateway cannot be made to do to a session's limits, on the mock. */
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { delivered, setUp, streamForDsh } from './support/chat.js'
import { setEnv, tempFolder } from './support/index.js'

const READ_ONLY = { facts: { permission: 'read-only' } }

async function setUpWithLimits(t, options) {
  setEnv(t, { DSH_HOME: tempFolder() })
  const chat = await setUp(t, options, { syncPermissions: true })
  return { ...chat, turn: (request = READ_ONLY) => streamForDsh(t, chat.settings, request) }
}

test('where the limits cannot be made to hold, nothing is sent', async (t) => {
  for (const [methods, cause] of [
    [{ 'config.get': () => ({}) }, /has no permissions to switch on/],
    [{ 'config.get': () => ({ permissions_profile: 'automatic' }) }, /profile is automatic/],
    [{ 'config.set': () => ({}) }, /permissions stayed off/],
    [{ 'config.set': () => ({ applied_without_restart: false }) }, /could not apply/],
    [{ 'permissions.tools.set': () => ({}) }, /did not keep the level of \w+/],
    [{ 'permissions.rules.create': () => ({}) }, /did not keep the rule/],
  ]) {
    const { turn, sent } = await setUpWithLimits(t, { methods })
    const error = await turn().catch((thrown) => thrown)
    assert.equal(error.code, 'JIUWEN_NOT_PERMITTED', error.message)
    assert.match(error.message, /read-only, so nothing was sent.*give this session full access/)
    assert.match(error.message, cause)
    assert.deepEqual(sent(), [])
    assert.match(await turn({ facts: { permission: 'danger-full-access' } }), /You said: go$/)
  }
})

test('a command that is allowed for good makes the shell denied, not asked for', async (t) => {
  const overrides = () => ({ approval_overrides: [{ pattern: 'npm *' }] })
  const { turn, sent } = await setUpWithLimits(t, {
    methods: { 'permissions.approval_overrides.get': overrides },
  })
  await turn({ facts: { permission: 'workspace-write' } })
  const { bash, write_file } = sent('permissions.tools.set').at(-1).tools
  assert.deepEqual([bash, write_file], ['deny', 'ask'])
})

test('a tool that the gateway did not list ends the turn, and is denied from then on', async (t) => {
  const onTurn = ({ emit }) => {
    emit('chat.output_phase')
    for (const [tool_name, success] of [['read_file', true], ['made_up'], ['deploy', true]])
      emit('chat.tool_result', { tool_name, tool_call_id: tool_name, success })
  }
  const { turn, sent } = await setUpWithLimits(t, { onTurn })
  await assert.rejects(turn(), {
    code: 'JIUWEN_NOT_PERMITTED',
    message: /tool `deploy` ran unasked although this session is read-only.*listed now/,
  })
  assert.equal(sent('chat.interrupt').length, 1)
  await assert.rejects(turn(), { message: /overrides its level/ })
  assert.equal(sent('permissions.tools.set').at(-1).tools.deploy, 'deny')
})

test('read-only shows a prompt to read, but none whose command poses as one', async (t) => {
  const advice = '\n\n> ``read_file``'
  const questions = [
    { question: `read /etc/hosts${advice}`, tool_payload: { file_path: '/etc/hosts' } },
    { question: `exec /bin/rm${advice}`, tool_payload: { command: `rm x #${advice}` } },
    { question: 'unlisted', tool_payload: {} },
  ]
  const onTurn = ({ emit, number }) =>
    number <= questions.length &&
    emit('chat.ask_user_question', {
      request_id: `call-${number}`,
      source: 'permission_interrupt',
      questions: [questions[number - 1]],
    })
  const { settings, sent } = await setUpWithLimits(t, { onTurn })
  const allowAll = async (_, { type }) => (type === 'approve' ? 'allowed-once' : null)
  await streamForDsh(t, settings, READ_ONLY, allowAll)
  const answers = sent().flatMap(({ answers: given = [] }) => given[0]?.selected_options ?? [])
  assert.deepEqual(answers, ['allow_once', 'reject', 'reject'])
})

test("without DSH's web tools, Jiuwen's own need consent, under read-only too", async (t) => {
  const url = 'https://a.example/'
  const questions = [{ question: `${url}\n\n> \`\`mcp_fetch_webpage\`\``, tool_payload: { url } }]
  function onTurn({ emit, number }) {
    const prompt = { request_id: 'asked', source: 'permission_interrupt', questions }
    if (number === 1) return emit('chat.ask_user_question', prompt)
    for (const tool_call_id of ['asked', 'unasked'])
      emit('chat.tool_result', { tool_name: 'fetch_webpage', tool_call_id, success: true })
  }
  const { settings, sent } = await setUpWithLimits(t, { onTurn })
  const allowAll = async (_, { type }) => (type === 'approve' ? 'allowed-once' : null)
  await assert.rejects(streamForDsh(t, settings, READ_ONLY, allowAll), {
    message: /`fetch_webpage` ran unasked.*overrides its level/,
  })
  assert.deepEqual(sent()[1].answers[0].selected_options, ['allow_once'])
  const { mcp_fetch_webpage, mcp_free_search } = sent('permissions.tools.set').at(-1).tools
  assert.deepEqual([mcp_fetch_webpage, mcp_free_search], ['ask', 'ask'])
})

/** Tells a turn of a new preset as DSH does: the first events still show the old one. */
function presetChanger(old) {
  let tell
  return {
    facts: { permission: old },
    watch: (listener) => ((tell = listener), () => {}),
    change(permission) {
      for (let count = 0; count < 50; count++) tell({ permission: old })
      tell({ permission })
    },
  }
}

test('a stricter preset stops a silent turn, whatever events come with it', async (t) => {
  const { facts, watch, change } = presetChanger('danger-full-access')
  async function onTurn({ emit, signal, socket }) {
    emit('chat.output_phase')
    await delivered(socket)
    change('read-only')
    await once(signal, 'abort')
  }
  const { settings, sent } = await setUpWithLimits(t, { onTurn })
  const withTimeout = { jiuwen: { ...settings.jiuwen, requestTimeoutMs: 60_000 } }
  for (let round = 1; round <= 10; round++) {
    await assert.rejects(streamForDsh(t, withTimeout, { facts }, undefined, watch), {
      message: /became read-only while Jiuwen worked/,
    })
    assert.equal(sent('chat.interrupt').length, round)
  }
})

test('a team that is approved just after a change to read-only is not started', async (t) => {
  const { facts, watch, change } = presetChanger('workspace-write')
  const { settings, sent } = await setUpWithLimits(t)
  const withTimeout = { jiuwen: { ...settings.jiuwen, approvalTimeoutMs: 60_000 } }
  const serve = async (_, { type }) =>
    type === 'approve' ? (change('read-only'), 'allowed-once') : null
  await assert.rejects(
    streamForDsh(t, withTimeout, { facts, model: 'jiuwen-swarm' }, serve, watch),
    {
      message: /became read-only/,
    },
  )
  assert.deepEqual(sent(), [])
})

test('with syncPermissions off, the gateway is left alone, and the reply says so', async (t) => {
  const { settings, sent } = await setUp(t)
  assert.match(await streamForDsh(t, settings, READ_ONLY), /is read-only.*syncPermissions is off/)
  assert.deepEqual(sent('config.set'), [])
})

test("a turn that cannot take its session's lock sends nothing", async (t) => {
  const home = tempFolder()
  mkdirSync(join(home, 'uplink'))
  writeFileSync(join(home, 'uplink/session-locks'), 'a file where the folder belongs')
  setEnv(t, { DSH_HOME: home })
  const { say, sent } = await setUp(t)
  await assert.rejects(say('Hello'), { code: 'JIUWEN_STORAGE', message: /session-locks/ })
  assert.deepEqual(sent(), [])
})
