/** Keeping Jiuwen in step with DSH, with the real pair. */
import assert from 'node:assert/strict'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { latch, tempFolder, until } from '../support/index.js'
import { callHost, startPair } from '../support/pair.js'

test('host to Jiuwen sync', async (t) => {
  const { gateway, install, web, status, jiuwenId, idle, session, set, addSkill } =
    await startPair(t)
  const metadata = async (id) =>
    gateway.rpc('session.get_metadata', { session_id: await jiuwenId(id) })
  const control = (method, request) =>
    web.run((ctx, _, name, given) => ctx.get('sessionController')[name](given), method, request)
  const chat = await session()
  /** Waits for a new title to reach the gateway, which is then past the host's earlier events. */
  async function syncTitle(title) {
    await control('rename', { sessionId: chat, title })
    await until(async () => (await metadata(chat)).title === title)
  }

  await t.test('the title follows, and the last of quick changes wins', async (t) => {
    assert.equal((await metadata(chat)).title, 'Hello')
    await web.run(async (ctx, _, sessionId) => {
      for (const title of ['One', 'Two', 'Three', '最后'])
        await ctx.get('sessionController').rename({ sessionId, title })
    }, chat)
    await until(async () => (await metadata(chat)).title === '最后')
    await set(t, { sessionSync: false })
    await control('rename', { sessionId: chat, title: 'Unsynced' })
    await web.say(chat, 'Hi')
    assert.equal((await metadata(chat)).title, '最后')
  })

  await t.test("a session on another provider is not the gateway's business", async () => {
    const before = (await gateway.rpc('session.list')).total
    const sessionId = await web.session()
    await web.say(sessionId, 'Hi')
    await control('rename', { sessionId, title: 'Other' })
    await syncTitle('After the other')
    assert.deepEqual(
      [(await gateway.rpc('session.list')).total, await jiuwenId(sessionId)],
      [before, 'none'],
    )
  })

  await t.test(
    "a fork has its parent's context and its own tools, unless the parent has moved on",
    async () => {
      const fork = async () => (await control('fork', { sessionId: chat })).sessionId
      const forked = await fork()
      const late = await fork()
      let calls = gateway.script(...callHost(['glob', { pattern: '*' }]))
      await web.say(forked, 'In the fork')
      assert.deepEqual(
        [/forked from[^]*Hello/.test(calls[0].all), /earlier-messages/.test(calls[0].all)],
        [true, false],
      )
      assert.doesNotMatch(calls[2].results.at(-1), /Refused|tool_search/)
      assert.notEqual(await jiuwenId(forked), await jiuwenId(chat))
      await web.say(chat, 'Moved on')
      calls = gateway.script()
      await web.say(late, 'In the late fork')
      assert.deepEqual(
        [/earlier-messages/.test(calls[0].all), /Moved on/.test(calls[0].all)],
        [true, false],
      )
    },
  )

  await t.test('archiving and restoring follow', async () => {
    const id = await session()
    const own = await jiuwenId(id)
    const isArchived = async () =>
      (await gateway.rpc('session.archived.list')).sessions.some(
        ({ session_id }) => session_id === own,
      )
    await web.run((ctx, _, sessionId) => ctx.get('workspaceRegistry').archiveSession(sessionId), id)
    await until(isArchived)
    await web.run(
      (ctx, _, sessionId) => ctx.get('workspaceRegistry').unarchiveSession(sessionId),
      id,
    )
    await until(async () => !(await isArchived()))
    await web.say(id, 'Back')
    assert.equal(await jiuwenId(id), own)
  })

  await t.test('a changed directory takes effect, in a new session if it must', async (t) => {
    const id = await session()
    await web.command(id, '/permission danger-full-access')
    await set(t, { hideJiuwenBuiltins: 'off' })
    const inside = join(install.cwd, 'sub')
    const outside = tempFolder()
    const first = await jiuwenId(id)
    mkdirSync(inside)
    for (const folder of [inside, outside]) {
      await web.run(
        (ctx, helper, own, path) =>
          ctx.get('workingDirectory').set(helper.agent(own), path, helper.signal),
        id,
        folder,
      )
      gateway.script({ tools: [['bash', { command: 'touch here' }]] })
      const { reasoning } = await web.say(id, 'Work')
      assert.deepEqual(
        [
          existsSync(join(folder, 'here')),
          (await jiuwenId(id)) === first,
          /cannot leave/.test(reasoning),
        ],
        [true, folder === inside, folder === outside],
      )
    }
  })

  await t.test('plan mode follows both ways, twice over', async () => {
    const id = await session()
    const isPlanning = () =>
      web.run(
        (ctx, helper, own) =>
          ctx.get('agentPresets').serviceFor(helper.agent(own), 'planMode').get(helper.agent(own))
            .active,
        id,
      )
    for (const round of [1, 2]) {
      await web.command(id, '/plan')
      const calls = gateway.script({ tools: [['enter_plan_mode', {}]] })
      await web.say(id, 'Plan it')
      assert.ok(
        (await gateway.rpc('session.plan_status', { session_id: await jiuwenId(id) })).in_plan,
        `round ${round}`,
      )
      writeFileSync(/\/\S+\.md/.exec(calls[1].results.at(-1))[0], '# Plan')
      gateway.script({ tools: [['exit_plan_mode', {}]] })
      await web.answer({ answers: [{ id: '0', selected: ['Approve'] }] })
      await web.say(id, 'Show me')
      await until(async () => !(await isPlanning()), 'DSH to leave plan mode', 5000)
    }
  })

  await t.test('a goal runs on one side only', async () => {
    const id = await session()
    const goal = async (action) =>
      (
        await gateway.rpc('command.goal', {
          session_id: await jiuwenId(id),
          action,
          objective: 'Theirs',
        })
      ).goal
    await goal('set')
    const calls = gateway.script()
    await web.run(
      (ctx, helper, own) =>
        void ctx
          .get('goals')
          .create(helper.agent(own), { objective: 'Pick plums', maxGoalRounds: 2 }),
      id,
    )
    await until(() => calls.length >= 2)
    await idle(id)
    assert.deepEqual(
      [await goal('get'), calls.length, /Pick plums/.test(calls[1].said.at(-1))],
      [null, 2, true],
    )
  })

  await t.test("a schedule that Jiuwen makes is DSH's alone", async () => {
    const calls = gateway.script(
      ...callHost(['schedule_create', { title: 'Tea', prompt: 'Tea is ready', after_seconds: 2 }]),
    )
    await web.say(chat, 'Remind me')
    await until(
      () => calls.length === 4 && /Tea is ready/.test(calls[3].said.at(-1)),
      'the reminder',
      20_000,
    )
    await idle(chat)
    const jobs = [
      await gateway.rpc('cron.job.list'),
      await gateway.rpc('heartbeat.job.list', { session_id: await jiuwenId(chat) }),
    ]
    assert.deepEqual(
      jobs.flatMap((listed) => listed.jobs),
      [],
    )
  })

  await t.test(
    "the tools of DSH's MCP servers are passed on, and the gateway's own servers stay",
    async (t) => {
      await web.run(
        (ctx) =>
          void ctx.get('tools').register({
            name: 'mcp__wiki__find',
            description: 'Finds',
            parameters: { type: 'object' },
            output: { schema: {}, render: () => [{ type: 'text', text: 'Found' }] },
            execute: () => ({}),
          }),
      )
      const calls = gateway.script(...callHost(['mcp__wiki__find', {}]))
      await web.say(chat, 'Find')
      assert.equal(calls[2].results.at(-1), 'Found')
      await set(t, { syncMcp: false })
      await web.say(chat, 'Again')
      assert.match(calls[3].said.at(-1), /^(?![^]*mcp__wiki)<host-tools>/)
    },
  )

  await t.test(
    'a skill that DSH withholds is off on the gateway until the session lets go',
    async () => {
      const isOn = async () =>
        (await gateway.rpc('skills.list')).skills.find(({ name }) => name === 'skill-creator')
          .enabled
      addSkill('skill-creator', 'description: Ours\ndisable-model-invocation: true\n---\nPrivate')
      const id = await web.session('jiuwen-default')
      await until(
        async () => (await web.say(id, 'Hi'), !(await isOn())),
        'the skill to go off',
        20_000,
      )
      await web.command(id, '/jiuwen permissions release')
      assert.ok(await isOn())
    },
  )

  await t.test("the picked model is the gateway's, unless syncModel is off", async (t) => {
    await set(t, { modelDiscovery: true })
    const id = await web.session('jiuwen-model:scripted-1')
    await web.say(id, 'Hi')
    assert.equal((await metadata(id)).model, 'scripted-1')
    await set(t, { syncModel: false })
    assert.equal((await web.say(id, 'Hi')).end.error.code, 'JIUWEN_UNKNOWN_MODEL')
  })

  await t.test("Stop cancels the gateway's turn, unless syncPause is off", async (t) => {
    for (const cancels of [true, false]) {
      const stopped = latch()
      const calls = gateway.script({ text: ['Slow', stopped.wait] })
      await web.send(chat, 'Count')
      await until(() => calls.length === 1)
      await web.cancel(chat)
      if (!cancels) {
        await idle(chat)
        await syncTitle('After Stop')
        stopped.open()
      }
      await until(() => calls[0].wasCut !== undefined)
      assert.equal(calls[0].wasCut, cancels)
      await set(t, { syncPause: false })
    }
    // Stop may come before the gateway has confirmed the message, which the next reply then says.
    await idle(chat)
    await web.say(chat, 'Hi')
  })

  await t.test('a failure between turns is reported, and the next turn still runs', async () => {
    await web.update('uplink', { jiuwen: { gatewayURL: `${gateway.url}/wrong` } })
    await control('rename', { sessionId: chat, title: 'Lost' })
    await until(async () => /Warning: Syncing the title failed/.test(await status(chat)))
    await web.update('uplink', { jiuwen: { gatewayURL: gateway.url } })
    const { text, reasoning } = await web.say(chat, 'Hi')
    assert.deepEqual(
      [text, /Syncing the title failed/.test(reasoning), (await metadata(chat)).title],
      ['OK', true, 'Lost'],
    )
  })

  await t.test('unloading deletes nothing', async () => {
    const before = (await gateway.rpc('session.list')).total
    await web.stop()
    assert.deepEqual(
      [
        (await gateway.rpc('session.list')).total,
        (await gateway.rpc('mcp.list', { filter: 'local' })).items,
      ],
      [before, []],
    )
  })
})
