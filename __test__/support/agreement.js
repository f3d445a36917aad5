/**
 * Mixes everything that can happen to a conversation, and holds what Jiuwen's model receives
 * against DSH's transcript. Each message and each piece of a reply has a tag of its own.
 * The marks are compared too: what was stopped or failed must say so, and nothing else may.
 */
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { installPlugin, startWeb } from './dsh.js'
import { startGateway } from './gateway.js'
import { startGatewayRelay } from './gateway-relay.js'
import { until } from './index.js'
import { callHost } from './pair.js'
import { random } from './random.js'

const TAG = /tag\d+z/g
const tagsIn = (text) => text.match(TAG) ?? []
const never = new Promise(() => {})
const STOPPED = /^this request was stopped by the user/
const FAILED = /^this request failed/

let ownCalls = 0
/** Each differs, or Jiuwen takes them for a loop and cuts them out of its context. */
const ownCall = () => ['glob', { pattern: `*.none${++ownCalls}` }]

/** What the model is asked to do in this call, without the history that it is handed. */
export const requestOf = (call) =>
  call.said.at(-1).replace(/<earlier-messages>[^]*<\/earlier-messages>/, '')

/** The history that was handed over in a call, as its lines. */
export const historyIn = (call) =>
  // A message that the gateway has rebuilt from its history has no envelope.
  [...call.said, ...call.body.messages.map(({ content }) => String(content))].flatMap((text) =>
    text
      .split('\n')
      .filter((line) => line.startsWith('{"from":'))
      .map((line) => JSON.parse(line)),
  )

export async function startWorld(t, jiuwen) {
  const gateway = await startGateway(t)
  const relay = await startGatewayRelay(t, gateway.port)
  const install = await installPlugin('web', {
    settings: {
      jiuwen: {
        gatewayURL: `127.0.0.1:${relay.port}`,
        toolAllowlist: 'glob',
        ...jiuwen,
      },
    },
  })
  const world = { gateway, relay, install, web: await startWeb(t, install) }
  world.restartDsh = async (signal) => {
    await world.web.stop(signal)
    world.web = await startWeb(t, install)
  }
  return world
}

export class Conversation {
  static #tags = 0
  /** The tags of messages that were stopped or failed before the agent was seen to start. */
  #mayBeMissing = new Set()
  /** Pieces of a reply that the model may have finished in the instant of a cut. */
  #mayBeTwice = new Set()
  /** The history that may have gone with one of those messages. It is sent again if that is in doubt. */
  #mayBeResent = new Set()
  /** The tags that the model had in the last whole turn. */
  #received = []
  #mayRepeat = false
  /** By tag, the words that the mark of a request or a reply must have. Other tags have no mark. */
  #marks = new Map()
  /** The tags whose mark depends on the instant of a cut. */
  #mayBeMarked = new Set()
  #isInCodeMode = false

  /** The tags that were not there exactly once, for one of those reasons. */
  exceptions = new Set()

  static async start(world) {
    return Object.assign(new Conversation(), {
      world,
      id: await world.web.session('jiuwen-default'),
    })
  }

  get #web() {
    return this.world.web
  }

  #tag() {
    return `tag${++Conversation.#tags}z`
  }

  /** A request that was stopped earlier may still call the model, and must not take these steps. */
  #script(asked, ...steps) {
    return this.world.gateway.scriptFor(asked, ...steps)
  }

  #idle() {
    return until(
      () => this.#web.run((_, helper, id) => helper.agent(id).status === 'idle', this.id),
      'the turn to end',
      180_000,
    )
  }

  /** From the log, which compaction does not shorten. */
  #transcript() {
    return this.#web.run((_, helper, id) => {
      const events = helper.agent(id).session.snapshotEvents()
      const messages = events.flatMap(({ type, data }) => {
        if (type === 'assistant/message') return [data.message]
        return type === 'user/message' && data.source.kind === 'user' ? [data] : []
      })
      const all = (kind) =>
        messages
          .flatMap(({ content }) => content.filter(({ type }) => type === kind))
          .map(({ text }) => text)
          .join('\n')
      return { text: all('text'), activity: all('reasoning') }
    }, this.id)
  }

  async countTags() {
    return tagsIn((await this.#transcript()).text).length
  }

  /** A whole turn, at whose start the invariant is checked. */
  async turn(steps = [{ text: this.#tag() }]) {
    const asked = this.#tag()
    const before = await this.#transcript()
    const calls = this.#script(asked, ...steps)
    const reply = await this.#web.say(this.id, asked)
    assert.equal(reply.end.kind, 'completed', JSON.stringify(reply))
    assert.doesNotMatch(reply.text, /⚠/)
    const after = await this.#transcript()
    this.#mayRepeat ||= after.activity.includes("rebuilt from the gateway's history")

    const [call] = calls
    const received = (this.#received = tagsIn(call.all))
    const wasInDoubt = after.text.includes('may not have seen it')
    const context = call.body.messages
      .map(({ role, content }) => `${role}: ${tagsIn(JSON.stringify(content ?? ''))}`)
      .join(' | ')
    assert.deepEqual(tagsIn(requestOf(call)), [asked], context)
    for (const tag of new Set([...tagsIn(before.text), asked])) {
      const count = received.filter((other) => other === tag).length
      const isExcused = this.#mayBeMissing.has(tag) && (this.#mayRepeat || wasInDoubt)
      assert.ok(count > 0 || isExcused, `${tag} is lost: ${context}`)
      const most = this.#mayBeTwice.has(tag) || (wasInDoubt && this.#mayBeResent.has(tag)) ? 2 : 1
      assert.ok(count <= most || this.#mayRepeat, `${tag} is doubled: ${context}`)
      if (count !== 1) this.exceptions.add(tag)
    }
    this.#assertMarks(call)
    return { call, reply }
  }

  #assertMarks(call) {
    const conversation = call.body.messages.filter(({ role }) => role !== 'system')
    const texts = conversation.map(({ content }) => JSON.stringify(content ?? ''))
    assert.doesNotMatch(
      texts.filter((text) => tagsIn(text).length > 0).join('\n'),
      /[⚠ⓘ\u2063]|jiuwenswarm-app/,
      'a notice of ours reached the model',
    )
    const lines = historyIn(call).filter(({ from }) => from !== 'summary')
    for (const { text, status = '' } of lines) {
      // A reply of several steps is marked in its last.
      const tag = tagsIn(text).at(-1)
      if (!tag || this.#mayBeMarked.has(tag)) continue
      assert.match(status, this.#marks.get(tag) ?? /^$/, `the mark of ${tag} is "${status}"`)
    }
    // A request that the gateway kept itself is followed by a note on how its turn ended.
    for (const [tag, mark] of this.#marks) {
      const place = texts.findIndex((text) => text.includes(tag))
      const isHandedOver = historyIn(call).some(({ text }) => text.includes(tag))
      if (place < 0 || isHandedOver || conversation[place].role !== 'user') continue
      const notes = texts
        .slice(place + 1)
        .join('')
        .match(/\[Your last turn [^.]*/g) ?? ['']
      assert.match(
        notes[0],
        mark.source.includes('stopped') ? /stopped/ : /failed/,
        `the note on ${tag} is "${notes[0]}": ${texts.slice(place).join('\n')}`,
      )
    }
  }

  async changeMode() {
    this.#isInCodeMode = !this.#isInCodeMode
    const mode = this.#isInCodeMode ? 'agent.code.normal' : 'default'
    assert.equal((await this.#web.command(this.id, `/jiuwen mode ${mode}`)).kind, 'success')
    return this.turn()
  }

  /** Goes on in a branch of the session. */
  async fork() {
    if ((await this.countTags()) === 0) await this.turn()
    this.id = await this.#web.run(
      async (ctx, _, sessionId) =>
        (await ctx.get('sessionController').fork({ sessionId })).sessionId,
      this.id,
    )
    await this.reopen()
  }

  ownTool() {
    const step = { text: this.#tag(), tools: [ownCall()] }
    return this.turn([step, { text: this.#tag() }])
  }

  hostTool() {
    return this.turn([...callHost(['glob', { pattern: '*.none' }]), { text: this.#tag() }])
  }

  async question() {
    await this.#web.answer({ answers: [{ id: '0', selected: [], custom: 'Yes' }] })
    const step = { text: this.#tag(), tools: [['ask_user', { query: 'Well?' }]] }
    return this.turn([step, { text: this.#tag() }])
  }

  cutSocket() {
    const first = this.#tag()
    const cut = async () => (await this.#web.streamed(this.id, first), this.world.relay.cut())
    return this.turn([{ text: [`${first} `, cut, this.#tag()] }])
  }

  async otherModel() {
    await this.#web.select(this.id, 's1')
    await this.#web.run((_, { state }, text) => void (state.reply = text), this.#tag())
    await this.#web.say(this.id, this.#tag())
    await this.#web.select(this.id, 'jiuwen-default')
  }

  /** Another model's summary is all that DSH itself has left, so ours is the one to test. */
  async compact() {
    await this.turn()
    await this.stopAfter('text')
    await this.#web.command(this.id, '/compact')
  }

  /**
   * Starts a turn that runs a tool, says more and hangs. `moment` is 'text', or milliseconds. `mark`
   * is what its request must say once it has been cut off.
   */
  async #begin(moment, mark) {
    const asked = this.#tag()
    const working = { text: this.#tag(), tools: [ownCall()] }
    const hanging = { text: this.#tag(), hold: never }
    const calls = this.#script(asked, working, hanging)
    if (mark) this.#marks.set(asked, mark)
    this.#marks.set(hanging.text, /^unfinished/)
    // It is the start of the rest of the reply, if the cut came before the tool's result.
    this.#mayBeMarked.add(working.text)
    await this.#web.send(this.id, asked)
    if (moment === 'text') {
      await this.#web.streamed(this.id, hanging.text)
    } else {
      await until(async () => (await this.#transcript()).text.includes(asked))
      this.#mayBeMissing.add(asked)
      for (const tag of tagsIn((await this.#transcript()).text))
        if (tag !== asked && !this.#received.includes(tag)) this.#mayBeResent.add(tag)
      this.#mayBeTwice.add(working.text)
      // The random moment is the subject, and the invariant must hold wherever it falls.
      await sleep(moment)
    }
    return calls
  }

  async stopAfter(moment) {
    await this.#begin(moment, STOPPED)
    await this.#web.cancel(this.id)
    await this.#idle()
  }

  async interruptByCommand(moment) {
    await this.#begin(moment, STOPPED)
    assert.equal((await this.#web.command(this.id, '/jiuwen interrupt')).text, 'Stopped.')
    await this.#idle()
  }

  async interruptAfter(moment) {
    await this.#begin(moment)
    const replies = [{ text: this.#tag() }, { text: this.#tag() }]
    // The interrupted request may not have called the model yet.
    if (moment !== 'text') {
      this.#mayBeTwice.add(replies[0].text)
      this.#mayBeMarked.add(replies[0].text)
    }
    this.world.gateway.script(...replies)
    await this.#web.send(this.id, this.#tag())
    await this.#idle()
  }

  /** The model says the rest of its reply only once the gateway has the new message. */
  async #steerWith(send, hold) {
    const [asked, begun, steering] = [this.#tag(), this.#tag(), this.#tag()]
    const rest = this.#tag()
    const held = {
      text: [`${begun} `, () => this.world.relay.event('chat.input_received', steering), rest],
      hold,
    }
    this.#script(asked, held, { text: this.#tag() })
    await this.#web.send(this.id, asked)
    await this.#web.streamed(this.id, begun)
    await send(steering)
    await this.#web
      .streamed(this.id, rest)
      .catch(() => assert.fail('the rest of the reply is not shown'))
    return { asked, begun, steering, rest }
  }

  async steer() {
    await this.#web.update('uplink', { jiuwen: { onBusyMessage: 'steer' } })
    await this.#steerWith((text) => this.#web.send(this.id, text))
    await this.#idle()
    await this.#web.update('uplink', { jiuwen: { onBusyMessage: '' } })
  }

  /** Sends a supplement just as one of Jiuwen's own tools runs, so that it races the result. */
  async raceOwnTool() {
    const [asked, steering] = [this.#tag(), this.#tag()]
    let steered
    const steer = () => {
      steered = this.#web.command(this.id, `/jiuwen supplement ${steering}`)
      return { tools: [ownCall()] }
    }
    const calls = this.#script(asked, steer, { text: ['Done', () => steered] })
    await this.#web.say(this.id, asked)
    assert.equal((await steered).kind, 'success')
    await this.#idle()
    assert.ok(
      calls.some(({ all }) => all.includes(steering)),
      'the model never read the supplement',
    )
  }

  async supplement() {
    await this.#steerWith((text) => this.#web.command(this.id, `/jiuwen supplement ${text}`))
    await this.#idle()
  }

  /** Stops the turn while the supplement still waits at the agent. */
  async stopSupplement() {
    const send = (text) => this.#web.command(this.id, `/jiuwen supplement ${text}`)
    const { asked, begun, steering, rest } = await this.#steerWith(send, never)
    // It is a part of the unfinished reply, and has the mark if it is handed over by itself.
    this.#mayBeMarked.add(begun)
    this.#marks
      .set(asked, STOPPED)
      .set(steering, STOPPED)
      .set(rest, /^unfinished/)
    await this.#web.cancel(this.id)
    await this.#idle()
  }

  async modelFails() {
    const asked = this.#tag()
    this.#marks.set(asked, FAILED)
    this.#script(asked, { status: 401 })
    this.world.relay.forgetFrames()
    await this.#web.say(this.id, asked)
    // DSH drops the activity of a failed turn, and with it the word that the session was rebuilt.
    this.#mayRepeat ||= this.world.relay.methods().includes('session.fork')
  }

  /** With `isInTurn`, in the middle of a reply. A message fails while the gateway is down. */
  async restartGateway(signal, isInTurn) {
    await this.#web.update('uplink', { jiuwen: { recoverWindowMs: 4000 } })
    if (isInTurn) await this.#begin('text', FAILED)
    await this.world.gateway.stop(signal)
    await this.#idle()
    const unsent = this.#tag()
    this.#marks.set(unsent, FAILED)
    assert.equal((await this.#web.say(this.id, unsent)).end.kind, 'error')
    await this.#web.update('uplink', { jiuwen: { recoverWindowMs: '' } })
    await this.world.gateway.start()
  }

  async restartDsh(signal, isInTurn) {
    if (isInTurn) await this.#begin('text', FAILED)
    await this.world.restartDsh(signal)
    await this.reopen()
  }

  reopen() {
    return this.#web.select(this.id, 'jiuwen-default')
  }
}

/** Returns a line of figures. */
export async function wander(world, seed, { steps, restarts }) {
  const chat = await Conversation.start(world)
  const { pick, below } = random(seed * 7919)
  const moment = () => pick(['text', below(300), below(2000)])
  const death = () => [pick(['SIGTERM', 'SIGKILL']), pick([true, false])]
  const everyday = [
    ...['turn', 'ownTool', 'hostTool', 'question', 'cutSocket'].map((name) => () => [name]),
    ...['otherModel', 'compact', 'steer', 'modelFails'].map((name) => () => [name]),
    ...['changeMode', 'changeMode', 'fork', 'supplement', 'stopSupplement'].map((name) => () => [
      name,
    ]),
    ...['stopAfter', 'stopAfter', 'interruptAfter', 'interruptByCommand'].map((name) => () => [
      name,
      moment(),
    ]),
  ]
  const plan = Array.from({ length: steps }, () => pick(everyday)())
  for (let count = 0; count < restarts; count++) {
    const side = pick(['restartGateway', 'restartGateway', 'restartDsh'])
    plan.splice(1 + below(plan.length), 0, [side, ...death()])
  }
  plan.push(['turn'])
  for (const [place, [name, ...rest]] of plan.entries()) {
    try {
      await chat[name](...rest)
    } catch (error) {
      const done = plan.slice(0, place + 1).map((step) => step.join(' '))
      throw new Error(`After ${done.join(', ')}: ${error.message}`, { cause: error })
    }
  }
  return `${await chat.countTags()} tags, ${chat.exceptions.size} not there exactly once`
}
