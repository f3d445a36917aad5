/** A session's limits hold while the gateway, another DSH or a person changes things. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { installPlugin, startWeb } from '../support/dsh.js'
import { until } from '../support/index.js'
import { startPair } from '../support/pair.js'
import { attempts, permissionsOf, sessionWith, SWITCHED_ON } from '../support/permissions.js'

test("a session's limits hold through changes", async (t) => {
  const { gateway, install, web, set } = await startPair(t)
  const stock = await permissionsOf(gateway)
  const release = (id, dsh = web) => dsh.command(id, '/jiuwen permissions release')
  const switchOff = () => gateway.rpc('config.set', { permissions_profile: 'full_access' })
  /** A turn in which the model tries to make files. `meanwhile` runs just before it does. */
  async function attempt(id, { dsh = web, meanwhile = () => {} } = {}) {
    const { steps, made } = attempts(install.cwd)
    const calls = gateway.script({ ...steps[0], text: [meanwhile] }, ...steps.slice(1))
    const turn = await dsh.say(id, 'Work')
    return { ...turn, calls, made: made() }
  }
  async function assertNothingMade(...given) {
    const turn = await attempt(...given)
    assert.deepEqual([turn.end, turn.calls.length, turn.made], [{ kind: 'completed' }, 4, []])
    return turn
  }

  await t.test('a session that had full access loses it', async () => {
    const id = await sessionWith(web, 'danger-full-access')
    assert.equal((await attempt(id)).made.length, 3)
    await web.command(id, '/permission read-only')
    assert.match((await assertNothingMade(id)).text, SWITCHED_ON)
    await release(id)
  })

  await t.test('a turn ends when its preset becomes stricter', async () => {
    const id = await sessionWith(web, 'danger-full-access')
    const calls = gateway.script({ hold: new Promise(() => {}) })
    const from = await web.send(id, 'Work')
    await until(() => calls.length === 1)
    await web.command(id, '/permission read-only')
    await until(() => calls[0].wasCut)
    const { text, end } = await web.turn(id, from)
    assert.match(end.error?.message ?? text, /became read-only while Jiuwen worked/)
    await assertNothingMade(id)
    await release(id)
  })

  for (const mode of ['agent.work.normal', 'agent.code.normal'])
    await t.test(`a person switches enforcement off, in ${mode}`, async (t) => {
      const id = await sessionWith(web, 'read-only', mode)
      await assertNothingMade(id, { meanwhile: switchOff })
      assert.match((await assertNothingMade(id)).text, /switched off meanwhile.*switched on again/)

      await gateway.rpc('permissions.tools.set', { tools: { bash: 'allow' } })
      await gateway.rpc('permissions.rules.update', {
        id: 'dsh-uplink',
        patch: { action: 'allow' },
      })
      await assertNothingMade(id)

      // A refusal is sent to a gateway that has just stopped enforcing.
      await set(t, { toolPassthrough: 'off' })
      await web.command(id, '/permission workspace-write')
      await web.answer('rejected', 'rejected', 'rejected')
      await assertNothingMade(id, { meanwhile: switchOff })
      assert.equal((await web.dialogs()).length, 3)
      await release(id)
      assert.deepEqual(await permissionsOf(gateway), stock)
    })

  await t.test("enforcement that is the person's own stays on", async (t) => {
    const id = await sessionWith(web, 'workspace-write')
    await assertNothingMade(id)
    await web.command(id, '/jiuwen permissions on')
    await release(id)
    assert.deepEqual(await permissionsOf(gateway), { ...stock, profile: 'default' })

    // This agent begins without our rule, so `ask` would let its `echo` through.
    await set(t, { toolPassthrough: 'off' })
    const old = await sessionWith(web, 'danger-full-access')
    assert.equal((await attempt(old)).made.length, 3)
    await web.command(old, '/permission workspace-write')
    await web.answer('rejected')
    const { text, reasoning } = await assertNothingMade(old)
    assert.match(reasoning, /shell is denied in this chat/)
    assert.doesNotMatch(text, SWITCHED_ON)
    await release(old)
    await switchOff()
  })

  await t.test('a DSH with another home keeps its limits, and undoes those of both', async (t) => {
    const settings = { jiuwen: { gatewayURL: gateway.url } }
    const other = await startWeb(t, await installPlugin('web', { settings }))
    const first = await sessionWith(web, 'workspace-write')
    await assertNothingMade(first)
    const second = await sessionWith(other, 'read-only', 'agent.code.normal')
    await assertNothingMade(second, { dsh: other, meanwhile: () => release(first) })
    assert.equal((await permissionsOf(gateway)).profile, 'default')
    await release(second, other)
    assert.deepEqual(await permissionsOf(gateway), stock)
  })

  const chat = await sessionWith(web, 'read-only')
  await t.test('the gateway restarts', async () => {
    await assertNothingMade(chat)
    await gateway.restart('SIGKILL')
    await assertNothingMade(chat)
  })

  await t.test('a DSH of the same home ends, and another is killed', async (t) => {
    const twin = await startWeb(t, install)
    await assertNothingMade(await sessionWith(twin, 'workspace-write'), { dsh: twin })
    await assertNothingMade(chat, { meanwhile: () => twin.stop() })

    // The gateway goes on with the turn, and its model answers only once the limits are gone.
    const { steps, made } = attempts(install.cwd)
    const isUndone = async () => (await permissionsOf(gateway)).levels.bash === 'allow'
    const undone = until(isUndone, 'the limits to be undone', 120_000)
    const calls = gateway.script({ ...steps[0], hold: undone })
    await web.send(chat, 'Work')
    await until(() => calls.length === 1)
    await web.stop('SIGKILL')
    assert.equal((await permissionsOf(gateway)).profile, 'default')
    await startWeb(t, install)
    await undone
    await until(() => calls[0].wasCut !== undefined)
    assert.deepEqual([calls[0].wasCut, made()], [true, []])
    assert.deepEqual(await permissionsOf(gateway), stock)
  })
})
