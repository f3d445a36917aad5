/** The README's ways to run from source. Each builds, so they run after all other tests. */
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { cargoFolder, root, rustTarget } from '../../scripts/lib/run.js'
import { installPlugin, startWeb, succeed } from '../support/dsh.js'
import { tempFolder, until } from '../support/index.js'
import { freePort, serve } from '../support/servers.js'
import { openCard, openUi } from '../support/ui.js'

// The builds reuse the dependencies that were compiled for the other tests.
process.env.UPLINK_QUICK_BUILD = '1'

const BUILD_MS = 30 * 60_000

test('npm start opens a Web UI with the card', async (t) => {
  const args = ['start', '--', '--port', String(await freePort()), '--no-open']
  const env = { ...process.env, UPLINK_START_HOME: tempFolder() }
  const child = spawn('npm', args, { cwd: root, env, detached: true })
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data))
  const closed = once(child, 'close')
  t.after(() => (child.exitCode === null && process.kill(-child.pid), closed))
  const address = () => {
    assert.equal(child.exitCode, null, output)
    return /http:\/\/127\.0\.0\.1:\d+\/\S*token\S+/.exec(output)?.[0]
  }
  const url = await until(address, 'the address of the Web UI', BUILD_MS)
  const card = await openCard(await openUi(t, { url }))
  await card.getByText(/is version mock/).waitFor()
})

test('dsh plugin add builds from a git URL', async (t) => {
  const repository = tempFolder()
  const git = (...args) =>
    succeed('git', [`--git-dir=${repository}`, `--work-tree=${root}`, ...args], { cwd: root })
  await succeed('git', ['init', '--bare', '--quiet', repository])
  await git('add', '--all')
  await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Test')
  const url = `git+${pathToFileURL(repository)}#${(await git('rev-parse', 'HEAD')).trim()}`

  // pnpm builds under its store. There our own crates are left unoptimised, to save minutes.
  const store = tempFolder()
  mkdirSync(join(store, '.cargo'))
  const quick = ['dsh-uplink', 'dsh-uplink-document', 'dsh-uplink-reader'].map(
    (crate) => `[profile.quick.package.${crate}]\nopt-level = 0\n`,
  )
  writeFileSync(join(store, '.cargo/config.toml'), quick.join(''))
  // The dependencies' builds are shared, and this library must not pass for the checkout's own.
  const clean = ['clean', '--profile=quick', `--target=${rustTarget()}`, '--package=dsh-uplink']
  t.after(() => succeed('cargo', clean, { cwd: root }))
  const install = await installPlugin('web', {
    settings: { fetch: { allowHosts: ['127.0.0.1'] } },
    plugin: [`--allow-build=dsh-uplink@${url}`, url],
    options: {
      env: {
        npm_config_store_dir: store,
        npm_config_offline: 'true',
        CARGO_INCREMENTAL: '0',
        RUSTC_WORKSPACE_WRAPPER: '',
        CARGO_NET_OFFLINE: 'true',
        CARGO_TARGET_DIR: cargoFolder(),
      },
      timeout: BUILD_MS,
    },
  })
  const site = await serve(t, { '/': '<p>Built here' })
  const web = await startWeb(t, install)
  assert.match(await web.call('web_fetch', { url: site.url }), /Source: http[^]*Built here/)
})
