/** The browser that we launch, on an old kernel and behind a proxy. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { executable } from '../support/browser.js'
import { serve, startProxy, testCertificate } from '../support/servers.js'
import { ON_LINUX, runWithFaults } from '../support/system-faults.js'

test(
  'without pidfd_open, the end of a browser is seen with no signal handler',
  ON_LINUX,
  async (t) => {
    const site = await serve(t, {
      '/': '<div id=app></div><script>app.append("Rendered")</script>',
    })
    const job = async (uplink, url) => {
      const { execFile } = await import('node:child_process')
      const { markdown } = await uplink.fetch({ url, source: 'cdp' })
      const { readdirSync, readFileSync } = await import('node:fs')
      const { constants } = await import('node:os')
      const caught = /SigCgt:\s*(\w+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
      const hasHandler = Boolean(
        (BigInt(`0x${caught}`) >> BigInt(constants.signals.SIGCHLD - 1)) & 1n,
      )
      await new Promise((resolve) => execFile('true', resolve))
      // A child that nobody has waited for stays in this list.
      const childrenOf = (task) => readFileSync(`/proc/self/task/${task}/children`, 'utf8')
      const children = () => readdirSync('/proc/self/task').map(childrenOf).join('').trim()
      // A stopped browser has to be killed, and ends only after the wait for it has begun.
      process.kill(-children(), 'SIGSTOP')
      await uplink.close()
      return [markdown, hasHandler, children()]
    }
    const settings = { fetch: { allowHosts: ['127.0.0.1'], cdpExecutable: executable } }
    const outcome = await runWithFaults({ env: { NO_PIDFD: '1' }, settings }, job, site.url)
    assert.deepEqual(outcome, ['Rendered', false, ''])
  },
)

test('through a proxy, a page reaches a loopback name only over TLS', ON_LINUX, async (t) => {
  const { caFile, tls } = await testCertificate()
  const proxy = await startProxy(t)
  const inner = await serve(t, { '/': 'Inner' })
  const headers = { 'access-control-allow-origin': '*' }
  const secure = await serve(t, { '/': { headers, body: 'Secure' } }, tls)
  const page = await serve(t, {
    '/': `<div id=app></div><script type=module>
      const plain = fetch('http://site.example:${inner.port}', { mode: 'no-cors' })
      const socket = new WebSocket('ws://site.example:${inner.port}')
      await Promise.allSettled([plain, new Promise((resolve) => (socket.onclose = resolve))])
      app.append(await (await fetch('https://site.example:${secure.port}')).text())
    </script>`,
  })
  const markdown = await runWithFaults(
    {
      env: { http_proxy: proxy.url, NODE_EXTRA_CA_CERTS: caFile },
      settings: { fetch: { cdpExecutable: executable } },
    },
    async (uplink, url) => (await uplink.fetch({ url, source: 'cdp' })).markdown,
    `http://missing.example:${page.port}`,
  )
  assert.deepEqual([markdown, inner.requests.length], ['Secure', 0])
})
