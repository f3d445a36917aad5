/** A whole Jiuwen conversation, in a real DSH with a real gateway. */
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { installPlugin, startWeb } from '../support/dsh.js'
import { startGateway } from '../support/gateway.js'
import { startGatewayRelay } from '../support/gateway-relay.js'
import { latch, until, withTimeScale } from '../support/index.js'

const never = new Promise(() => {})
const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=='

test('a Jiuwen conversation', async (t) => {
  const gateway = await startGateway(t)
  const relay = await startGatewayRelay(t, gateway.port)
  const install = await installPlugin('web', {
    settings: {
      jiuwen: {
        gatewayURL: `127.0.0.1:${relay.port}`,
        toolPassthrough: 'off',
        syncPermissions: false,
        typedEvents: true,
      },
    },
  })
  const skill = join(install.cwd, '.dsh/skills/brew/SKILL.md')
  mkdirSync(join(skill, '..'), { recursive: true })
  writeFileSync(
    skill,
    '---\nname: brew\ndescription: Makes tea\n---\nBoil water. API_KEY=hunter2hunter2\n',
  )
  const start = () => startWeb(t, install)
  let web = await start()
  const chat = await web.session('jiuwen-default')
  const set = async (t, jiuwen) => {
    await web.update('uplink', { jiuwen })
    t.after(() =>
      web.update('uplink', {
        jiuwen: Object.fromEntries(Object.keys(jiuwen).map((key) => [key, ''])),
      }),
    )
  }
  const jiuwenId = async (id) =>
    /Jiuwen session: (\S+)/.exec((await web.command(id, '/jiuwen status')).text)[1]
  const file = (name) => join(install.cwd, name)
  const write = (name) => ['write_file', { file_path: file(name), content: 'x' }]
  /** Starts a turn, and waits until DSH has the first piece of the step's text. */
  async function begin(step, ...next) {
    const calls = gateway.script(step, ...next)
    const from = await web.send(chat, 'Count')
    await until(() => calls.length === 1, 'the turn to start')
    await web.streamed(chat, [step.text].flat()[0].trim())
    return { calls, turn: web.turn(chat, from) }
  }

  await t.test(
    "the host's prompt and skills are sent once, and again only as they change",
    async () => {
      const calls = gateway.script()
      await web.say(chat, 'One')
      await web.say(chat, 'Two')
      assert.match(
        calls[0].said[0],
        /<host-instructions>[^]*## Skill: brew\nMakes tea\n\nBoil water\. API_KEY=\[redacted\][^]*\n\nOne$/,
      )
      assert.equal(calls[1].said[1], 'Two')
      writeFileSync(file('private.txt'), 'FILE BODY')
      await web.run(
        (ctx, _, text) =>
          void ctx
            .get('systemPrompt')
            .section({ name: 'extra', order: 5000, text, interpolate: false }),
        `See @${file('private.txt')} now`,
      )
      await web.say(chat, 'Three')
      assert.match(
        calls[2].said[2],
        /^Your host's instructions have changed as follows.*\n<host-instructions>\n\[New text of "extra"\]\nSee @\S+ now\n<\/host-instructions>\n\nThree$/,
      )
    },
  )

  await t.test(
    'tools, todos and a sent file are shown, other plugins hear of them, and usage is the last call',
    async () => {
      await web.run(
        (ctx, helper) =>
          void ctx.on('jiuwen/tool', ({ event }) => void (helper.state.heard ??= []).push(event)),
      )
      gateway.script(
        { tools: [['bash', { command: 'echo hi' }]] },
        { tools: [['send_file_to_user', { abs_file_path_list: file('private.txt') }]] },
        { text: 'Sent.' },
      )
      const { text, reasoning, usage } = await web.say(chat, 'Work')
      assert.match(reasoning, /`bash`\n\n```json\n{\n {2}"command": "echo hi"[^]*Stdout: hi/)
      assert.match(text, /📎 `private\.txt`[^]*Sent\.$/)
      assert.equal(usage.inputTokens + usage.cacheReadTokens, 100)
      assert.deepEqual((await web.run((_, helper) => helper.state.heard)).slice(0, 2), [
        'chat.tool_call',
        'chat.tool_result',
      ])
    },
  )

  await t.test("several questions are asked in DSH's dialog", async () => {
    const questions = [
      { question: 'Colour?', options: [{ label: 'Red' }, { label: 'Blue' }] },
      { question: 'Name?' },
    ]
    const calls = gateway.script(
      { text: 'Asking.', tools: [['ask_user', { query: 'Pick', questions }]] },
      { text: ['Blue ', 'it is.'] },
    )
    await web.answer({
      answers: [
        { id: '0', selected: ['Blue'] },
        { id: '1', selected: [], custom: '小明' },
      ],
    })
    assert.equal((await web.say(chat, 'Ask me')).text, 'Asking.\n\nBlue it is.')
    assert.deepEqual(
      (await web.dialogs())[0].questions.map(({ options }) => options),
      [[{ label: 'Red' }, { label: 'Blue' }], []],
    )
    assert.match(calls[1].results.at(-1), /Colour\?: Blue\nName\?: 小明/)
  })

  await t.test('a question that nobody answers is withdrawn', async (t) => {
    await set(t, { questionTimeoutMs: 300 })
    const calls = gateway.script({ tools: [['ask_user', { query: 'Well?' }]] })
    await web.answer()
    await web.say(chat, 'Ask me')
    assert.match(calls[1].results.at(-1), /did not answer in time/)
    assert.ok((await web.dialogs())[0].wasWithdrawn)
  })

  await t.test('new messages interrupt the turn, and arrive as one with a note', async () => {
    const { calls, turn } = await begin({ text: 'Counting', hold: never }, { text: 'Both.' })
    await web.run(
      async (_, helper, id) =>
        void (await Promise.all([helper.send(id, 'First'), helper.send(id, 'Second')])),
      chat,
    )
    assert.equal((await turn).end.kind, 'completed')
    await until(() => web.run((_, helper, id) => helper.agent(id).status === 'idle', chat))
    assert.deepEqual([calls.length, calls[0].wasCut], [2, true])
    assert.match(
      calls[1].said.at(-1),
      /^\[Your last turn was cut short[^]*"text":"Counting"}\n<\/earlier-messages>\n\nFirst\n\nSecond$/,
    )
  })

  await t.test('an automatic message does not interrupt, nor does any under queue', async (t) => {
    const automatic = async (_, helper, id) =>
      helper.agent(id).followup(
        (await helper.import('@deepseek-ai/dsh-llm')).createUserMessage({
          content: [{ type: 'text', text: 'Later' }],
          source: { kind: 'schedule' },
        }),
      )
    for (const send of [() => web.run(automatic, chat), async () => web.send(chat, 'Later')]) {
      const sent = latch()
      const { calls, turn } = await begin({ text: ['Slow ', sent.wait, 'end.'] })
      await send()
      sent.open()
      const first = await turn
      assert.equal(first.text, 'Slow end.')
      await web.turn(chat, first.next)
      assert.equal(calls[1].said.at(-1), 'Later')
      await set(t, { onBusyMessage: 'queue' })
    }
  })

  await t.test('under steer the message joins the running turn', async (t) => {
    await set(t, { onBusyMessage: 'steer' })
    const { calls, turn } = await begin(
      { text: ['Going ', () => relay.accepted('Turn left'), 'on.'] },
      { text: 'Steered.' },
    )
    await web.send(chat, `Turn left at @${file('private.txt')}`)
    const first = await turn
    assert.match(
      first.text + (await web.turn(chat, first.next)).text,
      /^Going on\.\n\n.*ⓘ That was the rest of the earlier reply.*\n\nSteered\.$/,
    )
    assert.deepEqual(
      [
        calls.length,
        calls[0].wasCut,
        calls[1].all.match(/Turn left/g).length,
        calls[1].all.includes('FILE BODY'),
      ],
      [2, false, 1, false],
    )
  })

  await t.test('a message right after Stop is not lost', async () => {
    const { calls, turn } = await begin({ text: 'Counting', hold: never }, { text: 'Heard.' })
    await web.run(
      async (ctx, helper, sessionId) => (
        await ctx.get('sessionController').cancel({ sessionId }),
        helper.send(sessionId, 'Next')
      ),
      chat,
    )
    assert.equal((await web.turn(chat, (await turn).next)).text, 'Heard.')
    assert.match(
      calls.at(-1).said.at(-1),
      /^\[Your last turn [^]*"text":"Counting"}\n<\/earlier-messages>\n\nNext$/,
    )
  })

  await t.test('a dropped socket loses and doubles no word, and runs nothing twice', async () => {
    const dropAfter = (text) => async () => (await relay.event('chat.delta', text), relay.cut())
    const calls = gateway.script(
      {
        text: ['One ', dropAfter('One'), 'two.'],
        tools: [['bash', { command: 'echo run >> runs' }]],
      },
      { text: [relay.reconnected, 'Three ', dropAfter('Three'), 'four.'] },
    )
    const { text, reasoning } = await web.say(chat, 'Go')
    assert.deepEqual(
      [text, calls.length, readFileSync(file('runs'), 'utf8')],
      ['One two.\n\nThree four.', 2, 'run\n'],
    )
    assert.match(reasoning, /recovered/)
  })

  await t.test(
    'an image and a file reach the agent, and one that is too large is refused by name',
    async () => {
      const sendFile = async (ctx, helper, id, name, base64) => {
        const attachment = await ctx
          .get('attachments')
          .saveFile({ name, data: Buffer.from(base64, 'base64') })
        const from = helper.log(id).length
        helper.agent(id).followup(
          (await helper.import('@deepseek-ai/dsh-llm')).createUserMessage({
            content: [{ type: 'file', attachment }],
            source: { kind: 'user' },
          }),
        )
        return helper.turn(id, from)
      }
      const calls = gateway.script()
      const uploaded = (name) =>
        readFileSync(new RegExp(`/[^"\\\\ ]+/uploads/${name}`).exec(calls.at(-1).all)[0])
      await web.say(chat, [
        { type: 'text', text: 'Look' },
        { type: 'image', mediaType: 'image/png', data: PNG, name: 'dot.png' },
      ])
      assert.ok(uploaded('dot\\.\\w+').length > 20)
      const large = randomBytes(9 << 20)
      await web.run(sendFile, chat, '数据.csv', large.toString('base64'))
      assert.ok(uploaded('[^"\\\\ /]+\\.csv').equals(large))
      assert.match(
        (await web.run(sendFile, chat, 'huge.csv', randomBytes(11 << 20).toString('base64'))).end
          .error.message,
        /huge\.csv is over .*10 MiB/,
      )
      assert.match((await web.say(chat, 'Never mind')).text, /did not get.*huge\.csv/)
      assert.equal(calls.length, 3)
    },
  )

  await t.test('a session that was archived or deleted is replaced, with its history', async () => {
    const id = await web.session('jiuwen-default')
    await web.say(id, 'The word is plum')
    for (const remove of [
      (session) => gateway.rpc('session.archive', { session_ids: [session] }),
      (session) => gateway.rpc('session.delete', { session_id: session }),
    ]) {
      await remove(await jiuwenId(id))
      const calls = gateway.script()
      assert.equal((await web.say(id, 'Which word?')).text, 'OK')
      assert.match(calls[0].said[0], /<host-instructions>[^]*plum[^]*Which word\?$/)
    }
  })

  await t.test("the gateway's models can be listed, and an unknown one is an error", async (t) => {
    await set(t, { modelDiscovery: true })
    const listed = await web.run((ctx) => ctx.llm.listModels('jiuwen'))
    assert.deepEqual(
      listed.map(({ id }) => id),
      ['jiuwen-default', 'jiuwen-swarm', 'jiuwen-model:scripted-1'],
    )
    assert.match((await web.command(chat, '/jiuwen model nope')).text, /no model nope.*scripted-1/)
    await set(t, { sessionOverrides: [{ preset: 'stand*', modelName: 'missing' }] })
    assert.equal(
      (await web.say(await web.session('jiuwen-default'), 'Hi')).end.error.code,
      'JIUWEN_UNKNOWN_MODEL',
    )
  })

  await t.test('a plan is reviewed, revised and approved', async () => {
    const id = await web.session('jiuwen-default')
    assert.equal((await web.command(id, '/jiuwen mode Agent.Work.Plan')).kind, 'success')
    const planning = gateway.script({ tools: [['enter_plan_mode', {}]] })
    await web.say(id, 'Plan it')
    writeFileSync(/\/\S+\.md/.exec(planning[1].results[0])[0], '# Plan\n1. Do it')
    const calls = gateway.script(
      { tools: [['exit_plan_mode', {}]] },
      { tools: [['exit_plan_mode', {}]] },
      { text: 'Executing.' },
    )
    await web.answer(
      { answers: [{ id: '0', selected: [], custom: 'Add tests' }] },
      { answers: [{ id: '0', selected: ['Approve'] }] },
    )
    const { text, reasoning } = await web.say(id, 'Show me')
    const [review] = (await web.dialogs())[0].questions
    assert.deepEqual(
      [text, review.detail, review.intent.kind, calls[1].results.at(-1)],
      ['Executing.', '# Plan\n1. Do it', 'plan-review', 'Add tests'],
    )
    assert.match(reasoning, /Plan mode ended/)
  })

  await t.test(
    'a timeout or an error after some text keeps that text, and the next turn runs',
    async (t) => {
      const id = await web.session('jiuwen-default')
      gateway.script({ text: 'Begun.', tools: [['bash', { command: 'true' }]] }, { status: 401 })
      assert.match(
        (await web.say(id, 'Fail')).text,
        /^Begun\.\n\n⚠ This reply is incomplete\. .*scripted failure/,
      )
      await withTimeScale(t, async (scale) => {
        await set(t, { requestTimeoutMs: 5000 * scale })
        gateway.script({ text: 'So far', hold: never })
        assert.match(
          (await web.say(id, 'Stall')).text,
          /^So far\n\n⚠ This reply is incomplete\. .*requestTimeoutMs/,
        )
      })
      await set(t, { requestTimeoutMs: 60_000 })
      assert.equal((await web.say(id, 'Again')).text, 'OK')
    },
  )

  await t.test('permission prompts', async (t) => {
    await gateway.rpc('permissions.tools.update', { tool: 'write_file', level: 'ask' })
    await gateway.rpc('config.set', { permissions_profile: 'default' })
    const id = await web.session('jiuwen-default')
    /** Leaves a turn at an open dialog. */
    async function prompted(...names) {
      await web.answer()
      const calls = gateway.script({ tools: names.map(write) })
      const from = await web.send(id, 'Write')
      await until(async () => (await web.dialogs()).length === 1)
      return { calls, from }
    }

    await t.test('show the tool and its arguments, one at a time when parallel', async () => {
      gateway.script({ tools: ['a', 'b', 'c'].map(write) }, { text: 'Done.' })
      await web.answer('allowed-once', 'rejected', 'allowed-once')
      assert.equal((await web.say(id, 'Write three')).text, 'Done.')
      const dialogs = await web.dialogs()
      const asked = dialogs.map(
        ({ displayReason }) => /• file_path\W+(\/.*?)[”"]/.exec(displayReason.zh)[1],
      )
      assert.deepEqual(
        [dialogs[0].toolName, new Set(asked).size, asked.map(existsSync)],
        ['write_file', 3, [true, false, true]],
      )
    })

    await t.test('are refused on a timeout', async (t) => {
      await set(t, { approvalTimeoutMs: 300 })
      await web.turn(id, (await prompted('late')).from)
      assert.ok(!existsSync(file('late')))
    })

    await t.test(
      'left open by Stop, a new message or a killed DSH never swallow the next message',
      async () => {
        const restart = async () => (await web.stop('SIGKILL'), (web = await start()))
        for (const [name, leave] of Object.entries({
          stop: () => web.cancel(id),
          message() {},
          restart,
        })) {
          const { calls } = await prompted('x', 'y')
          await leave()
          await web.send(id, `After ${name}`)
          await until(
            () => calls.at(-1).said.at(-1).endsWith(`After ${name}`),
            `the message after ${name}`,
          )
          await until(() => web.run((_, helper, own) => helper.agent(own).status === 'idle', id))
          assert.ok(!existsSync(file('x')) && !existsSync(file('y')))
        }
      },
    )

    await t.test('are allowed unasked under full access', async () => {
      await web.command(id, '/permission danger-full-access')
      await web.answer()
      gateway.script({ tools: [write('free')] })
      assert.match((await web.say(id, 'Write')).reasoning, /full access/)
      assert.deepEqual([existsSync(file('free')), await web.dialogs()], [true, []])
    })
  })

  await t.test('if the gateway dies, the reply says so and keeps what had arrived', async (t) => {
    await set(t, { recoverWindowMs: 3000 })
    const { turn } = await begin({ text: 'So far', hold: never })
    await gateway.kill()
    assert.match((await turn).text, /^So far\n\n⚠ This reply is incomplete\. .*gateway/)
  })
})
