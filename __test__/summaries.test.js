import assert from 'node:assert/strict'
import { cpSync, readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { SummaryStore } from '../lib/host/summaries.js'
import { tempFolder } from './support/index.js'

const callOf = (callId, url = 'https://a.example/') => ({ callId, meta: { url } })

/** Returns a function that runs one `web_fetch` through the store's middleware. */
function watched(store) {
  let middleware
  store.watchCalls({ on: (_, listener) => (middleware = listener), effect() {} })
  return ({ callId, meta }, source) =>
    middleware({ name: 'web_fetch', callId }, async () =>
      store.takeSummary({ meta, summary: { source } }),
    )
}

test('a later process finds each summary, even where two sessions use one call id', async () => {
  const folder = tempFolder()
  const fetch = watched(new SummaryStore(folder))
  const [first, second] = [callOf('call_0'), callOf('call_0', 'https://b.example/')]
  const results = await Promise.all([fetch(first, 'http'), fetch(second, 'cdp')])
  assert.deepEqual(results, [{ meta: first.meta }, { meta: second.meta }])
  const later = new SummaryStore(folder)
  assert.deepEqual(
    await Promise.all([first, second, callOf('call_1')].map((call) => later.load(call))),
    [[{ source: 'http' }], [{ source: 'cdp' }], []],
  )
})

test('a file of format 1 is found under its name, and opens whole', async () => {
  const folder = tempFolder()
  const name = 'b05f0cd3f67b962c04b1ef9a4e0431e28650ebf29a03430e5b9468fac956c853.json'
  cpSync(new URL('stored/summaries-1.json', import.meta.url), join(folder, 'summaries', name))
  const [{ links, source, totalChars, notes }] = await new SummaryStore(folder).load(
    callOf('call_0'),
  )
  assert.deepEqual(
    [links[0].title, source, totalChars, notes[0].values.code],
    ['Tides', 'http', 1200, 'noLinks'],
  )
})

test('the oldest summary is removed, and a damaged one counts as absent', async () => {
  const folder = tempFolder()
  const store = new SummaryStore(folder, 2)
  const fetch = watched(store)
  const paths = () =>
    readdirSync(join(folder, 'summaries')).map((name) => join(folder, 'summaries', name))
  await fetch(callOf('a'), 'http')
  utimesSync(paths()[0], 1, 1)
  if (process.platform !== 'win32') assert.equal(statSync(paths()[0]).mode & 0o777, 0o600)
  await fetch(callOf('b'), 'http')
  await fetch(callOf('c'), 'http')
  const counts = () =>
    Promise.all([...'abc'].map(async (id) => (await store.load(callOf(id))).length))
  assert.deepEqual(await counts(), [0, 1, 1])
  for (const path of paths()) writeFileSync(path, '{"version":')
  assert.deepEqual(await counts(), [0, 0, 0])
})

test('a summary that cannot be saved costs a warning, and not the result', async (t) => {
  const folder = tempFolder()
  writeFileSync(join(folder, 'summaries'), 'a file where the folder belongs')
  const warned = t.mock.method(console, 'error', () => {})
  const call = callOf('a')
  assert.deepEqual(await watched(new SummaryStore(folder))(call, 'http'), { meta: call.meta })
  assert.match(warned.mock.calls[0].arguments[0], /row of web_fetch was not saved/)
})
