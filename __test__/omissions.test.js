/** What Jiuwen lacks of a chat is sent to it, or is named in the reply. On the mock gateway. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setUp, streamForDsh } from './support/chat.js'

const message = (role, source, text, ...blocks) => ({
  id: text.slice(0, 40),
  role,
  source,
  content: [{ type: 'text', text }, ...blocks],
})
const user = (...content) => message('user', { kind: 'user' }, ...content)
const reply = (text, provider = 'other') => message('assistant', { kind: 'model', provider }, text)
const answer = ({ emit, number }) => emit('chat.final', { content: `Reply ${number}` })

/** A DSH chat, whose transcript grows with each turn. */
async function startChat(t, options = { onTurn: answer }, jiuwen = {}) {
  const { settings, sessionId, sent } = await setUp(t, options, jiuwen)
  const messages = []
  const stream = (request, serve) =>
    streamForDsh(t, settings, { sessionId, messages, ...request }, serve)
  async function say(text, serve) {
    messages.push(user(text))
    const said = await stream({}, serve)
    messages.push(reply(said, 'jiuwen'))
    return said
  }
  return { messages, sent, stream, say, lastSent: () => sent().at(-1).content }
}

function runTests(turn) {
  const input = turn.number % 2 ? '{"command":"npm test","n":1}' : { n: 1, command: 'npm test' }
  const tool_call = { name: 'bash', tool_call_id: `call-${turn.number}`, arguments: input }
  turn.emit('chat.tool_call', { tool_call })
  answer(turn)
}

test('messages that the gateway deletes as a loop are named, and sent again once', async (t) => {
  const onTurn = (turn) => (turn.number === 1 ? answer : runTests)(turn)
  const { say, lastSent } = await startChat(t, { onTurn })
  for (const number of [1, 2, 3, 4]) assert.equal(await say(`Ask ${number}`), `Reply ${number}`)
  assert.match(await say('Ask 5'), /^Reply 5.*took that for a loop.*gets them again/s)
  assert.equal(await say('Ask 6'), 'Reply 6')
  assert.equal(
    lastSent()
      .match(/(Ask|Reply) \d/g)
      .join(),
    'Ask 2,Reply 2,Ask 3,Reply 3,Ask 4,Reply 4,Ask 5,Reply 5,Ask 6',
  )
  await say('Ask 7')
  assert.equal(lastSent(), 'Ask 7')
})

test('chat() has no transcript to send again, and a code agent deletes nothing', async (t) => {
  for (const [chatMode, expected] of [
    ['agent.work.normal', /took that for a loop.*Repeat what still matters/],
    ['agent.code.normal', /^Reply 4$/],
  ]) {
    const { say } = await setUp(t, { onTurn: runTests }, { chatMode })
    for (const number of [1, 2, 3]) assert.equal((await say('Test')).text, `Reply ${number}`)
    assert.match((await say('Test')).text, expected)
  }
})

test('a reply says so if Jiuwen gets excerpts in place of turns that it lacks', async (t) => {
  for (const isKnown of [true, false]) {
    const { messages, say, stream, lastSent } = await startChat(t)
    const long = 'Plums are ripe. '.repeat(500)
    if (isKnown) await say(long)
    else messages.push(user(long), reply('So they are.'))
    const summary = await stream({ purpose: 'compaction', messages: [...messages, user('Sum up')] })
    assert.match(summary, /tell the user that you have only excerpts/)
    messages.splice(0, Infinity, message('user', { kind: 'compact-checkpoint' }, summary))
    assert.equal(/only excerpts/.test(await say('Go on')), !isKnown)
    assert.doesNotMatch(lastSent(), /keeps in full/)
    assert.doesNotMatch(await say('And on'), /only excerpts/)
  }
})

test("tools' results are handed over whole, or the reply says that they were not", async (t) => {
  for (const length of [50_000, 150_000]) {
    const { messages, say, lastSent } = await startChat(t)
    const result = message('tool', { kind: 'tool' }, `${'x'.repeat(length)}end`)
    messages.push(user('Read it'), reply('Reading'), result, reply('Done'))
    const isTold = /only the start of the tool results/.test(await say('Go on'))
    const fits = length === 50_000
    assert.deepEqual([lastSent().includes('xend'), isTold], [fits, !fits])
  }
})

test('the images of answered messages are handed over, and one that is not is named', async (t) => {
  const methods = {
    'media.persist': ({ media_items: [item] }) => ({ media_items: [{ ...item, path: '/a' }] }),
  }
  const { messages, say, sent } = await startChat(t, { onTurn: answer, methods })
  const image = (name, mediaType) => ({ type: 'image', attachment: { name, mediaType, bytes: 1 } })
  messages.push(
    user('Look', image('a.png', 'image/png'), image('b.bmp', 'image/bmp')),
    reply('Seen'),
  )
  const text = await say('Look again', async (_, { type }) => (type === 'image' ? 'AA==' : null))
  assert.match(text, /^Reply 1.*did not get these attachments.*: `b\.bmp`\./s)
  assert.deepEqual(
    sent()[0].media_items.map(({ filename }) => filename),
    ['a.png'],
  )
})

test('a message that Jiuwen may not have seen is named in the reply', async (t) => {
  const onTurn = (turn) => turn.number !== 2 && answer(turn)
  const { messages, say, stream } = await startChat(t, { onTurn })
  await say('One')
  await say('Two')
  messages.push(user('Three'))
  assert.match(await stream(), /^Reply 3.*may not have seen it/s)
})

const spawn = (emit, member_id) =>
  emit('team.member', { event: { type: 'team.member.spawned', member_id } })

test("a team's reply names the member that had not started when the turn ended", async (t) => {
  function onTurn(turn) {
    for (const member of ['quick', 'slow']) spawn(turn.emit, member)
    for (const new_status of ['busy', 'ready'])
      turn.emit('team.member', {
        event: { type: 'team.member.status_changed', member_id: 'quick', new_status },
      })
    answer(turn)
  }
  const { stream, messages } = await startChat(t, { onTurn })
  messages.push(user('Delegate'))
  assert.match(await stream({ model: 'jiuwen-swarm' }), /^Reply 1.*had not started: `slow`\./s)
})
