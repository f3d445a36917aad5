/** A real DSH in a fresh home, with the packed plugin. */
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, writeFileSync } from 'node:fs'
import http from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { root } from '../../scripts/lib/run.js'
import { installDsh, packCheckout } from '../../scripts/lib/setup.js'
import { exec, tempFolder, until } from './index.js'
import { freePort } from './servers.js'

export async function succeed(command, args, options) {
  const result = await exec(command, args, options)
  assert.equal(result.code, 0, `${command} ${args.join(' ')}\n${result.stdout}\n${result.stderr}`)
  return result.stdout
}

let packed = process.env.TEST_TARBALL
export const tarball = () => (packed ??= packCheckout(tempFolder()))

/**
 * `rows` is the profile's patch. Tavily and the gateway point at a closed port unless the settings
 * name others.
 */
export async function installPlugin(
  profile,
  { settings, rows = [], bundles = [], plugin, options } = {},
) {
  const home = tempFolder()
  const cwd = tempFolder()
  const closed = `127.0.0.1:${await freePort()}`
  const { dsh, env } = installDsh(home)
  // With hard links, each install or clean-up would make the other tests' Web UIs reload the plugin.
  env.npm_config_package_import_method = 'copy'
  const helpers = [
    join(root, '__test__/support/driver'),
    ...(profile === 'web' ? [join(root, 'scripts/web-ui-cure')] : []),
  ]
  await succeed(
    dsh,
    ['plugin', '--profile', profile, 'add', '--offline', ...helpers, ...(plugin ?? [tarball()])],
    { ...options, env: { ...env, ...options?.env }, cwd },
  )
  for (const bundle of bundles)
    await succeed(dsh, ['plugin', '--profile', profile, 'add', '--offline', bundle], { env, cwd })
  const folder = join(home, 'profiles', profile)
  const patch = (given, more = rows) => {
    const config = {
      ...given,
      search: { baseURL: closed, ...given?.search },
      jiuwen: { gatewayURL: closed, ...given?.jiuwen },
    }
    writeFileSync(
      join(folder, 'cordis.patch.yml'),
      JSON.stringify([{ id: 'uplink', config }, ...more]),
    )
  }
  patch(settings)
  const headless = (prompt, more) =>
    exec(dsh, ['--profile', profile, prompt], { env: { ...env, ...more }, cwd })
  return { dsh, env, home, cwd, folder, patch, headless }
}

export async function startWeb(t, { dsh, env, cwd }, more) {
  const socketPath = join(tempFolder(), 'driver.sock')
  const args = ['--profile', 'web', '--port', String(await freePort()), '--no-open']
  const child = spawn(dsh, args, {
    // The address guard looks up the names that a test's proxy serves. glibc then asks no server.
    env: { ...env, RES_OPTIONS: 'attempts:0', ...more, TEST_DRIVER_SOCKET: socketPath },
    cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const exited = once(child, 'exit')
  const web = { output: '', pid: child.pid }
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (data) => (web.output += data))
  web.stop = (signal) => (child.kill(signal), exited)
  t.after(() => web.stop())

  /** Runs `job(ctx, helper, ...args)` inside DSH. It sees nothing of the test's scope. */
  web.run = async (job, ...jobArgs) => {
    const request = http.request({
      socketPath,
      method: 'POST',
      agent: false,
      signal: AbortSignal.timeout(240_000),
    })
    const gone = (cause) =>
      Promise.reject(new Error(`DSH does not answer. It printed:\n${web.output}`, { cause }))
    const [response] = await once(
      request.end(JSON.stringify({ source: String(job), args: jobArgs })),
      'response',
    ).catch(gone)
    const { value, error } = await json(response)
    if (error) throw Object.assign(new Error(error.message), error)
    return value
  }
  web.session = (model = 's1') =>
    web.run((_, helper, ...rest) => helper.create(...rest), cwd, model)
  web.select = (id, model) => web.run((_, helper, ...rest) => helper.select(...rest), id, model)
  web.send = (...message) => web.run((_, helper, ...rest) => helper.send(...rest), ...message)
  web.turn = (id, from) => web.run((_, helper, ...rest) => helper.turn(...rest), id, from)
  web.say = async (id, content) => web.turn(id, await web.send(id, content))
  /** Waits until the running turn has streamed `text`. */
  web.streamed = (id, text) =>
    until(
      async () => (await web.run((_, helper, own) => helper.streamed(own), id)).includes(text),
      `the text ${text}`,
    )
  web.call = async (name, input) =>
    (await web.say(await web.session(), `call ${name} ${JSON.stringify(input)}`)).text
  web.cancel = (id) =>
    web.run((ctx, _, sessionId) => ctx.get('sessionController').cancel({ sessionId }), id)
  web.command = (id, line) =>
    web.run(
      async (ctx, helper, sessionId, text) =>
        (await ctx.get('commands').execute(helper.agent(sessionId), text, [], helper.signal))
          .result,
      id,
      line,
    )
  web.update = (row, values) =>
    web.run((ctx, _, ...rest) => ctx.get('settings').update(...rest), row, values)
  /** Queues the answers to the next dialogs, and forgets the earlier ones. */
  web.answer = (...next) =>
    web.run(
      (_, { dialogs, answers }, given) =>
        void ((dialogs.length = 0), answers.splice(0, Infinity, ...given)),
      next,
    )
  web.dialogs = () => web.run((_, helper) => helper.dialogs)
  web.tools = () =>
    web.run((ctx) =>
      ctx
        .get('tools')
        .schemas()
        .filter(({ name }) => name.startsWith('web_') || name === 'read_document'),
    )

  await until(
    () => child.exitCode !== null || (existsSync(socketPath) && web.output.includes('?token=')),
    'DSH to start',
    120_000,
  )
  assert.equal(child.exitCode, null, web.output)
  web.url = /http\S+\?token=\S+/.exec(web.output)[0]
  return web
}

/** Another plugin, as a folder to add. */
export function otherPlugin(name, code, rows = []) {
  const folder = tempFolder()
  writeFileSync(
    join(folder, 'package.json'),
    JSON.stringify({
      name,
      version: '1.0.0',
      type: 'module',
      main: 'index.js',
      dsh: { bundle: { patch: './patch.yml' } },
    }),
  )
  writeFileSync(
    join(folder, 'patch.yml'),
    JSON.stringify([{ insert: [{ id: name, name }] }, ...rows]),
  )
  writeFileSync(join(folder, 'index.js'), code)
  return folder
}
