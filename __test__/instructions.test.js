/** DSH's skills and instructions reach Jiuwen, or the reply names what did not. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setUp, streamForDsh } from './support/chat.js'

const NAMES = Array.from({ length: 60 }, (_, number) => `skill-${number}`)

async function firstTurn(t, jiuwen, request) {
  const onTurn = ({ emit }) => emit('chat.final', { content: 'Done.' })
  const { settings, sent } = await setUp(t, { onTurn }, { syncSkillInstall: true, ...jiuwen })
  const serve = async (_, { type, name }) => {
    if (type === 'skills') return [...NAMES, ...(request?.more ?? [])].map((own) => ({ name: own }))
    if (type !== 'skill' || !NAMES.includes(name)) return null
    return { description: 'Helps', content: 'Step. '.repeat(600), path: `/skills/${name}.md` }
  }
  const text = await streamForDsh(t, settings, request, serve)
  const { content } = sent()[0]
  return {
    text,
    content,
    offered: [...content.matchAll(/^## Skill: (.+)/gm)].map(([, own]) => own),
  }
}

test('every skill is offered, the later ones by their path', async (t) => {
  const { text, content, offered } = await firstTurn(t)
  assert.deepEqual([text, offered], ['Done.', NAMES])
  assert.match(content, /skill-0\nHelps\n\nStep\.[^]*Read version \w+ in \/skills\/skill-59\.md/)
  assert.ok(content.length < 100_000)
})

test('the reply names a skill that is past the limit, or cannot be read', async (t) => {
  const limited = await firstTurn(t, { skillSyncMax: 58 })
  assert.deepEqual(limited.offered, NAMES.slice(0, 58))
  assert.match(limited.text, /skillSyncMax is 58: `skill-58`, `skill-59`\./)
  assert.match((await firstTurn(t, {}, { more: ['gone'] })).text, /could not read them: `gone`/)
})

test('the reply says when the instructions or an earlier message were cut', async (t) => {
  const message = (id, role, text) => ({ id, role, content: [{ type: 'text', text }] })
  const messages = [
    message('s', 'system', 'Be brief. '.repeat(10_000)),
    message('a', 'user', 'Long. '.repeat(30_000)),
    message('b', 'assistant', 'Noted.'),
    message('c', 'user', 'go'),
  ]
  const { text, content } = await firstTurn(t, {}, { messages })
  assert.match(text, /only the first 65536 of the \d+ bytes.*injectSystemMaxBytes/)
  assert.match(text, /did not fit in what Jiuwen was sent, or only in part/)
  assert.match(content, /… \(\d+ more characters\)/)
})
