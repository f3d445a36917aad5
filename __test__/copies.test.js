/** One reading is of one copy, and only a good copy is kept. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { openLocal, openTools } from './support/index.js'
import { prose, times } from './support/pages.js'
import { serve } from './support/servers.js'

const text = (body, status = 200) => ({ status, headers: { 'content-type': 'text/plain' }, body })
/** The newest entry first. */
const log = (entries) => text(times(entries, (n) => `Entry ${entries - n}\n`))
const CHANGED = /page has changed since the earlier window/

test('reading on stays with the copy that was begun', async (t) => {
  const routes = { '/': log(300) }
  const { url } = await serve(t, routes)
  const uplink = openLocal(t, { maxChars: 1000 })
  const windows = [await uplink.fetch({ url })]
  routes['/'] = log(400)
  while (windows.at(-1).nextOffset)
    windows.push(await uplink.fetch({ url, offset: windows.at(-1).nextOffset }))
  assert.equal(windows.map(({ markdown }) => markdown).join(''), log(300).body)
  assert.deepEqual(
    windows.flatMap(({ notes }) => notes),
    [],
  )
})

test('when that copy is gone, a change is noted and no change is not', async (t) => {
  const routes = { '/grows': log(300), '/same': log(300), '/shrinks': log(300) }
  const site = await serve(t, routes)
  const uplink = openLocal(t, { maxChars: 1000, cacheTtlMs: 50 })
  const { nextOffset: offset } = await uplink.fetch({ url: `${site.url}/same` })
  for (const path of ['/grows', '/shrinks']) await uplink.fetch({ url: site.url + path })
  Object.assign(routes, { '/grows': log(400), '/shrinks': log(3) })
  await sleep(100)
  const [grown, same, shrunk] = await Promise.all(
    Object.keys(routes).map((path) => uplink.fetch({ url: site.url + path, offset })),
  )
  assert.match(grown.notes.join(), CHANGED)
  assert.deepEqual([same.notes, site.requests.length], [[], 6])
  assert.deepEqual([shrunk.markdown, CHANGED.test(shrunk.notes[0])], [log(3).body, true])
})

test("another reader's fresh copy is not spliced in silence, nor is one after find", async (t) => {
  const routes = { '/': log(300) }
  const { url } = await serve(t, routes)
  const uplink = openLocal(t, { maxChars: 1000 })
  const { nextOffset } = await uplink.fetch({ url })
  const { passages } = await uplink.fetch({ url, find: 'Entry 7' })
  routes['/'] = log(400)
  await uplink.fetch({ url, fresh: true, maxChars: 500 })
  for (const offset of [nextOffset, passages[0].offset])
    assert.match((await uplink.fetch({ url, offset })).notes.join(), CHANGED)
})

test('a model that brings an offset from before a restart is told that nothing vouches for it', async (t) => {
  const { url } = await serve(t, { '/': log(300) })
  const tools = openTools(t, { fetch: { allowHosts: ['127.0.0.1'], maxChars: 1000 } })
  assert.match(
    await tools.call('web_read', { url, offset: 700 }),
    /No earlier window of this page is on record/,
  )
  assert.doesNotMatch(await tools.call('web_read', { url, offset: 1400 }), /Note:/)
})

test('an error, a 202 and a challenge are asked for again, whatever the request', async (t) => {
  const challenge = {
    status: 200,
    headers: { 'content-type': 'text/html' },
    body: '<title>Just a moment...</title><p>Checking',
  }
  for (const passing of [
    text('Busy', 503),
    text('Slow down', 429),
    text('Working', 202),
    challenge,
  ]) {
    for (const request of [
      {},
      { find: 'tide' },
      { mode: 'raw' },
      { offset: 2 },
      { source: 'http' },
    ]) {
      const routes = { '/': passing }
      const { url } = await serve(t, routes)
      const uplink = openLocal(t)
      await uplink.fetch({ url, ...request }).catch(() => {})
      routes['/'] = text('A tide table')
      const { status, markdown } = await uplink.fetch({ url, ...request })
      assert.deepEqual(
        [status, /tide table/.test(markdown)],
        [200, true],
        JSON.stringify([passing.body, request]),
      )
    }
  }
})

test('an error status shows whatever the offset, and hides no change', async (t) => {
  const routes = { '/': log(300) }
  const { url } = await serve(t, routes)
  const uplink = openLocal(t, { maxChars: 1000, cacheTtlMs: 0 })
  const { nextOffset: offset } = await uplink.fetch({ url })
  for (const body of ['Broken', prose(1, 40)]) {
    routes['/'] = text(body, 500)
    const { status, markdown, notes } = await uplink.fetch({ url, offset })
    assert.deepEqual([status, body.startsWith(markdown)], [500, true])
    assert.match(notes.join(), new RegExp(`HTTP 500.*Try offset ${offset} again`))
  }
  routes['/'] = log(400)
  assert.match((await uplink.fetch({ url, offset })).notes.join(), CHANGED)
})

test('fresh replaces the kept copy, in every mode', async (t) => {
  const routes = { '/': '<p>Old' }
  const { url } = await serve(t, routes)
  const tools = openTools(t, { fetch: { allowHosts: ['127.0.0.1'] } })
  for (const mode of ['main', 'raw']) await tools.call('web_read', { url, mode })
  routes['/'] = '<p>New'
  assert.match(await tools.call('web_read', { url }), /Old/)
  assert.match(await tools.call('web_read', { url, fresh: true }), /New/)
  assert.match(await tools.call('web_read', { url, mode: 'raw' }), /New/)
})
