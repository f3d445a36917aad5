/** What Jiuwen's chat tells a person in the real Web UI, in English and in Chinese. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { addon } from '../../lib/addon.js'
import { historyIn, startWorld } from '../support/agreement.js'
import { addWorkspace, LOCALES, openChatPage } from '../support/chat-page.js'
import { latch, until } from '../support/index.js'
import { callHost } from '../support/pair.js'

const never = new Promise(() => {})
const countIn = (call, text) => call.all.split(text).length - 1

test("Jiuwen's chat in each language", async (t) => {
  const { gateway, relay, install, web } = await startWorld(t, {
    chatMod: 'agent',
    recoverWindowMs: 120_000,
  })
  await web.run(
    (_, { state }) => void Object.assign(state, { showsApprovals: true, showsQuestions: true }),
  )
  await web.session('jiuwen-default')
  await addWorkspace(web, install.cwd)

  for (const locale of LOCALES)
    await t.test(locale, async (t) => {
      const { page, pick, button, idle, type, shown, command, newChat, assertForPerson } =
        await openChatPage(t, web, locale)
      /** Sends a message, and returns the model's first call once the reply is on the screen. */
      async function say(text, reply) {
        await idle()
        const calls = gateway.scriptFor(text, { text: reply })
        await type(text)
        await shown(reply)
        await idle()
        return calls[0]
      }
      await page
        .getByRole('button', { name: /Jiuwen/ })
        .last()
        .waitFor()

      await t.test(
        'the command is described, and its help starts with what people need',
        async () => {
          await page.getByRole('textbox').last().click()
          await page.keyboard.type('/jiuw')
          await shown(/sessions, models, skills/, /查看和管理会话/)
          for (const _ of '/jiuw') await page.keyboard.press('Backspace')
          const lines = assertForPerson(await command('help')).split('\n')
          assert.deepEqual(
            lines.slice(0, 5).map((line) => /^\/jiuwen (\w+)/.exec(line)[1]),
            ['status', 'mode', 'model', 'supplement', 'interrupt'],
          )
        },
      )

      await t.test(
        'status names only a mode and a session that exist, and words its warnings',
        async () => {
          await command('mode default')
          const status = assertForPerson(await command('status'))
          assert.match(
            status,
            pick(
              /^Jiuwen session: none yet\nMode: agent\.work\.normal$/m,
              /^九问会话：尚未创建\n模式：agent\.work\.normal$/m,
            ),
          )
          assert.match(
            status,
            pick(/chatMod is not a setting/, /没有名为 jiuwen\.chatMod 的设置项/),
          )
          assert.match(
            await command('interrupt'),
            pick(/^Nothing is running/, /^当前没有进行中的回答/),
          )
        },
      )

      await t.test('each answer and each mistake is in the language', async () => {
        await say('Hello', 'First reply.')
        for (const line of [
          'mode',
          'mode sideways',
          'model',
          'sesions',
          'rename',
          'pin maybe',
          'delete',
          'pause',
          'plan-status',
          'cron',
          'supplement more',
        ])
          assert.match(
            assertForPerson(await command(line)),
            pick(/^[^\p{sc=Han}]+$/u, /\p{sc=Han}/u),
            line,
          )
        const id = await web.session('jiuwen-default')
        for (const { usage } of addon().subcommands())
          assertForPerson(
            (await web.command(id, `/jiuwen help ${usage.split(' ')[0]}`)).text.replace(
              /\/jiuwen [^:：]+/g,
              '',
            ),
          )
      })

      await t.test('a change of mode keeps every turn, once', async () => {
        await newChat('jiuwen-default')
        await say('Ask1', 'Reply1')
        await command('mode agent.code.normal')
        await say('Ask2', 'Reply2')
        await command('mode default')
        const call = await say('Ask3', 'Reply3')
        assert.deepEqual(
          ['Ask1', 'Reply1', 'Ask2', 'Reply2', 'Ask3'].map((text) => countIn(call, text)),
          [1, 1, 1, 1, 1],
        )
      })

      await t.test('an empty reply says so', async () => {
        gateway.script({ text: '' })
        await type('Say nothing')
        await shown(/ended its turn without writing an answer/, /没有给出文字回答/)
      })

      await t.test('a supplement leaves the whole reply on the screen', async () => {
        await idle()
        const taken = () => relay.event('chat.input_received', `Also ${locale}`)
        const calls = gateway.script(
          { text: ['One two ', taken, 'nineteen twenty'] },
          { text: 'Added.' },
        )
        await type('Count')
        await shown('One two')
        await type(`/jiuwen supplement Also ${locale}`)
        await shown('Added.')
        await idle()
        await shown('nineteen twenty')
        await shown(/rest of the earlier reply/, /前一个回答的剩余部分/)
        assert.deepEqual(
          [countIn(calls[1], 'One two nineteen twenty'), countIn(calls[1], `Also ${locale}`)],
          [1, 1],
        )
      })

      await t.test('/jiuwen interrupt is Stop, and the model gets the text so far', async () => {
        gateway.script({ text: 'Half of it', hold: never })
        await type('Go far')
        await shown('Half of it')
        await type('/jiuwen interrupt')
        await shown(/^Stopped$/, /^已停止$/)
        const call = await say('Go on', 'Going on.')
        assert.match(
          call.said.at(-1),
          /^\[Your last turn was stopped by the user[^]*"unfinished: .*Half of it/,
        )
      })

      await t.test('only a reply that was cut off is called interrupted', async () => {
        await newChat('jiuwen-default')
        await say('Start', 'Started.')
        // The second message waits in the box, and goes between the answer and the end of its turn.
        const typed = latch()
        const calls = gateway.script(
          { text: 'Whole reply.', hold: typed.wait() },
          { text: 'Next reply.' },
        )
        await type('First')
        await shown('Whole reply.')
        await page.keyboard.insertText('Second')
        relay.forgetFrames()
        typed.open()
        await relay.event('chat.final', 'Whole reply.')
        await page.keyboard.press('Enter')
        await shown('Next reply.')
        await idle()
        const interrupted = pick(
          /Interrupted by your new message.*“A message while a turn runs”/,
          /被你的新消息打断.*“回答过程中收到新消息时”/,
        )
        assert.deepEqual(
          [await page.getByText(interrupted).count(), calls[1].said.at(-1)],
          [0, 'Second'],
        )

        gateway.script({ text: 'Cut reply', hold: never }, { text: 'Last reply.' })
        await type('Third')
        await shown('Cut reply')
        await type('Fourth')
        await shown('Last reply.')
        await shown(interrupted)
      })

      await t.test('a dialog names its tool and its arguments', async (t) => {
        await idle()
        const dialog = page.locator('[data-approval-scroll]')
        gateway.script(
          { tools: [['bash', { command: 'echo "a\\b"\nls' }]] },
          { text: 'Left alone.' },
        )
        await type('Run it')
        assert.match(
          assertForPerson(await dialog.innerText()),
          pick(
            /^Jiuwen wants to run (bash|a command)\. • command: “echo "a\\b" ⏎ ls”/,
            /^九问请求运行 (bash|一条命令)。 • command：“echo "a\\b" ⏎ ls”/,
          ),
        )
        await button('Reject', '拒绝').click()
        await shown('Left alone.')
        await idle()

        await web.update('uplink', { jiuwen: { toolApproval: 'dsh' } })
        t.after(() => web.update('uplink', { jiuwen: { toolApproval: '' } }))
        gateway.script(...callHost(['glob', { pattern: '*.md' }]), { text: 'Listed.' })
        await type('List them')
        assert.match(await dialog.innerText(), /glob[.。] • pattern(: |：)“\*\.md”/)
        await button('Allow once', '允许一次').click()
        await shown('Listed.')
      })

      await t.test('a deleted session is not named', async () => {
        await command('delete confirm')
        assert.match(
          await command('status'),
          pick(/session: none, as it was deleted/, /九问会话：已被删除/),
        )
      })

      await t.test(
        'Stop after the gateway has died says what to do, and not to the model',
        async () => {
          await newChat('jiuwen-default')
          gateway.script({ text: 'So far', hold: never })
          await type('Count')
          await shown('So far')
          await gateway.kill()
          const lost = pick(
            /connection to the JiuwenSwarm gateway was lost here.*jiuwenswarm-app/,
            /连接在此处断开.*jiuwenswarm-app/,
          )
          await shown(lost)
          await button('Stop generating', '停止生成').click()
          await idle()
          await shown(lost)
          await type('Anyone?')
          const failure = page.getByText(pick(/is not available/, /无法使用.*九问网关/)).last()
          assert.match(
            assertForPerson(await failure.innerText()),
            pick(/“Gateway address”/, /“网关地址”/),
          )
          await gateway.start()
          const call = await say('Go on', 'Back again.')
          assert.deepEqual(
            historyIn(call).map(({ text, status }) => [text, /stopped|failed/.exec(status)?.[0]]),
            [
              ['Count', 'stopped'],
              ['So far', 'stopped'],
              ['Anyone?', 'failed'],
            ],
          )
        },
      )
    })

  await t.test('a turn that another client cancels is not shown as whole', async () => {
    const id = await web.session('jiuwen-default')
    gateway.script({ text: 'Half', hold: never })
    const from = await web.send(id, 'Count')
    await web.streamed(id, 'Half')
    const { session_id: session } = await relay.event('chat.delta', 'Half')
    await gateway.rpc('chat.interrupt', { session_id: session, intent: 'cancel' })
    assert.match((await web.turn(id, from)).text, /^Half\n\n⚠ /)
    const calls = gateway.scriptFor('Go on')
    await web.say(id, 'Go on')
    await until(() => calls.length > 0)
    assert.deepEqual(
      historyIn(calls[0]).map(({ text }) => text),
      ['Half'],
    )
  })
})
