/** What Jiuwen's model has, against what DSH's transcript shows. */
import assert from 'node:assert/strict'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Conversation, historyIn, requestOf, startWorld, wander } from '../support/agreement.js'
import { until } from '../support/index.js'
import { callHost } from '../support/pair.js'

test("Jiuwen's model has what the transcript shows", async (t) => {
  const world = await startWorld(t)
  const { gateway } = world
  const web = () => world.web
  const jiuwenId = async (id) =>
    /Jiuwen session: (\S+)/.exec((await world.web.command(id, '/jiuwen status')).text)[1]
  /** A conversation of two turns and then these steps. */
  async function after(...steps) {
    const chat = await Conversation.start(world)
    for (const step of ['turn', 'turn', ...steps]) await chat[step]()
    return chat
  }

  await t.test('a first message that is stopped at once is never a request', async () => {
    const id = await world.web.session('jiuwen-default')
    const from = await world.web.send(id, 'delete the build folder')
    const isTaken = async () => {
      const { sessions } = await gateway.rpc('session.list')
      return sessions.some(({ message_count: count }) => count > 0)
    }
    await until(isTaken)
    await world.web.cancel(id)
    await world.web.turn(id, from)
    const calls = gateway.script()
    await world.web.say(id, 'list the files')
    const call = calls.at(-1)
    assert.equal(call.all.match(/delete the build folder/g).length, 1)
    assert.doesNotMatch(requestOf(call), /delete the build/)
    assert.match(call.said.at(-1), /stopped by the user[^]*\n\nlist the files$/)
  })

  await t.test('of a stopped reply, it is given what it lacks, and told of the stop', async () => {
    const chat = await after()
    await chat.stopAfter('text')
    const { call } = await chat.turn()
    assert.match(call.said.at(-1), /^\[Your last turn was stopped by the user[^]*"unfinished: /)
  })

  await t.test('every turn is there once after a change between work and code', () =>
    after('changeMode', 'turn', 'changeMode', 'compact', 'changeMode'),
  )

  await t.test('a supplement that was stopped does not come back as a request', () =>
    after('supplement', 'stopSupplement', 'turn'),
  )

  await t.test(
    'a message that comes while a tool runs reaches the very next call of the model',
    async () => {
      const id = await web().session('jiuwen-default')
      /** Returns how often the model's calls, from the one after the tool, have a message. */
      async function steerDuringTool(text) {
        await web().run(
          (ctx, helper, ...message) => {
            const stop = ctx.on(
              'tools/execute',
              async (_, next) => (stop(), await helper.send(...message, 'steer'), next()),
            )
          },
          id,
          text,
        )
        world.relay.forgetFrames()
        const calls = gateway.script(...callHost(['glob', { pattern: `*.${text.length}` }]))
        assert.equal((await web().say(id, 'Look')).end.kind, 'completed')
        return calls.slice(2).map((call) => call.all.split(text).length - 1)
      }
      assert.deepEqual(await steerDuringTool('Only the new ones'), [1])
    },
  )

  await t.test("a message that races the result of Jiuwen's own tool is read, once", async () => {
    await (await after('raceOwnTool', 'raceOwnTool')).turn()
  })

  await t.test(
    'messages that the gateway deletes as a loop are named, and sent again',
    async () => {
      const id = await web().session('jiuwen-default')
      const round = {
        tools: [
          ['glob', { pattern: '*.same' }],
          ['glob', { pattern: '*.too' }],
        ],
      }
      async function say(text, ...steps) {
        const calls = gateway.script(...steps, { text: `Re-${text}` })
        const reply = await web().say(id, `Ask-${text}`)
        const known = new Set(calls.at(-1).all.match(/(Ask|Re)-\d/g))
        return [[...known].join(' '), /took that for a loop/.test(reply.text)]
      }
      await say(1, round)
      assert.deepEqual(await say(2, round, round), ['Ask-1 Re-1 Ask-2', false])
      assert.deepEqual(await say(3, round), ['Ask-1', true])
      assert.deepEqual(await say(4), ['Ask-1 Re-3 Re-1 Ask-2 Re-2 Ask-3 Ask-4', false])
    },
  )

  await t.test('a socket that reconnects repeats nothing', async () => {
    const { call } = await (await after('cutSocket')).turn()
    assert.match(call.said.at(-1), /^tag\d+z$/)
  })

  await t.test('a session that the gateway may have unloaded gets its last turn', async () => {
    const chat = await after()
    const folder = join(world.install.home, 'uplink/sessions')
    const file = readdirSync(folder)
      .map((name) => join(folder, name))
      .find((path) => readFileSync(path, 'utf8').includes(chat.id))
    const mapping = JSON.parse(readFileSync(file, 'utf8'))
    mapping.snapshot.usedAt -= 2 * 3_600_000
    writeFileSync(file, JSON.stringify(mapping))
    const calls = gateway.script()
    assert.match((await world.web.say(chat.id, 'Back')).reasoning, /two idle hours/)
    assert.equal(calls[0].said.at(-1).match(/tag\d+z/g).length, 2)
  })

  for (const [signal, withDsh] of [
    ['SIGTERM', false],
    ['SIGKILL', true],
  ]) {
    const title = `after a ${signal} of the gateway${withDsh ? ' and DSH' : ''}`
    await t.test(title, async (t) => {
      const single = await Conversation.start(world)
      await single.turn()
      const plain = await after()
      const plainId = await jiuwenId(plain.id)
      const prompted = await after('question')
      const compacted = await after('compact', 'turn')
      const team = await world.web.session('jiuwen-swarm')
      await world.web.answer('allowed-once')
      await world.web.say(team, 'The word is plum')
      const stoppedReply = await after()
      await stoppedReply.stopAfter('text')
      const stoppedAtOnce = await after()
      await stoppedAtOnce.stopAfter(0)
      const running = await after()
      await running.restartGateway(signal, true)
      if (withDsh) await world.restartDsh(signal)

      const chats = { single, plain, prompted, compacted, running }
      for (const [name, chat] of Object.entries(chats)) {
        await t.test(`a ${name} conversation goes on`, async () => {
          await chat.reopen()
          await chat.turn()
          await chat.turn()
        })
      }
      await t.test('a stopped turn is handed over with its mark, also in a branch', async () => {
        await stoppedAtOnce.reopen()
        await stoppedAtOnce.fork()
        for (const chat of [stoppedReply, stoppedAtOnce]) {
          await chat.reopen()
          const { call } = await chat.turn()
          assert.ok(
            historyIn(call).some(({ status }) => /request was stopped by the user/.test(status)),
            call.said.at(-1),
          )
        }
      })
      await t.test('the plain one in its own Jiuwen session', async () => {
        assert.equal(await jiuwenId(plain.id), plainId)
      })
      await t.test('a team goes on', async () => {
        await world.web.select(team, 'jiuwen-swarm')
        const calls = gateway.script()
        await world.web.answer('allowed-once')
        await world.web.say(team, 'Which word?')
        assert.equal(calls[0].all.match(/The word is plum/g).length, 1)
      })
      await t.test('one marker is left on the gateway', async () => {
        const { sessions } = await gateway.rpc('session.list', { limit: 100 })
        assert.equal(sessions.filter(({ title }) => title.startsWith('dsh-uplink:')).length, 1)
      })
    })
  }

  for (const seed of [1, 2, 3])
    await t.test(`seed ${seed}`, () => wander(world, seed, { steps: 7, restarts: 1 }))
})
