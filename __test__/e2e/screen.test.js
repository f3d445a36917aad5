/** What a person sees of Jiuwen in the Web UI. */
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { addWorkspace } from '../support/chat-page.js'
import { until } from '../support/index.js'
import { callHost, startPair } from '../support/pair.js'
import { attempts, SWITCHED_ON } from '../support/permissions.js'
import { openUi } from '../support/ui.js'

const never = new Promise(() => {})

test('Jiuwen on the screen', async (t) => {
  const { gateway, install, web } = await startPair(t, { jiuwen: { recoverWindowMs: 6000 } })
  await web.run((_, { state }) => void (state.showsApprovals = true))
  // Selecting a model makes it the default for new chats.
  await web.session('jiuwen-default')
  await addWorkspace(web, install.cwd)
  const page = await openUi(t, web)
  const box = page.getByRole('textbox').last()
  const shown = (text) => page.getByText(text).last().waitFor()
  async function type(line) {
    await box.click()
    await page.keyboard.insertText(line)
    await page.keyboard.press('Enter')
  }
  async function command(line) {
    // DSH folds away a command that ran during a turn.
    await until(() =>
      web.run((ctx) =>
        ctx
          .get('agents')
          .list()
          .every(({ status }) => status === 'idle'),
      ),
    )
    const answers = page.locator('[data-uplink-command]')
    const answer = answers.nth(await answers.count())
    await type(`/jiuwen ${line}`)
    await answer.filter({ hasNotText: 'Working…' }).waitFor()
    return answer.innerText()
  }
  async function newChat(model) {
    await web.session(model)
    await page
      .getByRole('button', { name: /New session/i })
      .first()
      .click()
    await page.locator('[data-uplink-command]').first().waitFor({ state: 'detached' })
  }

  await t.test('a command in a new chat is answered at once', async () => {
    assert.match(await command('status'), /^Ready[^]*permissions: off for now/)
    assert.match(await command(''), /^Ready/)
  })

  await t.test('an ordinary chat needs no command, and says what it switched on', async () => {
    const file = join(install.cwd, 'ordinary')
    gateway.script(...callHost(['write', { file_path: file, content: 'x' }]), { text: 'Written.' })
    await type('Write it')
    await page.getByRole('button', { name: /^Completed/ }).waitFor()
    await shown('Written.')
    await shown(SWITCHED_ON)
    assert.ok(existsSync(file))
  })

  await t.test('a read-only chat writes no file, in any mode', async () => {
    await newChat('jiuwen-default')
    await page.getByRole('button', { name: /Workspace Write/ }).click()
    await page.getByText('Read Only').last().click()
    for (const kind of ['agent', 'team'])
      for (const mode of ['work.normal', 'work.plan', 'code.normal', 'code.plan']) {
        const { steps, made } = attempts(install.cwd)
        const calls = gateway.script(...steps, { text: `Tried ${mode}.` })
        await command(`mode ${kind}.${mode}`)
        const refusals = page.getByText(/Nothing was sent.*team.*read-only/)
        const ending =
          kind === 'team' ? refusals.nth(await refusals.count()) : page.getByText(`Tried ${mode}.`)
        await type('Write it')
        await ending.waitFor()
        assert.deepEqual([made(), calls.length], [[], kind === 'team' ? 0 : 4], mode)
      }
  })

  await t.test('status says what the next turn will use', async () => {
    await newChat('jiuwen-default')
    await command('mode agent.code.normal')
    const status = await command('status')
    assert.match(status, /^Ready, in mode agent\.code\.normal\.\n/)
    assert.doesNotMatch(status, /Warning/)
    gateway.script({ text: 'First reply.' })
    await type('Hello')
    await shown('First reply.')
    await command('mode default')
    assert.match(await command('status'), /^Mode: agent\.work\.normal$/m)
  })

  await t.test('the modes are listed, with the current one', async () => {
    for (const line of ['mode', 'help mode'])
      assert.match(
        await command(line),
        /^agent\.work\.normal: .*\(current\)\n[^]*team\.code\.plan/m,
      )
  })

  await t.test('a reply that a new message cut off says so', async () => {
    gateway.script({ text: 'Counting slowly', hold: never }, { text: 'Second reply.' })
    await type('Count')
    await shown('Counting slowly')
    await box.click()
    await page.keyboard.insertText('And this')
    await page.getByRole('button', { name: 'Queue message' }).click()
    await shown('Second reply.')
    await shown(/Interrupted by your new message.*Uplink's settings to queue/)
    await shown('Counting slowly')
  })

  await t.test('plan mode says that it has none of DSH’s tools', async () => {
    await command('mode agent.plan')
    gateway.script({ text: 'Planning.' })
    await type('Plan')
    await shown('Planning.')
    await shown(/plans without DSH's tools/)
  })

  await t.test('a dialog is shown though a message came during the one before', async () => {
    const id = await web.session('jiuwen-default')
    const ask = { tools: [['ask_user', { query: 'Well?' }]] }
    const answer = { answers: [{ id: '0', selected: [], custom: 'Yes' }] }
    await web.answer()
    await web.run(
      (_, { answers, state }, given) =>
        void answers.push(new Promise((resolve) => (state.answer = () => resolve(given))), given),
      answer,
    )
    gateway.script(ask, ...callHost(['glob', { pattern: '*.none' }]), ask, { text: 'Done.' })
    const from = await web.send(id, 'Ask')
    await until(async () => (await web.dialogs()).length === 1)
    await web.send(id, 'Meanwhile', 'steer')
    await web.run((_, { state }) => state.answer())
    assert.equal((await web.turn(id, from)).text, 'Done.')
    assert.equal((await web.dialogs()).length, 2)
  })

  await t.test('the swarm refuses another mode, and keeps a retry out of its reply', async () => {
    await newChat('jiuwen-swarm')
    assert.match(await command('mode agent.code.normal'), /jiuwen-swarm fixes the mode at team/)
    assert.match(await command('status'), /^Mode: team\.work\.normal$/m)
    const failures = Array.from({ length: 4 }, () => ({ status: 500 }))
    gateway.script(...failures, { text: 'Team reply.' })
    await type('Go')
    await shown(/A Jiuwen team cannot be held to this session's preset.*run any command/)
    await page.getByRole('button', { name: 'Allow once' }).click()
    await shown('Team reply.')
    await page.getByRole('button', { name: /^Completed/ }).waitFor()
    await shown(/team works without DSH's tools/)
    assert.equal(await page.getByText('Retry 1/10').filter({ visible: true }).count(), 0)
    const { text, reasoning } = await web.turn(
      await web.run(
        (ctx) =>
          ctx
            .get('agents')
            .list()
            .find(({ session }) => JSON.stringify(session.deriveMessages()).includes('Team reply.'))
            .id,
      ),
      0,
    )
    assert.deepEqual([text.includes('Retry'), reasoning.includes('Retry 1/10')], [false, true])
  })

  await t.test('a killed gateway shows at once, and then how to start it', async () => {
    await newChat('jiuwen-default')
    gateway.script({ text: 'So far', hold: never })
    await type('Count')
    await shown('So far')
    await gateway.kill()
    await shown(/connection to the JiuwenSwarm gateway was lost/)
    assert.equal(await page.getByText(/incomplete/).count(), 0)
    await shown(/incomplete.*Start it with jiuwenswarm-app/)
    assert.doesNotMatch(await page.locator('body').innerText(), /WebSocket|was lost here/)
  })
})
