/** `dsh-uplink mcp`, registered with a real gateway in the way that docs/mcp.md gives. */
import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { installPlugin, startWeb } from '../support/dsh.js'
import { startGateway } from '../support/gateway.js'
import { tempFolder, until } from '../support/index.js'
import { processesWith } from '../support/processes.js'
import { serve } from '../support/servers.js'
import { FACT, page, question } from '../support/site.js'
import { KEY, startTavily } from '../support/tavily.js'
import { DELEGATING, isLeader } from '../support/team.js'

const use = (name, input) => ({ tools: [[`mcp_uplink_${name}`, input]] })

test("a Jiuwen team has the tools once the gateway's configuration lists the server", async (t) => {
  const gateway = await startGateway(t)
  const jiuwen = { gatewayURL: `127.0.0.1:${gateway.port}`, syncPermissions: false }
  const plugin = await installPlugin('web', { settings: { jiuwen } })
  const web = await startWeb(t, plugin)
  const site = await serve(t, { '/': page('Tides', FACT) })
  const hidden = await serve(t, {})
  const tavily = await startTavily(t)
  const folder = tempFolder()
  writeFileSync(join(folder, '潮汐.csv'), 'port,height\nEastport,5.6\n')

  const args = [
    join(plugin.folder, 'node_modules/dsh-uplink/lib/cli/index.js'),
    'mcp',
    `--root=${folder}`,
    `--allow-host=127.0.0.1:${site.port}`,
    `--base-url=${tavily.url}`,
  ]
  const entry = `mcp:
  servers:
    - name: uplink
      transport: stdio
      command: ${process.execPath}
      args: ${JSON.stringify(args)}
      env:
        TAVILY_API_KEY: ${KEY}
      timeout_s: 300`
  // The gateway is running, and is not restarted.
  const file = join(gateway.home, '.jiuwenswarm/config/config.yaml')
  writeFileSync(file, readFileSync(file, 'utf8').replace('mcp:\n  servers: []', entry))

  const leader = [use('web_read', { url: site.url }), ...DELEGATING, { text: 'Delegated.' }]
  const member = [
    use('web_search', { query: 'tides' }),
    use('web_research', { question, urls: [site.url] }),
    use('read_document', { path: '潮汐.csv' }),
    use('web_read', { url: hidden.url }),
    { text: 'Member reporting.' },
  ]
  const next = (call) => (isLeader(call) ? leader : member).shift() ?? { text: '' }
  const calls = gateway.script(...Array(40).fill(next))
  const { end } = await web.say(await web.session('jiuwen-swarm'), 'Go')
  assert.deepEqual([end, leader, member], [{ kind: 'completed' }, [], []])

  assert.ok(calls.findLast(isLeader).results[0].includes(FACT))
  const [found, evidence, table, refusal] = calls.findLast((call) => !isLeader(call)).results
  assert.match(found, /^1\. /m)
  assert.ok(evidence.includes(FACT))
  assert.match(table, /Eastport.*5\.6/)
  assert.match(refusal, /--allow-host/)
  assert.equal(hidden.requests.length, 0)

  assert.notDeepEqual(processesWith(`--root=${folder}`), [])
  await gateway.stop('SIGKILL')
  await until(() => processesWith(`--root=${folder}`).length === 0)
})
