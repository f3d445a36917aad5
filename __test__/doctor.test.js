import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { startMockGateway } from '../scripts/lib/mock-gateway.js'
import { root } from '../scripts/lib/run.js'
import { exec, tempFolder } from './support/index.js'
import { freePort, serve } from './support/servers.js'
import { KEY, startTavily } from './support/tavily.js'

/** A DSH home with the profile `work`. */
function homeWith(patch, bundles = ['dsh-uplink']) {
  const home = tempFolder()
  const folder = join(home, 'profiles/work')
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ dsh: { profile: { bundles } } }))
  writeFileSync(join(folder, 'cordis.patch.yml'), patch)
  const doctor = (url, more, LANG = 'en_US.UTF-8') =>
    exec(
      process.execPath,
      [join(root, 'lib/cli/index.js'), 'doctor', '--url', url, ...(more ?? ['--profile', 'work'])],
      { cwd: home, env: { DSH_HOME: home, LANG } },
    )
  return { home, doctor }
}

const row = (allowHosts, baseURL, gatewayURL) => `
- id: uplink
  config:
    fetch: { cdpEnabled: false, allowHosts: [${allowHosts}] }
    search: { baseURL: '${baseURL}' }
    jiuwen: { gatewayURL: '${gatewayURL}' }`

test("doctor tries everything with a profile's settings and its stored key", async (t) => {
  const [site, tavily, gateway] = await Promise.all([
    serve(t, { '/': '<p>Hello' }),
    startTavily(t),
    startMockGateway(),
  ])
  t.after(gateway.close)
  const { home, doctor } = homeWith(
    `\uFEFF${row('127.0.0.1', tavily.url, gateway.url)}`.replaceAll('\n', '\r\n'),
  )
  writeFileSync(join(home, '.credentials.yaml'), `refs:\n  TAVILY_API_KEY: ${KEY}\n`)
  const { code, stdout } = await doctor(site.url)
  assert.match(
    stdout,
    /is on in the profile work[^]*HTTP: Read 5 characters[^]*in DSH's credentials[^]*Tavily answered[^]*version mock[^]*gateway answered/,
  )
  assert.deepEqual(
    [code, stdout.includes(KEY), tavily.calls[0].headers.authorization],
    [0, false, `Bearer ${KEY}`],
  )
  assert.match((await doctor(site.url, ['work/'], 'zh_CN.UTF-8')).stdout, /网关/)
})

test('doctor gives each cause with its remedy', async () => {
  const closed = `http://127.0.0.1:${await freePort()}`
  const { doctor } = homeWith(`${row('', closed, closed)}\n- { id: DSH-Uplink, config: {} }`, [])
  const { code, stdout } = await doctor(closed)
  assert.match(
    stdout,
    /dsh plugin --profile work add dsh-uplink[^]*ignores the row "DSH-Uplink"[^]*Allowed private hosts[^]*Tavily could not be reached[^]*jiuwenswarm-app/,
  )
  assert.equal(code, 1)
  assert.match((await doctor(closed, ['wrok'])).stderr, /no DSH profile at .*wrok/)
  const broken = await homeWith('- id: uplink\n  config: { apiKey: "tvly-MARKER\n').doctor(closed)
  assert.match(broken.stderr, /cordis\.patch\.yml cannot be read: line \d+ is not valid YAML\.\n$/)
})

test('doctor notices the replaced plugins, and its block can be pasted', async () => {
  const closed = `http://127.0.0.1:${await freePort()}`
  const leftovers = `
- { id: web-fetch, config: { cdpTimeoutMs: 9000, cdpEndpoint: 'ws://127.0.0.1:1/?token=MARKER' } }
- insert: [{ id: my-search, name: dsh-tavily-cxykyw }]
- { id: my-search, config: { apiKey: tvly-MARKER, maxResults: 3 } }
- { id: jiuwen, config: { onBusyMessage: queue, finalGraceMs: 5 } }`
  const { doctor } = homeWith(row('', closed, closed) + leftovers, ['dsh-uplink', 'dsh-web-fetch'])
  const { stdout } = await doctor(closed)
  assert.match(
    stdout,
    /remove dsh-web-fetch[^]*remove dsh-tavily-cxykyw[^]*cdpEndpoint is left out[^]*apiKey is left out[^]*finalGraceMs is ignored/,
  )
  assert.doesNotMatch(stdout, /MARKER|remove dsh-jiuwen/)
  const [block] = /^- id: uplink\n(?: .*\n)+/m.exec(stdout)
  assert.match(block, /cdpTimeoutMs: 9000[^]*maxResults: 3[^]*onBusyMessage: queue/)
  assert.match(block, /cdpEnabled: false/)
  const { settings } = JSON.parse((await homeWith(block).doctor(closed, ['work', '--json'])).stdout)
  assert.deepEqual(
    settings.map(({ key }) => key),
    ['installed'],
  )
})
