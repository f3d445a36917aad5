/** `find` accounts for every match, and for every term of its question. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openLocal, openTools } from './support/index.js'
import { prose, times } from './support/pages.js'
import { serve } from './support/servers.js'

const SECTIONS = 30
// The later ones rank best, so that the order of rank is not that of the page.
const section = (n) =>
  `<h2>Berth ${n}</h2><p>${'A bollard. '.repeat(1 + (n % 7))}Mark${n}. ${prose(n, 1 + (n % 4))}</p>`
const PAGE = `<main>${section(0).replace(/<h2>.*<\/h2>/, '')}${times(SECTIONS - 1, (n) => section(n + 1))}</main>`
const marksIn = (text) => text.match(/Mark\d+/g) ?? []

test('a model is given the exact call for the other matches', async (t) => {
  const { url } = await serve(t, { '/': PAGE })
  const tools = openTools(t, { fetch: { allowHosts: ['127.0.0.1'], cdpEnabled: false } })
  const first = await tools.call('web_read', { url, find: 'bollard' })
  const call = JSON.parse(/other matches, call web_read (.*)/.exec(first)[1])
  const rest = await tools.call('web_read', call)
  assert.deepEqual([marksIn(first).length, new Set(marksIn(first + rest)).size], [8, SECTIONS])
  assert.doesNotMatch(rest, /Note:|other matches/)
})

test('the subject counts at the end of a long question, and one past the limit gets a note', async (t) => {
  const page = `${times(9, (n) => `<h2>Part ${n}</h2><p>${prose(n)}</p>`)}<h2>Last</h2><p>The dredger 疏浚 works.</p>`
  const { url } = await serve(t, { '/': page })
  const uplink = openLocal(t)
  for (const question of [
    '请问在我们单位最近讨论过很多次但始终没有得出明确结论的那些事情里面究竟应该怎样理解所谓的疏浚',
    `${times(600, (n) => `word${n} `)} dredger`,
    `${'again '.repeat(100)} dredger`,
  ]) {
    assert.match((await uplink.fetch({ url, find: question })).markdown, /works/)
    assert.match((await uplink.research({ question, urls: [url] })).markdown, /works/)
  }
  const endless = `${'again '.repeat(2000)} dredger`
  for (const { notes } of [
    await uplink.fetch({ url, find: endless }),
    await uplink.research({ question: endless, urls: [url] }),
  ])
    assert.match(notes[0], /Only the first 10000 characters of the question/)
})
