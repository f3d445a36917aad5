/** The ledger of format 1, as a DSH that was killed leaves it. */
import assert from 'node:assert/strict'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Engine } from '../lib/engine.js'
import { startMockGateway } from '../scripts/lib/mock-gateway.js'
import { tempFolder, until } from './support/index.js'

const readStored = (name) => readFileSync(new URL(`stored/${name}`, import.meta.url), 'utf8')

/** Starts the plugin on a stored ledger, and waits until that is empty. */
async function sweep(t, gateway, name) {
  const home = tempFolder()
  const file = join(home, 'uplink/ledger.json')
  const stored = readStored(name)
  mkdirSync(join(home, 'uplink'))
  writeFileSync(file, stored.replace('127.0.0.1:19000', new URL(gateway.url).host))

  const engine = new Engine({ home, variable: () => undefined, key: () => undefined })
  t.after(() => engine.close())
  engine.configure({ jiuwen: { gatewayURL: gateway.url } })
  engine.notice({ type: 'started' })
  await until(() => readFileSync(file, 'utf8') === '{"version":1,"gateways":{}}')
}

test("the next start undoes its changes, but not the user's own", async (t) => {
  const lower = { bash: 'allow', read_file: 'allow' }
  // Since the crash, the user has changed edit_file and added grep.
  const upper = { bash: 'deny', edit_file: 'ask', grep: 'ask' }
  const done = () => ({})
  const gateway = await startMockGateway({
    methods: {
      'permissions.tools.update': done,
      'permissions.tools.delete': () => ({ tools: lower }),
      'permissions.tools.get': () => ({ tools: { ...lower, ...upper } }),
      'permissions.tools.set': done,
      'skills.list': () => ({
        skills: [
          { name: 'brew', enabled: false },
          { name: 'other', enabled: false },
        ],
      }),
      'skills.toggle': done,
      'mcp.delete_custom': done,
    },
  })
  t.after(gateway.close)
  await sweep(t, gateway, 'ledger-1.json')

  const changes = gateway.requests.filter(({ method }) => /set|toggle|delete_custom/.test(method))
  assert.deepEqual(changes, [
    { method: 'permissions.tools.set', params: { tools: { edit_file: 'ask', grep: 'ask' } } },
    { method: 'skills.toggle', params: { name: 'brew', enabled: true } },
    { method: 'mcp.delete_custom', params: { name: 'dsh-tools-0a1b2c3d' } },
  ])
})

test("it also stops the dead process's turn, and then switches enforcement off", async (t) => {
  const rule = { id: 'dsh-uplink', description: readStored('gateway-record-1.txt') }
  const gateway = await startMockGateway({
    methods: {
      'config.get': () => ({ permissions_profile: 'default' }),
      'permissions.rules.get': () => ({ rules: [rule] }),
      'permissions.tools.get': () => ({ tools: { bash: 'deny' } }),
    },
  })
  t.after(gateway.close)
  gateway.sessions.set('dsh-1', { isProcessing: true, stop: new AbortController() })
  await sweep(t, gateway, 'ledger-1-limits.json')
  assert.deepEqual(
    gateway.requests.filter(({ method }) => /interrupt|\.set|rules\.delete/.test(method)),
    [
      {
        method: 'chat.interrupt',
        params: { session_id: 'dsh-1', intent: 'cancel', mode: 'agent' },
      },
      { method: 'config.set', params: { permissions_profile: 'full_access' } },
      { method: 'permissions.rules.delete', params: { id: 'dsh-uplink' } },
      { method: 'permissions.tools.set', params: { tools: {} } },
    ],
  )
})
