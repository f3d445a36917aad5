/**
 * The user's route: the published packages, from a registry on loopback, with no Rust and no
 * install script.
 */
import assert from 'node:assert/strict'
import {
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { delimiter, join } from 'node:path'
import { test } from 'node:test'
import { startMockGateway } from '../../scripts/lib/mock-gateway.js'
import { VERSION } from '../../scripts/lib/packages.js'
import { root } from '../../scripts/lib/run.js'
import { installPlugin, startWeb, succeed } from '../support/dsh.js'
import { tempFolder } from '../support/index.js'
import { pdf, textAt } from '../support/pdf.js'
import { packRelease, publish, startRegistry } from '../support/registry.js'
import { freePort, serve, startProxy, testCertificate } from '../support/servers.js'
import { startTavily } from '../support/tavily.js'

/** A folder with only these programs, to be the whole PATH. */
function onlyPrograms(path, names) {
  const folder = tempFolder()
  for (const name of names)
    symlinkSync(
      path
        .split(delimiter)
        .map((place) => join(place, name))
        .find(existsSync),
      join(folder, name),
    )
  return folder
}

test('installing by name', async (t) => {
  const routes = {
    '/': '<p>Readable',
    '/report': {
      headers: { 'content-type': 'application/pdf' },
      body: pdf([textAt(72, 700, 'Printed words')]),
    },
  }
  const { caFile, tls } = await testCertificate()
  const [registry, site, secure, tavily, gateway, proxy] = await Promise.all([
    startRegistry(t),
    serve(t, routes),
    serve(t, routes, tls),
    startTavily(t),
    startMockGateway(),
    startProxy(t),
  ])
  t.after(gateway.close)
  const settings = {
    fetch: { allowHosts: ['127.0.0.1'] },
    search: { baseURL: tavily.url },
    jiuwen: { gatewayURL: gateway.url },
  }
  const install = await installPlugin('web', { settings, plugin: [] })
  const env = {
    ...install.env,
    ...registry,
    NODE_EXTRA_CA_CERTS: caFile,
    PATH: onlyPrograms(install.env.PATH, ['node', 'npm', 'pnpm', 'sh', 'sed', 'dirname', 'uname']),
  }

  await t.test('publishing needs every package, and can be run again', async () => {
    const folder = packRelease(join(root, 'lib/native'))
    const withTools = { ...env, PATH: install.env.PATH }
    const refusal = async (pattern, tag, more) => {
      const { code, stderr } = await publish({ ...withTools, ...more }, folder, tag)
      assert.equal(code, 1)
      assert.match(stderr, pattern)
      assert.doesNotMatch(stderr, /==> Publishing/)
    }
    const steps = async () => {
      const { code, stderr } = await publish(withTools, folder)
      assert.equal(code, 0, stderr)
      return [...stderr.matchAll(/==> (\w+ @?[^@]+)@/g)].map(([, step]) => step)
    }
    await refusal(/missing:\n.*dsh-uplink-9\.9\.9\.tgz/, 'v9.9.9')
    const windows = join(folder, `dsh-uplink-binding-win32-x64-msvc-${VERSION}.tgz`)
    renameSync(windows, `${windows}.away`)
    await refusal(/missing:\n.*win32-x64-msvc/)
    renameSync(`${windows}.away`, windows)
    await refusal(/did not say whether it has/, undefined, {
      npm_config_registry: `http://127.0.0.1:${await freePort()}/`,
      npm_config_fetch_retries: '0',
    })

    // This is what a release leaves that stopped halfway.
    await succeed('npm', ['publish', windows], { env, cwd: folder })
    const platforms = [
      'linux-x64-gnu',
      'linux-arm64-gnu',
      'linux-x64-musl',
      'darwin-x64',
      'darwin-arm64',
    ]
    const first = await steps()
    assert.deepEqual(first, [
      ...platforms.map((name) => `Publishing @dsh-uplink/binding-${name}`),
      'Skipping @dsh-uplink/binding-win32-x64-msvc',
      'Publishing dsh-uplink',
    ])
    assert.deepEqual(
      await steps(),
      first.map((step) => step.replace('Publishing', 'Skipping')),
    )
  })

  await t.test('npm install runs the main job', async () => {
    const cwd = tempFolder()
    writeFileSync(join(cwd, 'package.json'), '{"type":"module"}')
    await succeed('npm', ['install', 'dsh-uplink'], { cwd, env })
    assert.doesNotMatch(readFileSync(join(cwd, 'package-lock.json'), 'utf8'), /hasInstallScript/)
    assert.equal(readdirSync(join(cwd, 'node_modules/@dsh-uplink')).length, 1)
    writeFileSync(
      join(cwd, 'main.js'),
      `
      import { Uplink } from 'dsh-uplink/core'
      const uplink = new Uplink(${JSON.stringify(settings)})
      for (const url of ['${site.url}', '${secure.url}/report']) console.log((await uplink.fetch({ url })).markdown)
      console.log((await uplink.search({ query: 'q' })).answer)
      for await (const { block } of uplink.chat({ text: 'hi' })) if (block?.type === 'text') console.log(block.text)
      await uplink.close()`,
    )
    assert.match(
      await succeed('node', ['main.js'], { cwd, env }),
      /^Readable[^]*Printed words[^]*About q\.\n.*You said: hi\n$/,
    )
  })

  const dsh = (...args) =>
    succeed(install.dsh, ['plugin', '--profile', 'web', ...args], { env, cwd: install.cwd })
  await t.test('dsh plugin add runs the main job, and doctor agrees', async (t) => {
    await dsh('add', 'dsh-uplink')
    const web = await startWeb(t, { ...install, env })
    assert.match(await web.call('web_fetch', { url: site.url }), /Source: http[^]*Readable/)
    assert.match(await web.call('web_fetch', { url: `${secure.url}/report` }), /Printed words/)
    assert.match(await web.call('web_search', { queries: ['q'] }), /About q\./)
    assert.match(
      (await web.say(await web.session('jiuwen-default'), 'hi')).text,
      /You said: [^]*\nhi\n\nⓘ The gateway's permissions were off/,
    )
    assert.match(
      await dsh('exec', 'dsh-uplink', 'doctor', '--url', site.url),
      /is on in the profile web[^]*HTTP: Read 8 characters/,
    )
  })

  await t.test("removing it restores DSH's own web tools", async (t) => {
    await dsh('remove', 'dsh-uplink')
    const web = await startWeb(t, { ...install, env }, { HTTP_PROXY: proxy.url })
    assert.match(
      await web.call('web_fetch', { url: `http://site.example:${site.port}/` }),
      /^(?![^]*Source: http)[^]*Readable/,
    )
    // DSH's own search, which stops for want of its key.
    assert.match(await web.call('web_search', { queries: ['q'] }), /deepseek/i)
  })
})
