/** The address guard looks a name up here too, where a proxy will dial it. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { redirect, serve, startProxy, testCertificate } from './support/servers.js'
import { ON_LINUX, runWithFaults } from './support/system-faults.js'

const fetchEach = (uplink, urls) =>
  Promise.all(
    urls.map((url) =>
      uplink.fetch({ url }).then(
        ({ markdown }) => markdown,
        ({ code }) => code,
      ),
    ),
  )

test('a name that is loopback here goes through a proxy only over https', ON_LINUX, async (t) => {
  const { caFile, tls } = await testCertificate()
  const proxy = await startProxy(t)
  const inner = await serve(t, { '/': '<p>Inner' })
  const secure = await serve(t, { '/': '<p>Secure' }, tls)
  const innerUrl = `http://site.example:${inner.port}`
  const outer = await serve(t, { '/': '<p>Outer', '/away': redirect(innerUrl) })
  const env = { http_proxy: proxy.url, NODE_EXTRA_CA_CERTS: caFile }
  const fetchWith = (fetch, urls) =>
    runWithFaults({ env, settings: { fetch: { cdpEnabled: false, ...fetch } } }, fetchEach, urls)

  const expected = {
    [innerUrl]: 'WEB_BLOCKED_URL',
    [`http://missing.example:${outer.port}/away`]: 'WEB_BLOCKED_URL',
    [`https://site.example:${secure.port}`]: 'Secure',
    [`http://missing.example:${outer.port}`]: 'Outer',
    [`http://silent.example:${outer.port}`]: 'Outer',
  }
  assert.deepEqual(await fetchWith({}, Object.keys(expected)), Object.values(expected))
  assert.equal(inner.requests.length, 0)
  assert.deepEqual(await fetchWith({ allowHosts: ['site.example'] }, [innerUrl]), ['Inner'])
})
