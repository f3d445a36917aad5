/** A gateway that is reached as one on another machine would be, all on loopback. */
import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import net from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { test } from 'node:test'
import tls from 'node:tls'
import { callHost, startPair } from '../support/pair.js'
import { freePort, listen, startRelay, testCertificate } from '../support/servers.js'

test("over wss, with DSH's tools", async (t) => {
  const certificate = await testCertificate()
  const trust = { NODE_EXTRA_CA_CERTS: certificate.caFile }
  const { gateway, install, web } = await startPair(t, {}, trust)
  const forward = (client) =>
    pipeline(client, net.connect(gateway.port, '127.0.0.1'), client, () => {})
  const proxy = await listen(t, tls.createServer(certificate.tls, forward))
  await web.update('uplink', { jiuwen: { gatewayURL: `wss://127.0.0.1:${proxy.port}` } })
  const id = await web.session('jiuwen-default')
  writeFileSync(join(install.cwd, 'found.txt'), '')
  async function assertToolWorks(jiuwen) {
    await web.update('uplink', { jiuwen })
    const calls = gateway.script(...callHost(['glob', { pattern: '*.txt' }]))
    assert.match((await web.say(id, 'Look')).text, /^OK(\n\nⓘ .*)?$/)
    assert.match(calls.at(-1).results.at(-1), /found\.txt/)
  }
  const port = await freePort()

  await t.test('at the address that the user set', async () => {
    await assertToolWorks({ mcpListen: `127.0.0.2:${port}` })
    assert.equal((await fetch(`http://127.0.0.2:${port}/mcp`)).status, 401)
  })

  await t.test('through a tunnel, and no longer at the old address', async (t) => {
    const tunnel = await startRelay(t, port)
    await assertToolWorks({
      mcpListen: `localhost:${port}`,
      mcpURL: `http://127.0.0.1:${tunnel.port}/mcp`,
    })
    assert.ok(tunnel.links.size > 0)
    const knock = new Promise((resolve, reject) =>
      net.connect(port, '127.0.0.2', resolve).on('error', reject).unref(),
    )
    await assert.rejects(knock, { code: 'ECONNREFUSED' })
  })

  await t.test('if the gateway cannot reach them, the first reply says why', async () => {
    const mcpURL = `http://127.0.0.1:${await freePort()}/mcp`
    await web.update('uplink', { jiuwen: { mcpURL } })
    gateway.script()
    assert.match((await web.say(id, 'Look')).text, /^⚠ .*without DSH's tools.*mcpListen[^]*OK$/)
    assert.equal((await web.say(id, 'Again')).text, 'OK')
  })
})
