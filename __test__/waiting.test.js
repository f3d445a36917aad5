/** Calls that wait for each other: for one download, or for their turn at a host. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { openLocal, until, withTimeScale } from './support/index.js'
import { serve } from './support/servers.js'

const hang = () => {}

test("a call that joins another's download has its own time", async (t) => {
  for (const mode of ['main', 'full'])
    await withTimeScale(t, async (scale) => {
      const site = await serve(t, {
        '/': (_, response) => site.requests.length > 1 && response.end('The page.'),
      })
      const uplink = openLocal(t, { timeoutMs: 2000 * scale })
      const first = assert.rejects(uplink.fetch({ url: site.url }), { code: 'WEB_FETCH_TIMEOUT' })
      await until(() => site.requests.length === 1)
      await sleep(1000 * scale)
      assert.equal((await uplink.fetch({ url: site.url, mode })).markdown, 'The page.')
      await first
    })
})

test('the wait counts as a part of that time, and calls that begin together ask once', (t) =>
  withTimeScale(t, async (scale) => {
    const site = await serve(t, { '/': hang })
    const uplink = openLocal(t, { timeoutMs: 1500 * scale })
    const timeOut = () =>
      assert.rejects(
        uplink.fetch({ url: site.url }),
        new RegExp(`timed out after ${1500 * scale} ms`),
      )
    await Promise.all([timeOut(), timeOut(), timeOut(), sleep(700 * scale).then(timeOut)])
    assert.ok(site.requests.length <= 2)
  }))

test('a request that never had its turn at a host is not blamed on the host', (t) =>
  withTimeScale(t, async (scale) => {
    const folders = ['a', 'b', 'c', 'd']
    const routes = new Proxy({}, { get: (_, path) => (path.endsWith('/') ? '<p>Home' : hang) })
    const site = await serve(t, routes)
    const uplink = openLocal(t, { timeoutMs: 700 * scale })
    const lists = await Promise.all(
      folders.map((name) => uplink.fetch({ url: `${site.url}/${name}/`, mode: 'site' })),
    )
    const notes = lists.flatMap((list) => list.notes).join('\n')
    assert.match(
      notes,
      /waited \d+ ms in dsh-uplink's own queue for 127\.0\.0\.1:\d+, which gets 3/,
    )
    assert.doesNotMatch(notes, /timed out after \d{1,2} ms/)
  }))
