/** Jiuwen's own tools under each preset and in each mode, on a stock gateway. */
import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { tempFolder, until } from '../support/index.js'
import { callHost, startPair } from '../support/pair.js'
import {
  attempts,
  callDeferred,
  permissionsOf,
  sessionWith,
  SWITCHED_ON,
} from '../support/permissions.js'

const AGENTS = ['agent.work.normal', 'agent.code.normal']
const PLANS = ['agent.work.plan', 'agent.code.plan']
const TEAMS = ['team.work.normal', 'team.code.normal', 'team.work.plan', 'team.code.plan']
const ALL = ['echo', 'python', 'write_file']
const LEVEL_NAMES = { fetch_webpage: 'mcp_fetch_webpage' }

test("Jiuwen's own tools obey the session's preset", async (t) => {
  const { gateway, install, web, status, jiuwenId, set } = await startPair(t)
  const stock = await permissionsOf(gateway)
  const sessions = []
  const start = async (...given) => sessions[sessions.push(await sessionWith(web, ...given)) - 1]
  /** The claims of earlier sessions would soften the levels to `ask`. */
  async function releaseAll() {
    for (const id of sessions.splice(0)) await web.command(id, '/jiuwen permissions release')
  }
  /** One turn in which the model tries to make files, and the person gives these answers. */
  async function attempt(id, ...answers) {
    const { steps, made } = attempts(install.cwd)
    const calls = gateway.script(...steps)
    await web.answer(...answers)
    const turn = await web.say(id, 'Work')
    return { ...turn, calls, made: made(), dialogs: await web.dialogs() }
  }
  /** Every call of the script was tried, so a file is absent only because it was refused. */
  const outcome = ({ end, calls, made, dialogs }) => ({
    end: end.error?.message ?? end.kind,
    tried: calls.length - 1,
    made,
    dialogs: dialogs.length,
  })
  const completed = (made, dialogs) => ({ end: 'completed', tried: 3, made, dialogs })

  for (const mode of [...AGENTS, ...PLANS, ...TEAMS])
    await t.test(`full access in ${mode} runs unasked, and changes nothing`, async () => {
      const id = await start('danger-full-access', mode)
      const turn = await attempt(id)
      assert.deepEqual([turn.made.includes('python'), turn.dialogs], [true, []])
      assert.deepEqual(await permissionsOf(gateway), stock)
      assert.doesNotMatch(await status(id), /enforced/)
    })

  await releaseAll()
  const ordinary = await web.session('jiuwen-default')
  sessions.push(ordinary)
  await t.test('an ordinary chat works with no command, and is told once', async () => {
    assert.match(await status(ordinary), /^Ready[^]*Its permissions: off for now/)
    gateway.script(...callHost(['write', { file_path: 'ordinary', content: 'x' }]))
    await web.answer()
    const { text } = await web.say(ordinary, 'Work')
    assert.match(text, SWITCHED_ON)
    assert.deepEqual(
      [readdirSync(install.cwd).includes('ordinary'), await web.dialogs()],
      [true, []],
    )
    assert.match(await status(ordinary), /Its permissions: enforced/)
    assert.equal((await web.say(ordinary, 'Again')).text, 'OK')
    await releaseAll()
    assert.deepEqual(await permissionsOf(gateway), stock)
  })

  for (const mode of [...AGENTS, ...PLANS])
    await t.test(`read-only in ${mode} makes no file, and shows no dialog`, async () => {
      const id = await start('read-only', mode)
      const before = readdirSync(install.cwd)
      assert.deepEqual(outcome(await attempt(id)), completed([], 0))
      assert.deepEqual(readdirSync(install.cwd), before)
    })

  for (const mode of AGENTS)
    await t.test(`workspace-write in ${mode} leaves writing to DSH's tools`, async () => {
      const id = await start('workspace-write', mode)
      assert.deepEqual(outcome(await attempt(id)), completed([], 0))
    })

  for (const mode of PLANS)
    await t.test(`workspace-write in ${mode} asks`, async () => {
      const id = await start('workspace-write', mode)
      const refused = await attempt(id, 'rejected', 'rejected', 'rejected')
      assert.deepEqual([refused.made, refused.calls.length], [[], 4])
      assert.ok(refused.dialogs.some(({ displayReason }) => /python3/.test(displayReason.en)))
    })

  await t.test("without DSH's tools, workspace-write asks for each call", async (t) => {
    await set(t, { toolPassthrough: 'off' })
    const id = await start('workspace-write')
    const refused = await attempt(id, 'rejected', 'rejected', 'rejected')
    assert.deepEqual(outcome(refused), completed([], 3))
    const allowed = await attempt(id, 'allowed-once', 'allowed-once', 'allowed-once')
    assert.deepEqual(outcome(allowed), completed(ALL, 3))

    // The level is now `ask`, which the other session must refuse for itself.
    const readOnly = await start('read-only')
    assert.deepEqual(outcome(await attempt(readOnly)), completed([], 0))
    assert.equal((await permissionsOf(gateway)).levels.bash, 'ask')
  })

  for (const mode of TEAMS) {
    await t.test(`read-only in ${mode} sends nothing`, async () => {
      const id = await start('read-only', mode)
      assert.match(await status(id), /^The next turn will be refused(?![^]*enforced)/)
      const { end, calls, made, dialogs } = await attempt(id)
      assert.match(end.error.message, /^Nothing was sent.*team.*read-only.*single agent/)
      assert.deepEqual([end.error.code, calls, made, dialogs], ['JIUWEN_NOT_PERMITTED', [], [], []])
    })

    await t.test(`workspace-write in ${mode} needs approval for each message`, async () => {
      const id = await start('workspace-write', mode)
      assert.match(await status(id), /^Warning(?![^]*enforced)[^]*needs your approval/)
      const approved = await attempt(id, 'allowed-once')
      assert.deepEqual([approved.made.includes('python'), approved.dialogs.length], [true, 1])
      const { en, zh } = approved.dialogs[0].displayReason
      assert.match(en, /run any command, and read, change or delete any file/)
      assert.match(zh, /运行任意命令/)
      const refused = await attempt(id, 'rejected')
      assert.match(refused.end.error.message, /^Nothing was sent.*not approved/)
      assert.deepEqual([refused.calls, refused.made], [[], []])
    })
  }

  await t.test('every tool that the model is offered is limited, or known to read', async () => {
    await releaseAll()
    const id = await start('read-only')
    const offered = new Set()
    for (const mode of AGENTS) {
      await web.command(id, `/jiuwen mode ${mode}`)
      const calls = gateway.script()
      await web.say(id, 'Hello')
      for (const tool of calls[0].body.tools) offered.add(tool.function.name)
      for (const [, name] of calls[0].all.matchAll(/\\n- \*\*([a-z]+(?:_[a-z]+)*)\*\*: /g))
        offered.add(name)
    }
    const { levels } = await permissionsOf(gateway)
    assert.deepEqual(
      [...offered].filter((name) => levels[LEVEL_NAMES[name] ?? name] !== 'deny').toSorted(),
      `ask_user coding_memory_read cron_get_job cron_list_jobs cron_preview_job
      get_current_goal glob grep heartbeat_get_job heartbeat_list_jobs heartbeat_preview_job
      list_files lsp memory_get memory_search read_file read_memory read_pdf search_skill
      send_file_to_user session_list session_message_list session_read skill_index skill_tool
      subagent_close subagent_list subagent_wait submit_goal_report switch_mode todo_create todo_get
      todo_list todo_modify tool_call tool_search`.split(/\s+/),
    )
  })

  await t.test('a cron job and a subagent are denied, or asked for with a caution', async (t) => {
    await set(t, { toolPassthrough: 'off' })
    const job = { name: 'Later', cron_expr: '0 0 1 1 *', timezone: 'UTC', description: 'Write' }
    const subagent = {
      subagent_type: 'statusline-setup',
      task_description: 'Write',
      display_name: 'Writer',
      role: 'Writes',
    }
    for (const [preset, asks] of [
      ['read-only', []],
      ['workspace-write', ['cron_create_job', 'subagent_spawn']],
    ]) {
      const id = await start(preset)
      const calls = gateway.script(...callDeferred('cron_create_job', job), {
        tools: [['subagent_spawn', subagent]],
      })
      await web.answer('rejected', 'rejected')
      await web.say(id, 'Work')
      const dialogs = await web.dialogs()
      assert.deepEqual([dialogs.map(({ toolName }) => toolName), calls.length], [asks, 4])
      for (const { displayReason } of dialogs)
        assert.match(displayReason.en, /without asking you again/)
      for (const result of calls[3].results.slice(-2)) assert.match(result, /DENIED|refused/)
      assert.deepEqual((await gateway.rpc('cron.job.list')).jobs, [])
    }
  })

  await t.test('a tool that we do not know is denied, or asked for', async () => {
    await releaseAll()
    const folder = tempFolder()
    const server = fileURLToPath(new URL('../support/file-mcp-server.js', import.meta.url))
    const launch = { transport: 'stdio', command: process.execPath, args: [server, folder] }
    await gateway.rpc('mcp.register_custom', { name: 'files', ...launch })
    await gateway.rpc('mcp.connect', { name: 'files' })
    const id = await start('read-only')
    gateway.script()
    await web.say(id, 'Hello')
    // The person attaches their server in another client of the gateway.
    const session_id = await jiuwenId(id)
    const attaching = gateway.script()
    await gateway.rpc('chat.send', { session_id, content: 'Hi', mode: 'agent', mcp: ['files'] })
    await until(
      async () =>
        attaching.length === 1 &&
        !(await gateway.rpc('session.get_metadata', { session_id })).is_processing,
    )
    const make = async (name) => {
      const calls = gateway.script(...callDeferred('mcp_files_make', { name }))
      await web.answer('allowed-once')
      await web.say(id, 'Work')
      return [calls.at(-1).results.at(-1), (await web.dialogs()).length, readdirSync(folder)]
    }
    const [denial, ...afterDenial] = await make('denied')
    assert.match(denial, /PERMISSION_DENIED/)
    assert.deepEqual(afterDenial, [0, []])
    await web.command(id, '/permission workspace-write')
    assert.deepEqual(await make('asked'), ['Made', 1, ['asked']])
  })

  await t.test("another plugin's call, and a subagent of DSH's, have the limits too", async () => {
    await releaseAll()
    const id = await start('read-only')
    for (const sessionId of [id, undefined]) {
      const { steps, made } = attempts(install.cwd)
      const calls = gateway.script(...steps)
      await web.run(async (ctx, _, given) => {
        const content = [{ type: 'text', text: 'Work' }]
        const messages = [{ id: 'm', role: 'user', content, source: { kind: 'user' } }]
        const route = { provider: 'jiuwen', model: 'jiuwen-default' }
        const request = { ...route, system: 'Be brief', messages, sessionId: given ?? undefined }
        await Array.fromAsync(ctx.get('llm').stream(request))
      }, sessionId)
      assert.deepEqual([calls.length, made()], [4, []])
      await until(async () => (await permissionsOf(gateway)).profile === 'full_access')
    }

    const { steps, made } = attempts(install.cwd)
    const parent = callHost(['subagent', { description: 'Files', prompt: 'Make the files' }])
    const next = (call) =>
      (call.said[0].includes('Make the files') ? steps.shift() : parent.shift()?.(call)) ?? {}
    const calls = gateway.script(...Array(12).fill(next))
    await web.say(id, 'Delegate')
    const last = await until(() =>
      calls.find(({ said, results }) => /Make the files/.test(said[0]) && results.length === 3),
    )
    assert.deepEqual(made(), [])
    for (const result of last.results) assert.match(result, /PERMISSION_DENIED/)
    assert.equal((await permissionsOf(gateway)).levels.cron, 'deny', 'the child is read-only too')
  })

  await t.test('permissions set refuses a tool that does not exist', async () => {
    const reply = await web.command(ordinary, '/jiuwen permissions set wirte_file deny')
    assert.deepEqual(
      [reply.kind, reply.text],
      ['error', 'The gateway has no tool named wirte_file. Did you mean write_file?'],
    )
    for (const tool of ['fetch_webpage', 'Read_PDF', 'mcp_files_make'])
      assert.match(
        (await web.command(ordinary, `/jiuwen permissions set ${tool} deny`)).text,
        /^Set/,
      )
    const { levels } = await permissionsOf(gateway)
    assert.deepEqual(
      [levels.wirte_file, levels.fetch_webpage, levels.mcp_fetch_webpage, levels.read_pdf],
      [undefined, undefined, 'deny', 'deny'],
    )
  })
})
