/** `npm start [-- dsh web flags]`: a DSH Web UI with this checkout, in a home of its own. */
import { spawn } from 'node:child_process'
import { once as emitted } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { announce, cache, once, root, run } from './lib/run.js'
import { buildAddon, installDsh } from './lib/setup.js'

const home = process.env.UPLINK_START_HOME ?? join(cache, 'home')
const workspace = join(home, 'workspace')

buildAddon()
const { dsh, env } = installDsh(home)
once(home, root, 'Adding the plugin to a private DSH home', () => {
  run(dsh, ['plugin', '--profile', 'web', 'add', root, join(root, 'scripts', 'web-ui-cure')], {
    env,
  })
  mkdirSync(workspace, { recursive: true })
  // Jiuwen needs no key, so the first message gets an answer.
  const jiuwenByDefault =
    '- id: agent-default-model\n  config: { provider: jiuwen, model: jiuwen-default }\n'
  if (!env.DEEPSEEK_API_KEY)
    writeFileSync(join(home, 'profiles', 'web', 'cordis.patch.yml'), jiuwenByDefault)
})

const mock = env.JIUWEN_GATEWAY_URL ? undefined : await mockUnlessListening(19_000)
if (mock)
  announce(
    'No JiuwenSwarm gateway is running, so a mock that echoes stands in. Start `jiuwenswarm-app` first for a real one.',
  )

announce('Starting the Web UI')
const web = spawn(dsh, ['--profile', 'web', ...process.argv.slice(2)], {
  cwd: workspace,
  env,
  stdio: 'inherit',
})
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM']))
  process.on(signal, () => web.kill(signal))
;[process.exitCode] = await emitted(web, 'exit')
mock?.close()

/**
 * The mock takes the gateway's own port, so a `gatewayURL` in the settings still wins.
 * @param {number} port
 */
async function mockUnlessListening(port) {
  const probe = connect(port, '127.0.0.1')
  const isListening = await emitted(probe, 'connect').then(
    () => true,
    () => false,
  )
  probe.destroy()
  return isListening
    ? undefined
    : (await import('./lib/mock-gateway.js')).startMockGateway({ port })
}
